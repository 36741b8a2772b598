import pytest

import ibex
from tests.search.making import PAGES
from tests.warcs import write_warc


@pytest.fixture(scope="session")
def crawl_index(tmp_path_factory):
    """The folder of an index of PAGES, with a harvest and attributes attached."""
    folder = (
        tmp_path_factory.mktemp("crawl") / 'café [1] it\'s "new" #2 %41'
    )  # Means something to globs, SQL and URIs.
    crawl = write_warc(folder / "crawl.warc.gz", PAGES)
    ibex.harvest(crawl, out=folder / "ids")
    ibex.attributes.extract(crawl, out=folder / "ids")
    ibex.search.build_index(crawl, out=folder / "index", harvest=folder / "ids")
    return folder / "index"


@pytest.fixture(scope="session")
def site(crawl_index):
    return ibex.search.open_index(crawl_index)
