"""The whole `ibex harvest` process beside the scripts that a user would run instead."""

import json
import shutil
import sys
import time
from collections.abc import Generator, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import click
import pandas as pd
from isal import igzip

from benchmarks.measure import IBEX, Check, Measured, run
from benchmarks.speed.bench import Bench, Crawl

GIGABYTES = 10
FILES = 100
SMALL_FILE = Path(__file__).parents[2] / "scripts/example/sites/www.heronbooks.example/book/4410.html"


def start(bench: Bench) -> Iterator[Check]:
    helps = [run([IBEX, "--help"]).seconds for _ in range(5)]
    harvests = [_harvest(SMALL_FILE, bench.out()).seconds for _ in range(5)]
    yield Check("ibex --help, median seconds", median(helps), 0.2, at_least=False)
    yield Check("One small file, median seconds", median(harvests), 2, at_least=False)


def general_web(bench: Bench) -> Iterator[Check]:
    crawl = bench.crawl("web/crawl", GIGABYTES, FILES)
    all_workers = yield from _beside_peer(bench, crawl, "scan", 2)
    one = _harvest(crawl.folder, bench.out(), "--workers", 1)
    yield Check("ibex with 1 worker, MB/s", crawl.megabytes / one.seconds)
    yield Check(f"{bench.workers} workers against 1", one.seconds / all_workers.seconds, 0.9 * bench.workers)


def pages_with_ids(bench: Bench) -> Iterator[Check]:
    yield from _beside_peer(bench, bench.crawl("entities", GIGABYTES, FILES), "markup", 1.5)


def large_shard(bench: Bench) -> Iterator[Check]:
    """On the set that gives the most rows. So much of its HTML is 1 GB as stored."""
    crawl = bench.crawl("entities", 5.2, 1)
    yield Check("One shard, GB as stored", sum(path.stat().st_size for path in crawl.folder.iterdir()) / 1e9)
    peak = _harvest(crawl.folder, bench.out(), "--workers", bench.workers).peak_process_mb
    yield Check("Largest process, MB", peak, 500, at_least=False)


def rerun(bench: Bench) -> Iterator[Check]:
    """With nothing new, beside the first run; and one large file beside the same pages in many."""
    files, whole = bench.crawl("web/crawl", GIGABYTES, FILES).folder, bench.scratch / "one.warc.gz"
    with whole.open("wb") as joined:
        for path in sorted(files.iterdir()):
            with path.open("rb") as file:
                shutil.copyfileobj(file, joined)
    outs = bench.out("from-many"), bench.out("from-one")
    many, again = (_harvest(files, outs[0], "--workers", bench.workers) for _ in range(2))
    one = _harvest(whole, outs[1], "--workers", bench.workers)
    first, second = (pd.read_parquet(out / "entities") for out in outs)
    yield Check(f"Seconds, {FILES} files", many.seconds)
    yield Check("Seconds, rerun with nothing new", again.seconds)
    yield Check("Rerun / first run", again.seconds / many.seconds, 0.1, at_least=False)
    yield Check(f"One file / {FILES} files", one.seconds / many.seconds, 1.2, at_least=False)
    yield Check("Both give the same entities", len(first) > 0 and first.equals(second), 1)


def peer(bench: Bench, name: str, crawl: Path) -> list[object]:
    return [sys.executable, bench.shared / "tools/peers.py", name, crawl, "--workers", bench.workers]


def _beside_peer(bench: Bench, crawl: Crawl, name: str, times: float) -> Generator[Check, None, Measured]:
    limit = _seconds_to_decompress(crawl, bench.workers)  # First, so that all find the files cached.
    ours = _harvest(crawl.folder, bench.out(), "--workers", bench.workers)
    theirs = run(peer(bench, name, crawl.folder))
    yield Check("GB of HTML", crawl.megabytes / 1e3)
    yield Check("Decompression alone, MB/s", crawl.megabytes / limit)
    yield Check(f"{name}, MB/s", crawl.megabytes / theirs.seconds)
    yield Check("ibex, MB/s", crawl.megabytes / ours.seconds)
    yield Check("ibex, largest process, MB", ours.peak_process_mb)
    yield Check("Share of the decompression limit", limit / ours.seconds)
    yield Check(f"Times as fast as {name}", theirs.seconds / ours.seconds, times)
    return ours


def _harvest(source: Path, out: Path, *flags: object) -> Measured:
    measured = run([IBEX, "harvest", source, "--out", out, *flags])
    counters = json.loads((out / "run.json").read_text())["counters"]
    if skipped := {name: count for name, count in counters.items() if name.startswith("skipped")}:
        raise click.ClickException(f"the harvest did not process every page: {skipped}")
    return measured


def _seconds_to_decompress(crawl: Crawl, workers: int) -> float:
    began = time.perf_counter()
    with ProcessPoolExecutor(workers) as pool:
        list(pool.map(_decompress, sorted(crawl.folder.iterdir())))
    return time.perf_counter() - began


def _decompress(path: Path) -> None:
    buffer = bytearray(1 << 20)
    with igzip.open(path) as stream:
        while stream.readinto(buffer):
            pass
