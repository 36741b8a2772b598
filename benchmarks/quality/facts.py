"""How right the authors, years, journals, publishers and brands are, and what it costs to read them.

By cross-validation: each site's printed facts are read by a model that never saw it. The names are the
shipped model's, which was trained on these pages. A third of the sites is sealed: only its totals are known.
"""

import math
import runpy
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click

import ibex
from benchmarks.measure import Check, report
from benchmarks.quality.entities import data_paths, is_sealed
from ibex.engine import runner
from ibex.entities import extraction
from ibex.entities.facts import reading
from ibex.entities.facts.sources import Sources
from ibex.entities.facts.spans import Span, Window
from ibex.entities.harvesting import harvest_job
from scripts.training.facts.fitting import examples_of, fit
from scripts.training.names.corpus import FOLDS, fold_of, pages_of, site_of, unparsed

TARGETS = {"precision": 0.96, "recall": 0.85}
_PAGES_AT_ONCE = 20


def _harvest_by_folds(data: Path, out: Path) -> None:
    examples = examples_of(data)
    models = [fit([each for each in examples if fold_of(each.site) != fold]) for fold in range(FOLDS)]

    def best_spans(window: Window, fields: frozenset[str]) -> dict[str, Span]:
        return models[fold_of(site_of(window.sources.url))].best_spans(window, fields)

    # All input counts as small, so that it is read in this process, which has the models.
    with patch.object(reading, "best_spans", best_spans), patch.object(runner, "SMALL_INPUT", math.inf):
        ibex.harvest(data_paths(data)[0], out=out, workers=1)


def _quality(shared: Path, out: Path) -> Iterator[Check]:
    score, data = runpy.run_path(str(shared / "tools/score.py")), shared / "data"
    _harvest_by_folds(data, out)
    gold = {path.name: score["rows"](path) for path in sorted(data.glob("sampled/*gold.jsonl"))}
    both = [row for rows in gold.values() for row in rows]
    for name, rows in (gold | {"both": both}).items():
        figures = score["facts"](out, rows)["all"]
        yield from (Check(f"{name}: {each}", figures[each], target) for each, target in TARGETS.items())
    parts = score["facts"](out, both)
    parts["sealed third"] = score["facts"](out, [row for row in both if is_sealed(row["url"])])["all"]
    for name in sorted(parts.keys() - {"all"}):
        yield from (Check(f"{name}: {each}", parts[name][each]) for each in TARGETS)


def _cost(crawl: Path) -> Check:
    """Timed within one run, which a busy machine disturbs less than it does two."""
    spent: list[float] = []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start, result = time.process_time(), function(*arguments)
            spent.append(time.process_time() - start)
            return result

        return call

    pages, extract = pages_of([crawl]), harvest_job().extract
    with (
        patch.object(Sources, "of", timed(Sources.of)),
        patch.object(extraction, "_facts", timed(extraction._facts)),
    ):
        for _ in ("to load the model", "to measure"):
            spent.clear()
            start = time.process_time()
            for first in range(0, len(pages), _PAGES_AT_ONCE):
                some = unparsed(pages[first : first + _PAGES_AT_ONCE])
                extraction.named_rows([part for page in some for part in extract(page, Counter())])
    share = sum(spent) / (time.process_time() - start)
    return Check(f"{crawl.parent.name}: share of the CPU time to find and name", share, 0.1, at_least=False)


@click.command(help=__doc__)
@click.option(
    "--shared", required=True, type=click.Path(exists=True, path_type=Path), help="Holds data/ and tools/."
)
def main(shared: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        costs = [_cost(shared / "data" / name / "crawl") for name in ("sampled", "entities/sites")]
        report([*_quality(shared, Path(folder)), *costs])


if __name__ == "__main__":
    main()
