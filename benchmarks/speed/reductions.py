"""The harvest's reductions over generated candidate rows with heavy skew, against a tenth as many.

The time is that of a whole process: it starts two workers of 2 GB, and writes all three sorted tables.
"""

import pickle
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from os import link
from pathlib import Path

import click
import duckdb

from benchmarks.measure import Check, Measured, report, run
from benchmarks.skewed_rows import CANDIDATES_A_PAGE, HOT_ID, title_of, write_shard
from ibex.engine import Cluster, RunOptions
from ibex.engine.journal import Done
from ibex.engine.run import begin_run
from ibex.engine.store import Store
from ibex.entities.harvesting import harvest_job

SHARD_PAGES = 131_072
WORKER_MB = 2000


def generate(folder: Path, rows: int) -> None:
    if (folder / "entries").exists():
        return
    pages = rows // CANDIDATES_A_PAGE
    firsts = range(0, pages, SHARD_PAGES)
    with ProcessPoolExecutor() as pool:
        entries = list(pool.map(partial(write_shard, folder, pages=pages), firsts, [*firsts[1:], pages]))
    (folder / "entries").write_bytes(pickle.dumps(entries))


def reduce(folder: Path, out: Path, cluster: Cluster) -> None:
    """What `ibex harvest` does once it has read every shard."""
    entries: list[Done] = pickle.loads((folder / "entries").read_bytes())
    inputs = {entry.uri: () for entry in entries}
    with begin_run(
        harvest_job("isbn"), Store.at(out), RunOptions(cluster), inputs, time.monotonic()
    ) as harvest:
        shutil.copytree(folder, harvest.folder.parts.root, copy_function=link, dirs_exist_ok=True)
        with harvest.tracking(entries, len(entries)) as tracker:
            harvest.conclude(tracker, len(entries))


def measure(scratch: Path, rows: int) -> tuple[Measured, list[Check]]:
    folder, out = scratch / f"rows-{rows}", scratch / "out"
    click.echo(f"Generating {rows:,} rows", err=True)
    generate(folder, rows)
    click.echo("Reducing them", err=True)
    try:
        measured = run([sys.executable, "-m", __spec__.name, "--reduce", folder, out])
        label = f"{rows / 1e6:g} million rows"
        return measured, [
            Check(f"{label}: seconds", measured.seconds),
            Check(f"{label}: largest process, MB", measured.peak_process_mb, WORKER_MB, at_least=False),
            *_outcome(out, rows // CANDIDATES_A_PAGE, label),
        ]
    finally:
        shutil.rmtree(out, ignore_errors=True)


def _outcome(out: Path, pages: int, label: str) -> list[Check]:
    [(counted, hottest, right)] = duckdb.execute(
        "SELECT sum(pages), max(pages), avg(coalesce(name = ? || (id::BIGINT - ?), false)::INT) "
        "FROM read_parquet(?)",
        [title_of(HOT_ID).removesuffix("0"), int(HOT_ID), f"{out}/entities/*/*.parquet"],
    ).fetchall()
    return [
        Check(f"{label}: millions of pages of one ID", hottest / 1e6),
        Check(f"{label}: pages miscounted", abs(counted - pages), 0, at_least=False),
        Check(f"{label}: share rightly named", right, 0.999),
    ]


@click.command(help=__doc__)
@click.option("--millions", default=100.0, show_default=True, help="Of rows, in the larger run.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the rows in this folder, and reuse them.")
@click.option("--generate-only", is_flag=True, help="With --keep: prepare the rows, and time nothing.")
@click.option("--reduce", "folders", nargs=2, type=click.Path(path_type=Path), hidden=True)
def main(millions: float, keep: Path | None, generate_only: bool, folders: tuple[Path, Path] | None) -> None:
    if folders:
        reduce(*folders, Cluster(workers=2, worker_memory=f"{WORKER_MB}MB"))
        return
    sizes = round(millions * 1e5), round(millions * 1e6)
    with tempfile.TemporaryDirectory() as scratch:
        place = keep or Path(scratch)
        if generate_only:
            for rows in sizes:
                generate(place / f"rows-{rows}", rows)
            return
        (small, first), (large, second) = (measure(place, rows) for rows in sizes)
    ratio = Check("Ten times the rows: times as long", large.seconds / small.seconds, 12, at_least=False)
    report([*first, *second, ratio])


if __name__ == "__main__":
    main()
