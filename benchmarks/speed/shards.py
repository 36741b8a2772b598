"""What a shard costs apart from its pages: a harvest of very many tiny files beside one of a single file."""

import json
import tempfile
from pathlib import Path

import click

from benchmarks.measure import IBEX, Check, report, run
from tests.warcs import write_warc


def product_page(number: int) -> tuple[str, str]:
    digits = f"978{number:09}"
    check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10
    html = f"<html><body><h1>Field Notes, Volume {number}</h1><p>ISBN {digits}{check}</p></body></html>"
    return f"https://shop{number % 1000}.example/{number}", html


@click.command(help=__doc__)
@click.option("--shards", default=100_000, show_default=True)
@click.option("--workers", default=2, show_default=True)
def main(shards: int, workers: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "one.warc.gz").open("wb") as whole:
            for number in range(shards):
                path = folder / "many" / f"{number // 1000:03}" / f"{number:06}.warc.gz"
                whole.write(write_warc(path, [product_page(number)]).read_bytes())
        harvest = [IBEX, "harvest", "--workers", workers]
        one = run([*harvest, folder / "one.warc.gz", "--out", folder / "from-one"])
        many, again = (run([*harvest, folder / "many", "--out", folder / "from-many"]) for _ in range(2))
        record = json.loads((folder / "from-many/run.json").read_text())
        files = sum(path.is_file() for path in (folder / "from-many").rglob("*"))
    overhead = 1000 * (many.seconds - one.seconds) / shards
    report(
        [
            Check("Pages read", record["pages"], shards),
            Check("Seconds, one file", one.seconds),
            Check(f"Seconds, {shards:,} files", many.seconds),
            Check("Seconds, rerun with nothing new", again.seconds),
            Check("Overhead a shard, ms", overhead, 10, at_least=False),
            Check("Largest process (driver or worker), MB", many.peak_process_mb, 1000, at_least=False),
            Check("Files in the output folder", files, 100 + shards / 20, at_least=False),
        ]
    )


if __name__ == "__main__":
    main()
