"""A crawl that one release began must go on in every later one.

`python -m tests.crawl.test_stored` writes the sample of the present formats. Never remove a released one.
"""

import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import ibex
from ibex.archive import ReadLog, list_shards, read_pages, superseded
from ibex.crawl.storage import state
from tests.crawl.servers import FakeResolver, Site, page

SAMPLES = Path(__file__).with_name("stored")
PRESENT = f"crawl-{state.FORMAT}-superseded-{superseded.FORMAT}"
HOME = "http://site.example/"
PAGES = {HOME: page("home", "/a"), f"{HOME}a": page("one", "/b", "/gone"), f"{HOME}b": page("two")}


def fetch(out, pages, *seeds, **settings):
    """The loopback server acts as a proxy, so that the stored addresses hold no port of it."""
    with Site(pages) as server, patch("ibex.crawl.crawler.ThreadedResolver", lambda: FakeResolver({})):
        summary = ibex.crawl.fetch(seeds, out=out, proxy=server.url, delay=0, sitemaps=False, **settings)
    return summary, sorted(url for url in server.paths if not url.endswith("robots.txt"))


def texts(out):
    return sorted(
        (each.url, each.text) for shard in list_shards(out) for each in read_pages(shard, ReadLog())
    )


@pytest.fixture(params=sorted(SAMPLES.glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def test_the_present_formats_have_a_sample():
    assert (SAMPLES / f"{PRESENT}.zip").exists()


def test_a_stored_crawl_opens(stored):
    assert "2 URLs still waiting" in str(ibex.status(stored))
    assert pd.read_parquet(stored / "pages").outcome.tolist() == ["stored", "unchanged"]
    assert pd.read_parquet(stored / "links").target.tolist() == [f"{HOME}a", f"{HOME}b", f"{HOME}gone"]
    assert texts(stored) == list(PAGES.items())[:2]  # Without the older copy of the home page.


def test_a_stored_crawl_continues(stored):
    summary, asked = fetch(stored, PAGES)
    assert (summary.pages, summary.skipped, asked) == (3, {"http": 1}, [f"{HOME}b", f"{HOME}gone"])
    assert texts(stored) == list(PAGES.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, patch("socket.gethostname", lambda: "sample"):
        fetch(scratch, PAGES | {HOME: page("an older home", "/a")}, HOME, max_pages=2)
        fetch(scratch, PAGES, max_pages=2, refresh=True)
        shutil.make_archive(str(SAMPLES / PRESENT), "zip", scratch)
