"""What a shard costs apart from its pages: a harvest of very many tiny files beside one of a single file."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import IBEX, Check, run
from benchmarks.speed.bench import Bench
from tests.warcs import write_warc


def product_page(number: int) -> tuple[str, str]:
    digits = f"978{number:09}"
    check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10
    html = f"<html><body><h1>Field Notes, Volume {number}</h1><p>ISBN {digits}{check}</p></body></html>"
    return f"https://shop{number % 1000}.example/{number}", html


def tiny_shards(bench: Bench) -> Iterator[Check]:
    shards = bench.scaled(100_000)

    def write(folder: Path) -> None:
        with (folder / "one.warc.gz").open("wb") as whole:
            for number in range(shards):
                path = folder / "many" / f"{number // 1000:03}" / f"{number:06}.warc.gz"
                whole.write(write_warc(path, [product_page(number)]).read_bytes())

    folder, out = bench.kept(f"shards-{shards}", write), bench.out()
    harvest = [IBEX, "harvest", "--workers", bench.workers]
    one = run([*harvest, folder / "one.warc.gz", "--out", bench.out("from-one")])
    many, again = (run([*harvest, folder / "many", "--out", out]) for _ in range(2))
    files = sum(path.is_file() for path in out.rglob("*"))
    yield Check("Pages read", json.loads((out / "run.json").read_text())["pages"], shards)
    yield Check("Seconds, one file", one.seconds)
    yield Check(f"Seconds, {shards:,} files", many.seconds)
    yield Check("Seconds, rerun with nothing new", again.seconds)
    yield Check("Overhead a shard, ms", 1000 * (many.seconds - one.seconds) / shards, 10, at_least=False)
    yield Check("Largest process (driver or worker), MB", many.peak_process_mb, 1000, at_least=False)
    yield Check("Files in the output folder", files, 100 + shards / 20, at_least=False)
