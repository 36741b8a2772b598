"""How reports, look-ups and exports scale with the size of a harvest."""

import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import pyarrow.parquet as pq

from benchmarks.invented_harvest import invent
from benchmarks.measure import IBEX, Check, report, run
from ibex.stats import REPORTS

TINY = 1000


def fastest(*arguments: object) -> float:
    return min(run([IBEX, *arguments]).seconds for _ in range(3))


def some_product(harvest: Path) -> str:
    files = sorted(harvest.glob("entities/type=gtin/*.parquet"))
    ids = pq.read_table(files[len(files) // 2], columns=["id"])["id"]
    return ids[len(ids) // 2].as_py()


@click.command()
@click.option("--entities", default=20_000_000, show_default=True, help="Size of the largest harvest.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the harvests here, and reuse them.")
def main(entities: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        harvests = {size: (keep or Path(scratch)) / str(size) for size in (TINY, entities // 10, entities)}
        # In a process of its own, which gives its memory back before anything is measured.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            for size, folder in harvests.items():
                if not (folder / "entities").exists():
                    pool.submit(invent, folder, size).result()
        tiny, tenth, whole = harvests.values()
        smaller, larger = (run([IBEX, "stats", folder, *REPORTS]) for folder in (tenth, whole))
        near, far = (fastest("lookup", folder, some_product(folder)) for folder in (tiny, whole))
        by_name = run([IBEX, "lookup", whole, "maria"])
        export = run([IBEX, "export", tenth, "--out", os.devnull])
        report(
            [
                Check(f"all reports, {entities // 10:,} entities (s)", smaller.seconds),
                Check(f"all reports, {entities:,} entities (s)", larger.seconds),
                Check("  times as long", larger.seconds / smaller.seconds, 12, at_least=False),
                Check("  peak memory (MB)", larger.peak_mb, 2000, at_least=False),
                Check(f"lookup of one ID, {entities:,} entities (s)", far, 1, at_least=False),
                Check(f"  times as long as with {TINY:,}", far / near, 1.5, at_least=False),
                Check("lookup of part of a name (s)", by_name.seconds),
                Check(f"export of {entities // 10:,} as CSV (a second)", entities // 10 / export.seconds),
                Check("  peak memory (MB)", export.peak_mb, 2000, at_least=False),
                Check(f"stats, {TINY:,} entities (s)", fastest("stats", tiny), 1.5, at_least=False),
                Check("  all reports (s)", run([IBEX, "stats", tiny, *REPORTS]).seconds),
            ]
        )


if __name__ == "__main__":
    main()
