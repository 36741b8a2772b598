"""`python -m tests.engine.samples` writes samples of the present formats. Never remove a released one."""

import json
import os
import shutil
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import ibex
from ibex.engine import map_shards, open_result
from ibex.engine.store import FORMAT
from tests.engine.jobs import JOB, crawl, find_words, save_pages
from tests.warcs import write_warc

SAMPLES = Path(__file__).with_name("stored")
BOOKS = {"9780306406157": "The Salt Marsh Year", "9783161484100": "Harbour Lights at Dusk"}
_ROOT = Path("/tmp/ibex-sample")  # Where samples are made. A run knows its shards by their full path.


def book_shop(folder, isbn):
    book = {"@context": "https://schema.org", "@type": "Book", "name": BOOKS[isbn], "isbn": isbn}
    html = f'<script type="application/ld+json">{json.dumps(book)}</script><h1>{BOOKS[isbn]}</h1>ISBN {isbn}'
    return write_warc(folder / f"{isbn}.warc.gz", [(f"https://shop.example/{isbn}", html)])


def harvest_name(out):
    return f"harvest-{FORMAT}-rows-{open_result(out, 'harvest').record['row_format']}"


def unpack(sample, folder):
    """As if the sample had been made in `folder`. Its result is in `out`."""
    shutil.unpack_archive(sample, folder)
    for path in folder.rglob("*.json"):
        path.write_text(path.read_text().replace(str(_ROOT), str(folder)))
    _fix_times(folder)
    return folder


def _fix_times(folder):
    for path in folder.rglob("*.warc.gz"):
        os.utime(path, (1e9, 1e9))


def _harvest(folder):
    ibex.harvest(book_shop(folder, min(BOOKS)), folder / "out")
    return harvest_name(folder / "out")


def _unfinished(folder):
    """Stopped after two of three shards."""
    hosts = set()

    def stop_at_the_third(page, counters):
        hosts.add(page.url.rpartition("/")[0])
        if len(hosts) == 3:
            raise ibex.IbexError("stopped by SIGTERM")
        return find_words(page, counters)

    _fix_times(crawl(folder / "crawl"))
    with patch("ibex.engine.mapping.batching.SMALLEST_TASK", 1), suppress(ibex.IbexError):
        map_shards(replace(JOB, extract=stop_at_the_third), folder / "crawl", folder / "out")
    return f"unfinished-{FORMAT}"


def _saved_pages(folder):
    map_shards(JOB, save_pages(folder / "shop.example", a="all a", b="all b"), folder / "out")
    return f"saved-pages-{FORMAT}"


@contextmanager
def sample_folder():
    """A sample records its folder and its host, so both are the same on every machine."""
    _ROOT.mkdir()
    try:
        with patch("socket.gethostname", lambda: "sample"):
            yield _ROOT
    finally:
        shutil.rmtree(_ROOT)


if __name__ == "__main__":
    for make in (_harvest, _unfinished, _saved_pages):
        with sample_folder() as folder:
            shutil.make_archive(str(SAMPLES / make(folder)), "zip", folder)
