"""Make ibex/stats/page/world.json, the country shapes of the HTML report.

    npm pack world-atlas@2.0.2
    python scripts/maintenance/make_world_map.py world-atlas-2.0.2.tgz

world-atlas (ISC licence) holds Natural Earth's boundaries (public domain) as TopoJSON. They are drawn in the
Equal Earth projection. A country too small to see becomes a point.
"""

import json
import math
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from babel.core import get_global

Point = tuple[float, float]
TARGET = Path(__file__).parents[2] / "ibex/stats/page/world.json"
SCALE, CENTRE_X, EQUATOR_Y = 390, 950, 520
WIDTH, HEIGHT = 2020, 930
SMALLEST_VISIBLE = 10
# These have no ISO number in the data.
CODES_BY_NAME = {"Kosovo": "XK", "N. Cyprus": "CY", "Somaliland": "SO"}


def project(longitude: float, latitude: float) -> tuple[int, int]:
    a1, a2, a3, a4 = 1.340264, -0.081106, 0.000893, 0.003796
    theta = math.asin(math.sqrt(3) / 2 * math.sin(math.radians(latitude)))
    slope = a1 + 3 * a2 * theta**2 + 7 * a3 * theta**6 + 9 * a4 * theta**8
    x = 2 / math.sqrt(3) * math.radians(longitude) * math.cos(theta) / slope
    y = a1 * theta + a2 * theta**3 + a3 * theta**7 + a4 * theta**9
    return round(CENTRE_X + SCALE * x), round(EQUATOR_Y - SCALE * y)


def outlines(topology: dict[str, Any]) -> dict[str, list[list[tuple[int, int]]]]:
    """The projected rings of each country, by its two-letter code."""
    (x_scale, y_scale), (x_shift, y_shift) = (topology["transform"][key] for key in ("scale", "translate"))
    arcs = [
        [
            (x * x_scale + x_shift, y * y_scale + y_shift)
            for x, y in accumulate(arc, lambda at, step: (at[0] + step[0], at[1] + step[1]))
        ]
        for arc in topology["arcs"]
    ]
    rings = defaultdict(list)
    for shape in topology["objects"]["countries"]["geometries"]:
        aliases = get_global("territory_aliases").get(shape.get("id"), [None])
        code = CODES_BY_NAME.get(shape["properties"]["name"], aliases[0])
        if code in (None, "AQ"):
            continue
        for polygon in shape["arcs"] if shape["type"] == "MultiPolygon" else [shape["arcs"]]:
            for ring in polygon:
                points = [point for n in ring for point in (arcs[n] if n >= 0 else arcs[~n][::-1])]
                rings[code].append([project(*point) for point in in_one_piece(points)])
    return rings


def in_one_piece(ring: list[Point]) -> Iterator[Point]:
    """Keep a ring that crosses the date line, such as Russia's, on the map's eastern side."""
    crosses = any(abs(a[0] - b[0]) > 180 for a, b in pairwise(ring))
    return ((x + 360 if crosses and x < 0 else x, y) for x, y in ring)


def path(ring: list[tuple[int, int]]) -> str:
    steps = " ".join(f"{b[0] - a[0]} {b[1] - a[1]}" for a, b in pairwise(ring) if a != b)
    return f"M{ring[0][0]} {ring[0][1]}l{steps}z".replace(" -", "-") if steps else ""


def main(package: str) -> None:
    with tarfile.open(package) as archive:
        files = {
            name: archive.extractfile(f"package/{name}")
            for name in ("countries-110m.json", "countries-50m.json", "LICENSE")
        }
        coarse, fine, licence = (file.read().decode() for file in files.values() if file)
    shapes = outlines(json.loads(coarse))
    points = {}
    for code, rings in outlines(json.loads(fine)).items():
        xs, ys = zip(*max(rings, key=len), strict=True)
        if code not in shapes or max(max(xs) - min(xs), max(ys) - min(ys)) < SMALLEST_VISIBLE:
            points[code] = [(min(xs) + max(xs)) // 2, (min(ys) + max(ys)) // 2]
    world = {
        "credit": "Made with Natural Earth (public domain), through world-atlas 2.0.2.",
        "licence": licence,
        "size": [WIDTH, HEIGHT],
        "shapes": {code: "".join(map(path, rings)) for code, rings in sorted(shapes.items())},
        "points": dict(sorted(points.items())),
    }
    TARGET.write_text(json.dumps(world, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
