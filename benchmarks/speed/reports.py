"""How reports, look-ups and exports scale with the size of a harvest."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.measure import IBEX, Check, call, run
from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from ibex.stats import REPORTS
from scripts.maintenance.invented_harvest import invent

TINY = 1000


def fastest(*arguments: object) -> float:
    return min(run([IBEX, *arguments]).seconds for _ in range(3))


def some_product(harvest: Path) -> str:
    files = sorted(harvest.glob("entities/type=gtin/*.parquet"))
    ids = pq.read_table(files[len(files) // 2], columns=["id"])["id"]
    return ids[len(ids) // 2].as_py()


def invented(bench: Bench, entities: int) -> Path:
    def make(folder: Path) -> None:
        # In a process of its own, which gives its memory back before anything is measured.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(invent, folder, entities).result()

    return bench.kept(f"invented-{entities}", make)


def large_harvest(bench: Bench) -> Iterator[Check]:
    entities = bench.scaled(20_000_000)
    tiny, tenth, whole = (invented(bench, size) for size in (TINY, entities // 10, entities))
    smaller, larger = (run([IBEX, "stats", folder, *REPORTS]) for folder in (tenth, whole))
    near, far = (fastest("lookup", folder, some_product(folder)) for folder in (tiny, whole))
    yield Check(f"All reports, {entities:,} entities: seconds", larger.seconds)
    yield Check("  times as long as with a tenth", larger.seconds / smaller.seconds, 12, at_least=False)
    yield Check("  peak MB", larger.peak_mb, 2000, at_least=False)
    yield Check("lookup of one ID: seconds", far, 1, at_least=False)
    yield Check(f"  times as long as with {TINY:,} entities", far / near, 1.5, at_least=False)
    yield Check("lookup of part of a name: seconds", run([IBEX, "lookup", whole, "maria"]).seconds)
    yield Check(f"stats, {TINY:,} entities: seconds", fastest("stats", tiny), 1.5, at_least=False)
    ours = run([IBEX, "export", tenth, "--out", os.devnull])
    theirs = run(call(peers.pandas_export, tenth, os.devnull))
    times = theirs.cpu_seconds / ours.cpu_seconds
    yield Check(f"export, {entities // 10:,} entities: pandas' CPU time over ours", times, 2)
    yield Check("  peak MB", ours.peak_mb, 500, at_least=False)
