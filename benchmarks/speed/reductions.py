"""The harvest's reductions over generated candidate rows with heavy skew, against a tenth as many.

The time is that of a whole process: it starts two workers of 2 GB, and writes all three sorted tables.
"""

import pickle
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from os import link
from pathlib import Path

import duckdb

from benchmarks.measure import Check, call, run
from benchmarks.skewed_rows import CANDIDATES_A_PAGE, HOT_ID, title_of, write_shard
from benchmarks.speed.bench import Bench
from ibex.engine import Cluster, Job, RunOptions
from ibex.engine.lifecycle import begin_run
from ibex.engine.resume.journal import Done
from ibex.engine.store import Store
from ibex.entities.harvesting import harvest_job

SHARD_PAGES = 131_072
WORKER_MB = 2000


def generate(folder: Path, rows: int) -> None:
    pages = rows // CANDIDATES_A_PAGE
    firsts = range(0, pages, SHARD_PAGES)
    with ProcessPoolExecutor() as pool:
        entries = list(pool.map(partial(write_shard, folder, pages=pages), firsts, [*firsts[1:], pages]))
    (folder / "entries").write_bytes(pickle.dumps(entries))


def reduce(folder: Path, out: Path, cluster: Cluster, job: Job | None = None) -> None:
    """What `ibex harvest` does once it has read every shard."""
    entries: list[Done] = pickle.loads((folder / "entries").read_bytes())
    inputs = {entry.uri: () for entry in entries}
    with begin_run(
        job or harvest_job("isbn"), Store.at(out), RunOptions(cluster), inputs, time.monotonic()
    ) as harvest:
        shutil.copytree(folder, harvest.folder.parts.root, copy_function=link, dirs_exist_ok=True)
        with harvest.tracking(entries, len(entries)) as tracker:
            harvest.conclude(tracker, len(entries))


def _reduce_on_workers(folder: str, out: str) -> None:
    reduce(Path(folder), Path(out), Cluster(workers=2, worker_memory=f"{WORKER_MB}MB"))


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


def skewed(bench: Bench) -> Iterator[Check]:
    seconds = []
    for rows in bench.scaled(10_000_000), bench.scaled(100_000_000):
        folder, out = bench.kept(f"rows-{rows}", partial(generate, rows=rows)), bench.out()
        measured, label = run(call(_reduce_on_workers, folder, out)), f"{rows / 1e6:g} million rows"
        seconds.append(measured.seconds)
        yield Check(f"{label}: seconds", measured.seconds)
        yield Check(f"{label}: largest process, MB", measured.peak_process_mb, WORKER_MB, at_least=False)
        yield from _outcome(out, rows // CANDIDATES_A_PAGE, label)
    yield Check("Ten times the rows: times as long", seconds[1] / seconds[0], 12, at_least=False)
