"""Time `ibex attributes` beside reading and parsing the same pages with warcio and lxml.

python -m benchmarks.speed.attributes --shared PATH [--gigabytes 0.5] [--workers 2]
"""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks.measure import IBEX, Check, repeat_crawl, report, run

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


@click.command()
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--gigabytes", default=0.5, show_default=True, help="Of HTML, in each of three crawls.")
@click.option("--workers", default=2, show_default=True)
def main(shared: Path, gigabytes: float, workers: int) -> None:
    checks = []
    for description, (pages, vertical) in CRAWLS.items():
        source = shared / "data" / "attributes" / vertical
        with tempfile.TemporaryDirectory() as scratch:
            crawl, model, out = (Path(scratch) / name for name in ("crawl", "model.json", "out"))
            size = repeat_crawl(shared / "data" / pages, crawl, gigabytes, files=8 * workers)
            seed = [source / "amazon.warc.gz", "--labels", source / "amazon.tsv"]
            learn = run([IBEX, "attributes", "learn", *seed, "--model", model])
            parse = run([sys.executable, "-c", PARSE, crawl, workers])
            extract = run(
                [IBEX, "attributes", "extract", crawl, "--model", model, "--out", out, "--workers", workers]
            )
        checks += [
            Check(f"{description}: seconds to learn from ten pages", learn.seconds, 5, at_least=False),
            Check(f"{description}: MB of HTML a second", size / 1e6 / extract.seconds),
            Check(f"{description}: time against parsing", extract.seconds / parse.seconds, 4, at_least=False),
            Check(f"{description}: peak MB of one process", extract.peak_process_mb),
        ]
    report(checks)


if __name__ == "__main__":
    main()
