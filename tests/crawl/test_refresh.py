import pandas as pd

import ibex
from ibex.archive import ReadLog, list_shards, read_pages
from tests.crawl.servers import Answer, page


def texts(out):
    pages = (each for shard in list_shards([out]) for each in read_pages(shard, ReadLog()))
    return sorted(each.text for each in pages if "<a " not in each.text)


def test_only_the_current_copy_of_a_page_is_read(serve, crawl):
    site = serve({"/": page("home", *"abcd"), "/a": "old", "/b": "gone", "/c": "twin", "/d": "twin"})
    crawl(site.url)
    assert texts(crawl.out) == ["gone", "old", "twin"]
    site.routes |= {"/a": "new", "/b": Answer("", 404), "/c": "alone"}
    crawl(refresh=True)
    assert texts(crawl.out) == ["alone", "new", "twin"]
    site.routes |= {"/a": "old", "/b": "gone"}
    crawl(refresh=True)
    assert texts(crawl.out) == ["alone", "gone", "old", "twin"]


def test_a_harvest_run_again_forgets_what_a_page_no_longer_says(serve, crawl, tmp_path):
    site = serve({})
    for isbn in ("9780261102217", "9780261102361"):
        site.routes["/"] = page(f"ISBN {isbn}")
        crawl(site.url, refresh=True)
        ibex.harvest(crawl.out, out=tmp_path / "ids")
        assert list(pd.read_parquet(tmp_path / "ids" / "entities").id) == [isbn]
