"""The whole `ibex harvest` process beside the scripts that a user would run instead, with the same workers.

The crawls are the evaluation sets, repeated under new hosts. Every run starts from an empty folder.
"""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import click
from isal import igzip

from benchmarks.measure import IBEX, Check, Measured, repeat_crawl, report, run

FILES = 40
# For each set: its peer, and how many times as fast ibex must be.
RIVALS = {"web": ("scan", 2.0), "entities": ("markup", 1.5)}
PARTS = ("start", "web", "entities", "workers", "memory")
_START_RUNS = 5


@dataclass(frozen=True)
class Crawl:
    folder: Path
    megabytes: float  # Of HTML.


class Bench:
    def __init__(self, shared: Path, crawls: Path, scratch: Path, gigabytes: float, workers: int) -> None:
        self._shared, self._crawls, self._scratch = shared, crawls, scratch
        self._gigabytes, self._workers = gigabytes, workers
        self._measured: dict[tuple[Path, int], Measured] = {}

    def start(self) -> Iterator[Check]:
        small = Path(__file__).parents[2] / "scripts/example/sites/www.heronbooks.example/book/4410.html"
        helps = sorted(run([IBEX, "--help"]).seconds for _ in range(_START_RUNS))
        harvests = sorted(self._harvest(small).seconds for _ in range(_START_RUNS))
        yield Check("ibex --help, median seconds", helps[_START_RUNS // 2], 0.2, at_least=False)
        yield Check("One small file, median seconds", harvests[_START_RUNS // 2], 2, at_least=False)

    def web(self) -> Iterator[Check]:
        return self._beside_peer("web")

    def entities(self) -> Iterator[Check]:
        return self._beside_peer("entities")

    def workers(self) -> Iterator[Check]:
        crawl = self._crawl("web", self._gigabytes, FILES)
        two, one = (self._harvest_once(crawl, workers) for workers in (2, 1))
        yield Check("web: ibex with 1 worker, MB/s", crawl.megabytes / one.seconds)
        yield Check("web: 2 workers against 1", one.seconds / two.seconds, 1.8)

    def memory(self) -> Iterator[Check]:
        """On the set that gives the most rows. The shard is 1 GB as stored, so several of HTML."""
        sample = self._crawl("entities", min(1.0, self._gigabytes), 1)
        html_to_stored = sample.megabytes * 1e6 / _bytes(sample)
        crawl = self._crawl("entities", round(min(1.0, self._gigabytes / 10) * html_to_stored, 2), 1)
        yield Check("One shard, GB as stored", _bytes(crawl) / 1e9)
        peak = self._harvest_once(crawl, self._workers).peak_process_mb
        yield Check("One shard: largest process, MB", peak, 500, at_least=False)

    def _beside_peer(self, name: str) -> Iterator[Check]:
        crawl, (peer, times) = self._crawl(name, self._gigabytes, FILES), RIVALS[name]
        limit = _seconds_to_decompress(crawl, self._workers)  # First, so that all find the files cached.
        ours = self._harvest_once(crawl, self._workers)
        script = self._shared / "tools/peers.py"
        theirs = run([sys.executable, script, peer, crawl.folder, "--workers", self._workers])
        yield Check(f"{name}: GB of HTML", crawl.megabytes / 1e3)
        yield Check(f"{name}: decompression alone, MB/s", crawl.megabytes / limit)
        yield Check(f"{name}: {peer}, MB/s", crawl.megabytes / theirs.seconds)
        yield Check(f"{name}: ibex, MB/s", crawl.megabytes / ours.seconds)
        yield Check(f"{name}: ibex, largest process, MB", ours.peak_process_mb)
        yield Check(f"{name}: share of the decompression limit", limit / ours.seconds)
        yield Check(f"{name}: times as fast as {peer}", theirs.seconds / ours.seconds, times)

    def _crawl(self, name: str, gigabytes: float, files: int) -> Crawl:
        folder = self._crawls / f"{name}-{gigabytes:g}GB-{files}"
        size = folder.with_name(f"{folder.name}.size")  # Written last, so it marks a whole crawl.
        if not size.exists():
            click.echo(f"Writing {folder}", err=True)
            size.write_text(str(repeat_crawl(self._shared / "data" / name, folder, gigabytes, files)))
        return Crawl(folder, int(size.read_text()) / 1e6)

    def _harvest_once(self, crawl: Crawl, workers: int) -> Measured:
        if (crawl.folder, workers) not in self._measured:
            self._measured[crawl.folder, workers] = self._harvest(crawl.folder, "--workers", workers)
        return self._measured[crawl.folder, workers]

    def _harvest(self, *arguments: object) -> Measured:
        out = self._scratch / "out"
        measured = run([IBEX, "harvest", *arguments, "--out", out])
        counters = json.loads((out / "run.json").read_text())["counters"]
        if skipped := {name: count for name, count in counters.items() if name.startswith("skipped")}:
            raise click.ClickException(f"the harvest did not process every page: {skipped}")
        shutil.rmtree(out)
        return measured


def _bytes(crawl: Crawl) -> int:
    return sum(path.stat().st_size for path in crawl.folder.iterdir())


def _seconds_to_decompress(crawl: Crawl, workers: int) -> float:
    start = time.perf_counter()
    with ProcessPoolExecutor(workers) as pool:
        list(pool.map(_decompress, sorted(crawl.folder.iterdir())))
    return time.perf_counter() - start


def _decompress(path: Path) -> None:
    buffer = bytearray(1 << 20)
    with igzip.open(path) as stream:
        while stream.readinto(buffer):
            pass


@click.command(help=__doc__)
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--gigabytes", default=10.0, show_default=True, help="Of HTML, for each set.")
@click.option("--workers", default=2, show_default=True)
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), help="Repeatable.  [default: all]")
@click.option(
    "--keep", type=click.Path(path_type=Path), help="Keep the crawls in this folder, and reuse them."
)
def main(shared: Path, gigabytes: float, workers: int, parts: tuple[str, ...], keep: Path | None) -> None:
    checks: list[Check] = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(shared, keep or Path(scratch), Path(scratch), gigabytes, workers)
        for part in parts or PARTS:
            for check in getattr(bench, part)():
                click.echo(f"{check.name}: {check.figure:.3f}", err=True)  # The whole run takes minutes.
                checks.append(check)
    report(checks)


if __name__ == "__main__":
    main()
