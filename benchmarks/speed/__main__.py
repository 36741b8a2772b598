"""Time every feature of ibex, and check every target of speed and memory.

Give PARTs to run only those. The exit code is 1 if a target is missed.
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

import click

from benchmarks.measure import Check, report
from benchmarks.speed import (
    articles,
    attributes,
    crawl,
    features,
    harvest,
    reductions,
    reports,
    search,
    shards,
    shuffles,
)
from benchmarks.speed.bench import Bench

PARTS = {
    "features": features.at_three_sizes,
    "start": harvest.start,
    "web": harvest.general_web,
    "entities": harvest.pages_with_ids,
    "bibliography": harvest.long_bibliography,
    "memory": harvest.large_shard,
    "rerun": harvest.rerun,
    "shards": shards.tiny_shards,
    "reductions": reductions.skewed,
    "shuffles": shuffles.beside_dask,
    "wide": shuffles.as_wide_as_a_crawl,
    "reports": reports.large_harvest,
    "attributes": attributes.beside_parsing,
    "articles": articles.beside_trafilatura,
    "crawl": crawl.beside_scrapy,
    "frontier": crawl.large_frontiers,
    "texts": search.real_texts,
    "search": search.large_index,
}


@click.command(help=__doc__, epilog=f"Parts: {', '.join(PARTS)}.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PART]...")
@click.option(
    "--shared", required=True, type=click.Path(exists=True, path_type=Path), help="The data's folder."
)
@click.option("--scale", default=1.0, help="Multiply the inputs' sizes. The targets are set for 1.")
@click.option(
    "--feature",
    "chosen",
    multiple=True,
    type=click.Choice([each.name for each in features.FEATURES]),
    help="In `features`, only this one. Repeatable.",
)
@click.option("--workers", default=2, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the large inputs here, and reuse them.")
@click.option("--record", type=click.File("w", lazy=False), help="Write each figure here too, as JSON Lines.")
def main(
    parts: tuple[str, ...],
    shared: Path,
    scale: float,
    chosen: tuple[str, ...],
    workers: int,
    keep: Path | None,
    record: TextIO | None,
) -> None:
    def checks() -> Iterator[Check]:
        for part in parts or PARTS:
            print(f"\n== {part}", flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                for check in PARTS[part](Bench(shared, inputs, Path(scratch), scale, workers, chosen)):
                    if record:
                        line = {"part": part, **asdict(check), "met": bool(check.met)}
                        print(json.dumps(line, default=float), file=record, flush=True)
                    yield check

    with ExitStack() as stack:
        inputs = keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        report(checks())


if __name__ == "__main__":
    main()
