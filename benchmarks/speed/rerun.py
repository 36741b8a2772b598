"""A rerun with nothing new beside the first run, and one large file beside the same pages in 100 files."""

import shutil
import tempfile
from pathlib import Path

import click
import pandas as pd

from benchmarks.measure import IBEX, Check, repeat_crawl, report, run


@click.command(help=__doc__)
@click.option("--shared", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--gigabytes", default=10.0, show_default=True, help="Of HTML.")
@click.option("--workers", default=2, show_default=True)
def main(shared: Path, gigabytes: float, workers: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        repeat_crawl(shared / "data/web", folder / "many", gigabytes, files=100)
        with (folder / "one.warc.gz").open("wb") as whole:
            for path in sorted((folder / "many").iterdir()):
                with path.open("rb") as file:
                    shutil.copyfileobj(file, whole)
        harvest = [IBEX, "harvest", "--workers", workers]
        many, again = (run([*harvest, folder / "many", "--out", folder / "from-many"]) for _ in range(2))
        one = run([*harvest, folder / "one.warc.gz", "--out", folder / "from-one"])
        first, second = (pd.read_parquet(folder / name / "entities") for name in ("from-many", "from-one"))
    report(
        [
            Check("Seconds, 100 files", many.seconds),
            Check("Seconds, rerun with nothing new", again.seconds),
            Check("Seconds, one file", one.seconds),
            Check("Rerun / first run", again.seconds / many.seconds, 0.1, at_least=False),
            Check("One file / 100 files", one.seconds / many.seconds, 1.2, at_least=False),
            Check("Both give the same entities", len(first) > 0 and first.equals(second), 1),
        ]
    )


if __name__ == "__main__":
    main()
