"""How right the names are, by cross-validation: each site is named by a model that never saw it.

A third of the sites is sealed: their misses are never shown, and only their totals are known.
"""

import hashlib
import runpy
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import pandas as pd

import ibex
from benchmarks.measure import Check, report
from ibex.entities.elect.by_id import entity_rows
from ibex.entities.names.candidates import Candidates
from scripts.training.names.corpus import FOLDS, Labels, fold_of, site_of
from scripts.training.names.crawl_weights import HeldOutRows
from scripts.training.names.training import Training

SETS = ("sampled", "general", "offers", "web", "articles/*", "entities/*")
# A little under the figures, since training differs slightly from processor to processor.
FLOORS = {
    "sampled": {"found": 0.985, "real": 0.99, "right": 0.83, "accuracy": 0.9, "sure": 0.95},
    "sampled, sealed third": {"right": 0.78, "accuracy": 0.88},
    "sampled, isbn": {"right": 0.82},
    "entities/sites": {"found": 0.985, "right": 0.91},
    "entities/books": {"found": 0.99, "right": 0.97},
}
CASES = {"identifiers.jsonl": "crawl", "more-identifiers.jsonl": "more-crawl"}


def is_sealed(url: str) -> bool:
    return hashlib.sha256(site_of(url).encode()).digest()[0] % 3 == 0


def data_paths(data: Path) -> tuple[list[Path], list[Path]]:
    """The crawls and the gold files that the shipped model is trained on."""
    crawls = [path for name in SETS for path in sorted(data.glob(f"{name}/crawl"))]
    return crawls, [*sorted(data.glob("sampled/*gold.jsonl")), *sorted(data.glob("entities/*/gold.tsv"))]


def _write_folds(rows: HeldOutRows, folder: Path) -> None:
    """A harvest for each fold, with crawl weights that were fitted without it."""
    ids = rows.mentions.drop_duplicates("entity")[["entity", "type", "id", "url"]].assign(pages=1, domains=1)
    for fold in range(FOLDS):
        (folder / str(fold)).mkdir()
        rows.mentions[["url", "type", "id"]].to_parquet(folder / f"{fold}/mentions")
        entity_rows(rows.ranked(rows.fit_weights([fold])), ids).to_parquet(folder / f"{fold}/entities")


def _joined(folder: Path, gold: list[dict], key_of) -> Path:
    """One harvest, in which each identifier is named by the fold of the first page that labels it."""
    folds = {(row["type"], row["id"]): fold_of(site_of(row["url"])) for row in reversed(gold)}
    tables = [pd.read_parquet(folder / f"{fold}/entities") for fold in range(FOLDS)]
    own = [
        [folds.get(key_of(row)) == fold for row in table.to_dict("records")]
        for fold, table in enumerate(tables)
    ]
    joined = Path(tempfile.mkdtemp(dir=folder))
    pd.concat([table[rows] for table, rows in zip(tables, own, strict=True)]).to_parquet(joined / "entities")
    (joined / "mentions").symlink_to(folder / "0/mentions")
    return joined


def _checks(name: str, figures: dict[str, float], shown: tuple[str, ...]) -> Iterator[Check]:
    return (Check(f"{name}: {each}", figures[each], FLOORS.get(name, {}).get(each)) for each in shown)


def _all_checks(shared: Path, folder: Path) -> Iterator[Check]:
    score, data = runpy.run_path(str(shared / "tools/score.py")), shared / "data"
    crawls, gold_files = data_paths(data)
    training = Training(crawls, gold_files)
    yield from _reach(training, Labels(path for path in gold_files if path.suffix == ".jsonl"))
    _write_folds(training.held_out_rows(), folder)
    gold = [row for path in gold_files if path.suffix == ".jsonl" for row in score["rows"](path)]
    out, shown = _joined(folder, gold, score["key_of"]), ("found", "real", "right", "accuracy", "sure")
    table = score["sampled"](out, gold)
    yield from _checks("sampled", table.pop("all"), shown)
    sealed = score["sampled"](out, [row for row in gold if is_sealed(row["url"])])
    yield from _checks("sampled, sealed third", sealed["all"], shown)
    for kind, figures in table.items():
        yield from _checks(f"sampled, {kind}", figures, shown[2:])
    for name in ("entities/sites", "entities/books"):
        gold = score["rows"](data / name / "gold.tsv")
        rows = score["rows"](_joined(folder, gold, lambda row: (row["type"], row["id"])) / "entities")
        yield from _checks(
            name, score["entities"](rows, gold)["all"], ("found", "right", "accuracy", "exact")
        )
    for labels, crawl in CASES.items():
        ibex.harvest(shared / "cases" / crawl, out=folder / crawl)
        figures = score["cases"](
            score["rows"](folder / crawl / "entities"), score["rows"](shared / "cases" / labels)
        )
        yield Check(f"cases/{labels}: right, by the shipped model", figures["all"]["right"], 1)


def _reach(training: Training, labels: Labels) -> Iterator[Check]:
    reached = []
    for example in training.crawl:
        subjects = enumerate(example.page.batch.subjects)
        named = {
            n: label
            for n, each in subjects
            if (label := labels.in_gold(example.page.url, each.id)) and label.has_name
        }
        if named and example.page.batch.passages:
            candidates = Candidates([example.page.batch])
            for number, label in named.items():
                reached.append(
                    any(map(label.grade, candidates.names(np.flatnonzero(candidates.subjects == number))))
                )
    yield Check("sampled: a right name is among the candidates", sum(reached) / len(reached), 0.92)


@click.command(help=__doc__)
@click.option(
    "--shared",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="Holds data/, cases/ and tools/.",
)
def main(shared: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        report(_all_checks(shared, Path(folder)))


if __name__ == "__main__":
    main()
