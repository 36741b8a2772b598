"""Time `ibex attributes` beside reading and parsing the same pages with warcio and lxml.

python -m benchmarks.speed.attributes --shared PATH [--gigabytes 0.4] [--workers 2]

Starting a cluster takes seconds at any size, so the target is checked on the time beyond that of a tiny
crawl. The ratio of the whole times is printed too, and nears it as the crawl grows.
"""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks.measure import IBEX, Check, Measured, repeat_crawl, report, run

PARSE = """
import glob, multiprocessing, sys
import lxml.html
from warcio.archiveiterator import ArchiveIterator

def parse(path):
    with open(path, "rb") as stream:
        for record in ArchiveIterator(stream):
            if record.rec_type == "response":
                lxml.html.fromstring(record.content_stream().read())

with multiprocessing.get_context("fork").Pool(int(sys.argv[2])) as pool:
    pool.map(parse, glob.glob(sys.argv[1] + "/*.warc.gz"), chunksize=1)
"""
# Rules are worked out once a site, so a crawl of small sites is the hard case.
CRAWLS = {  # The pages, and the vertical of the model.
    "sites of 10 and 100 pages": ("attributes/book", "book"),
    "sites of 10 pages": ("attributes/camera", "camera"),
    "general web, a page a site": ("web/crawl", "book"),
}


def timed(pages: Path, gigabytes: float, model: Path, workers: int) -> tuple[int, Measured, Measured]:
    """The bytes of HTML, and the cost of parsing them and of extracting from them."""
    with tempfile.TemporaryDirectory() as scratch:
        crawl, out = Path(scratch) / "crawl", Path(scratch) / "out"
        size = repeat_crawl(pages, crawl, gigabytes, files=8 * workers)
        extract = [IBEX, "attributes", "extract", crawl, "--model", model, "--out", out, "--workers", workers]
        return size, run([sys.executable, "-c", PARSE, crawl, workers]), run(extract)


@click.command()
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--gigabytes", default=0.4, show_default=True, help="Of HTML, in each of three crawls.")
@click.option("--workers", default=2, show_default=True)
def main(shared: Path, gigabytes: float, workers: int) -> None:
    checks, data = [], shared / "data"
    with tempfile.TemporaryDirectory() as models:
        for vertical in ("book", "camera"):
            seed = data / "attributes" / vertical / "amazon"
            labelled = [f"{seed}.warc.gz", "--labels", f"{seed}.tsv"]
            learn = run([IBEX, "attributes", "learn", *labelled, "--model", Path(models, vertical)])
            checks.append(Check(f"{vertical}: seconds to learn ten pages", learn.seconds, 5, at_least=False))
        _, idle_parse, idle = timed(data / "attributes" / "book", 0, Path(models, "book"), workers)
        checks.append(Check("seconds to start and stop", idle.seconds))
        for name, (pages, vertical) in CRAWLS.items():
            size, parse, extract = timed(data / pages, gigabytes, Path(models, vertical), workers)
            beyond = (extract.seconds - idle.seconds) / (parse.seconds - idle_parse.seconds)
            checks += [
                Check(f"{name}: MB of HTML a second", size / 1e6 / extract.seconds),
                Check(f"{name}: time against parsing, whole", extract.seconds / parse.seconds),
                Check(f"{name}: time against parsing, without the start", beyond, 4, at_least=False),
                Check(f"{name}: peak MB of one process", extract.peak_process_mb),
            ]
    report(checks)


if __name__ == "__main__":
    main()
