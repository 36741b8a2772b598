"""How right the names are, by cross-validation: each site is named by a model that never saw it."""

import runpy
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import click
import pandas as pd

from benchmarks.measure import Check, report
from ibex.engine import RunOptions, map_shards
from ibex.entities.harvesting import harvest_job
from ibex.entities.names.model import Model, load_model
from ibex.web import registrable_domain
from scripts import train_names

FOLDS = 5
FLOORS = {
    "sites": {"found": 0.97, "right": 0.90, "accuracy": 0.96, "exact": 0.85},
    "books": {"found": 0.97, "right": 0.98, "exact": 0.95},
}
FLOOR_FOR_A_TYPE = 0.85
BANDS = ((0.5, 0.8), (0.8, 0.95), (0.95, 1.01))


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def fold_of_url(url: str) -> int:
    return fold_of(train_names.site_of(registrable_domain(url)))


def harvested(crawl: Path, model: Model) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as out:
        map_shards(harvest_job(model=model), crawl, out, RunOptions.of(workers=1))
        rows = pd.read_parquet(f"{out}/entities").astype(object)
    return rows.where(rows.notna(), None)


def calibration(rows: list[dict], gold: list[dict], close) -> Iterator[Check]:
    names: dict[str, list[str]] = {}
    for row in gold:
        names.setdefault(row["id"], []).append(row["name"])
    named = [row for row in rows if row["name"] and row["id"] in names]
    for low, high in BANDS:
        band = pd.DataFrame(
            (row["confidence"], any(close(row["name"], name) for name in names[row["id"]]))
            for row in named
            if low <= row["confidence"] < high
        )
        if len(band):
            yield Check(
                f"sites: right, of {len(band)} names with mean confidence {band[0].mean():.2f}",
                band[1].mean(),
            )


@click.command(help=__doc__)
@click.option(
    "--shared",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="Holds data/, cases/ and tools/.",
)
def main(shared: Path) -> None:
    score, data = runpy.run_path(str(shared / "tools/score.py")), shared / "data"
    crawls = sorted([data / "web/crawl", *data.glob("articles/*/crawl"), *data.glob("entities/*/crawl")])
    choices = list(train_names.examples(crawls, train_names.read_gold(data.glob("entities/*/gold.tsv"))))
    models = [
        train_names.fit(each for each in choices if fold_of(each.site) != fold) for fold in range(FOLDS)
    ]
    checks = []
    for name, floors in FLOORS.items():
        gold = score["rows"](data / f"entities/{name}/gold.tsv")
        folds = {row["id"]: fold_of_url(row["url"]) for row in reversed(gold)}
        rows = [
            row
            for fold in sorted(set(folds.values()))
            for row in harvested(data / f"entities/{name}/crawl", models[fold]).to_dict("records")
            if folds.get(row["id"]) == fold
        ]
        table = score["entities"](rows, gold)
        checks += [
            Check(f"{name}: {figure}", table["all"][figure], floor) for figure, floor in floors.items()
        ]
        if name == "sites":
            checks += [
                Check(f"sites: right, {kind}", table[kind]["right"], FLOOR_FOR_A_TYPE)
                for kind in table
                if kind != "all"
            ]
            checks += calibration(rows, gold, score["close"])
    rows = harvested(shared / "cases/crawl", load_model()).to_dict("records")
    cases = score["cases"](rows, score["rows"](shared / "cases/identifiers.jsonl"))["all"]
    report(
        [*checks, Check("cases: right, by the shipped model, which was trained on them", cases["right"], 1)]
    )


if __name__ == "__main__":
    main()
