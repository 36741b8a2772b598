"""The numbers behind the world map and the trade matrix."""

import json
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from ibex.stats.places import UNKNOWN, country_names

SHADES = 5
MATRIX_COUNTRIES = 10
_ROUND_NUMBERS = [first * 10**power for power in range(13) for first in (1, 3)]
_OTHER = "other"


@dataclass(frozen=True)
class Scale:
    """Shades 1 to 5 start at round counts, each about three times the last. A count of 0 gets shade 0."""

    starts: list[int]

    @classmethod
    def up_to(cls, largest: int) -> "Scale":
        steps = [number for number in _ROUND_NUMBERS[1:] if number <= largest]
        return cls([1, *steps[1 - SHADES :]])

    def shade(self, count: int) -> int:
        # With few steps, the largest count still gets the darkest shade.
        return count and bisect_right(self.starts, count) + SHADES - len(self.starts)


def world_map(countries: list[dict[str, Any]]) -> dict[str, Any]:
    world = json.loads((files("ibex.stats.page") / "world.json").read_text("utf-8"))
    counts = Counter({row["code"]: row["entities"] for row in countries if row["code"]})
    names = country_names() | {row["code"]: row["country"] for row in countries}
    return world | {"counts": counts, "names": names, "scale": Scale.up_to(max(counts.values(), default=0))}


def trade_matrix(flows: list[dict[str, Any]]) -> dict[str, Any]:
    """The busiest countries, in one order on both sides, so that home sales lie on the diagonal."""
    sides = {side: Counter[str]() for side in ("product", "site")}
    for flow in flows:
        for side, totals in sides.items():
            if code := flow[f"{side}_code"]:
                totals[code] += flow["products"]
    busiest = [code for code, _ in (sides["product"] + sides["site"]).most_common(MATRIX_COUNTRIES)]

    def heading(flow: dict[str, Any], side: str) -> str:
        if flow[f"{side}_country"] == UNKNOWN.name:
            return UNKNOWN.name
        return flow[f"{side}_code"] if flow[f"{side}_code"] in busiest else _OTHER

    cells: Counter[tuple[str, str]] = Counter()
    for flow in flows:
        cells[heading(flow, "product"), heading(flow, "site")] += flow["products"]
    order = [*busiest, _OTHER, UNKNOWN.name]
    return {
        "origins": [code for code in order if any(code == origin for origin, _ in cells)],
        "markets": [code for code in order if any(code == market for _, market in cells)],
        "cells": cells,
        "names": country_names() | {_OTHER: "Other", UNKNOWN.name: "Unknown"},
        "scale": Scale.up_to(max(cells.values(), default=0)),
    }
