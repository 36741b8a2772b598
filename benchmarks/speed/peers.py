"""What a user would run instead of ibex. Each runs in its own process, and imports only what it needs."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlsplit

TOP = 10


def parse(crawl: str, workers: int) -> None:
    """Only read and parse the pages, with warcio and lxml."""
    _each_shard(_parse, crawl, workers)


def trafilatura(crawl: str, workers: int) -> None:
    _each_shard(_articles, crawl, workers)


def scrapy(seeds: list[str], concurrency: int, depth: int = 0) -> None:
    """Print the number of HTML pages. Scrapy stores nothing, while ibex writes archives, state and links."""
    from scrapy.crawler import CrawlerProcess
    from scrapy.http import HtmlResponse, Response
    from scrapy.linkextractors import LinkExtractor
    from scrapy.spiders import CrawlSpider, Rule

    pages, own = [], [f"^{urlsplit(url)._replace(path='/').geturl()}" for url in seeds]

    class Site(CrawlSpider):
        name, start_urls, allowed_domains = "site", seeds, [urlsplit(url).hostname for url in seeds]
        rules = (Rule(LinkExtractor(allow=own), callback="count", follow=True),)

        def count(self, response: Response) -> None:
            if isinstance(response, HtmlResponse):
                pages.append(response.url)

    settings = {
        "CONCURRENT_REQUESTS": concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
        "DOWNLOAD_DELAY": 0,
        "DEPTH_LIMIT": depth,
        "ROBOTSTXT_OBEY": True,
        "COOKIES_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
        "METAREFRESH_ENABLED": False,  # It would leave for the address in a saved page.
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "CLOSESPIDER_TIMEOUT": 900,
    }
    process = CrawlerProcess(settings)
    process.crawl(Site)
    process.start()
    print(len(pages))


def pandas_lookup(harvest: str, identifier: str) -> None:
    import pandas as pd

    for table in ("entities", "mentions"):
        print(pd.read_parquet(Path(harvest, table), filters=[("id", "==", identifier)]))


def pandas_export(harvest: str, out: str) -> None:
    import pandas as pd

    pd.read_parquet(Path(harvest, "entities")).to_csv(out, index=False)


def bm25s_index_pages(crawl: str, workers: int, out: str) -> None:
    """On the main text by Resiliparse."""
    _index([text for texts in _each_shard(_main_texts, crawl, workers) for text in texts], out)


def write_main_texts(crawl: str, workers: int, corpus: Path) -> None:
    texts = (text for texts in _each_shard(_main_texts, crawl, workers) for text in texts)
    lines = (json.dumps({"_id": str(n), "title": "", "text": text}) for n, text in enumerate(texts))
    corpus.write_text("\n".join(lines))


def bm25s_search(index: str, queries: list[str]) -> None:
    import bm25s

    peer = bm25s.BM25.load(index, mmap=True)
    print(peer.retrieve(_tokens(queries), k=min(TOP, peer.scores["num_docs"]), show_progress=False))


def bm25s_corpus(corpus: str, out: str, query_sets: dict[str, list[str]]) -> None:
    """Print the seconds to index JSON Lines, and the queries a second of each set, asked in one batch."""
    import bm25s  # noqa: F401  Its import is not timed.
    import orjson

    started = time.perf_counter()
    with open(corpus, "rb") as file:
        peer = _index([f"{each['title']} {each['text']}" for each in map(orjson.loads, file)], out)
    seconds = time.perf_counter() - started
    asked = rates(lambda queries: peer.retrieve(_tokens(queries), k=TOP, show_progress=False), query_sets)
    print(json.dumps({"seconds": seconds, **asked}))


def rates(search: Callable[[list[str]], object], query_sets: dict[str, list[str]]) -> dict[str, float]:
    found = {}
    for name, queries in query_sets.items():
        search(queries[:10])
        started = time.perf_counter()
        search(queries)
        found[name] = len(queries) / (time.perf_counter() - started)
    return found


def _index(texts: list[str], out: str):
    import bm25s

    peer = bm25s.BM25()
    peer.index(_tokens(texts), show_progress=False)
    peer.save(out, show_progress=False)
    return peer


def _tokens(texts: list[str]) -> object:
    """As in bm25s's README: English stop words, and PyStemmer."""
    import bm25s
    import Stemmer

    return bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)


def _each_shard(work: Callable[[Path], list], crawl: str, workers: int) -> list[list]:
    with ProcessPoolExecutor(workers, get_context("fork")) as pool:
        return list(pool.map(work, sorted(Path(crawl).glob("*.warc.gz"))))


def _pages(shard: Path) -> Iterator[tuple[str, bytes]]:
    from warcio.archiveiterator import ArchiveIterator

    with shard.open("rb") as stream:
        for record in ArchiveIterator(stream):
            if record.rec_type == "response":
                yield record.rec_headers["WARC-Target-URI"], record.content_stream().read()


def _parse(shard: Path) -> list[str]:
    import lxml.html

    return [lxml.html.fromstring(body).tag for _, body in _pages(shard)]


def _articles(shard: Path) -> list[bool]:
    from trafilatura import bare_extraction

    settings = {"with_metadata": True, "include_comments": False}
    return [bool(bare_extraction(body, url=url, **settings)) for url, body in _pages(shard)]


def _main_texts(shard: Path) -> list[str]:
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    return [
        extract_plain_text(HTMLTree.parse_from_bytes(body), main_content=True) for _, body in _pages(shard)
    ]
