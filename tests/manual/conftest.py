"""What the manual's reader is taken to have, with loopback servers in place of the hosts that it names."""

import gzip
import json
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from warcio.archiveiterator import ArchiveIterator

import ibex
from benchmarks.quality.selection import write_blocks
from tests.crawl.servers import Site, page
from tests.entities.example import EXAMPLE, example_pages
from tests.manual.examples import ROOT
from tests.manual.reader import Reader
from tests.warcs import write_warc

COMMON_CRAWL = "/crawl-data/CC-MAIN-2025-21"


@pytest.fixture(scope="session")
def belongings(tmp_path_factory):
    folder, pages = tmp_path_factory.mktemp("reader"), example_pages()
    (folder / "scripts").symlink_to(ROOT / "scripts")
    write_warc(folder / "crawl/example.warc.gz", pages)
    write_warc(folder / "more/2026/a.warc.gz", pages[:2])
    shutil.copytree(EXAMPLE / "sites/www.heronbooks.example", folder / "saved-pages")
    shutil.copy(next(EXAMPLE.glob("sites/*courier*/news/*.html")), folder / "page.html")
    for name, source in {"labels.tsv": "books", "other-labels.tsv": "books", "gold.tsv": "names"}.items():
        shutil.copy(EXAMPLE / f"{source}.tsv", folder / name)
    (folder / "isbns.txt").write_text("1-9999304-1-X\n9781999932633\n")
    (folder / "hi-en.tsv").write_text("नमक\tsalt\n", encoding="utf-8")
    (folder / "warc.paths.gz").write_bytes(gzip.compress(f"{COMMON_CRAWL[1:]}/0.warc.gz\n".encode()))
    _write_indexes(folder)
    _write_shops(folder)
    for month, share in ("january", pages[::2]), ("february", pages[1::2]):
        ibex.harvest(write_warc(folder / f"{month}.warc.gz", share), out=folder / month)
    ibex.harvest(folder / "crawl", out=folder / "ids")
    ibex.attributes.learn(folder / "crawl", labels=folder / "labels.tsv", model=folder / "books.json")
    ibex.attributes.extract(folder / "crawl", model=folder / "books.json", out=folder / "books")
    ibex.search.build_index(folder / "crawl", out=folder / "index")
    _write_search_files(folder, ibex.search.open_index(folder / "index"), pages)
    return folder


def _write_shops(folder):
    """One book in two shops, of which the first lowers its price."""
    url = "https://www.heronbooks.example/book/4410.html"
    html = (EXAMPLE / "sites" / url.removeprefix("https://")).read_text(encoding="utf-8")
    rival = "https://www.rookbooks.example/salt", html.replace("12.99", "11.50")
    for month, price in ("2026-01", "12.99"), ("2026-02", "10.99"):
        captures = [(url, html.replace("12.99", price)), rival]
        write_warc(folder / f"shops/{month}.warc.gz", captures, date=f"{month}-05T12:00:00Z")


def _write_indexes(folder):
    rows, name = [], f"{COMMON_CRAWL[1:]}/0.warc.gz"
    with (folder / "crawl/example.warc.gz").open("rb") as file:
        for record in (records := ArchiveIterator(file)):
            url, offset = record.rec_headers["WARC-Target-URI"], records.get_record_offset()
            rows.append(
                {"url": url, "filename": name, "offset": offset, "length": records.get_record_length()}
            )
    pd.DataFrame(rows).assign(languages="eng").to_parquet(folder / "query.parquet")
    keys = (",".join(reversed(row["url"].split("/")[2].removeprefix("www.").split("."))) for row in rows)
    lines = (f"{key})/ 20260301120000 {json.dumps(row)}\n" for key, row in zip(keys, rows, strict=True))
    write_blocks(folder / "served", map(str.encode, sorted(lines)), 5)
    (folder / "shops.txt").write_text("heronbooks.example\nshop.northpass.example\n")


def _write_search_files(folder, index, pages):
    hits = [index.search(f"site:{url.split('/')[2]}").hits[0] for url, _ in pages]
    rows = [json.dumps({"_id": str(number), "text": hit.title}) for number, hit in enumerate(hits)]
    for name in "queries.jsonl", "corpus.jsonl":
        (folder / name).write_text("\n".join(rows))
    judged = "".join(f"{number}\t{hit.url}\t1\n" for number, hit in enumerate(hits))
    (folder / "qrels.tsv").write_text(f"query-id\tcorpus-id\tscore\n{judged}")


@pytest.fixture(scope="session")
def web(belongings):
    """One server stands for a small site and for Common Crawl."""
    routes = {
        "/": page("ISBN 978-0-306-40615-7"),
        f"{COMMON_CRAWL}/warc.paths.gz": (belongings / "warc.paths.gz").read_bytes(),
        f"{COMMON_CRAWL}/0.warc.gz": (belongings / "crawl/example.warc.gz").read_bytes(),
    }
    for path in filter(Path.is_file, (belongings / "served").rglob("*")):
        routes[f"/{path.relative_to(belongings / 'served')}"] = path.read_bytes()
    with Site(routes) as site:
        (belongings / "sites.txt").write_text(site.url)
        yield site.url


@pytest.fixture
def environment(tmp_path):
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return inherited | {"PATH": path, "DASK_CONFIG": str(tmp_path / "dask"), "XDG_STATE_HOME": str(tmp_path)}


@pytest.fixture
def follow(belongings, web, environment, tmp_path):
    def follow_all(examples):
        (tmp_path / "work").mkdir()
        with ExitStack() as stack:
            reader = Reader(tmp_path / "work", environment, stack, web)
            reader.bring(belongings, examples)
            for example in examples:
                reader.follow(example)

    return follow_all
