"""Crawls of real pages: each once, or repeated under new sites to make a large one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple
from uuid import UUID

from isal import igzip

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.web import registrable_domain


class Response(NamedTuple):
    url: str
    content_type: str
    body: bytes


def responses(source: Path) -> list[Response]:
    """The HTML pages in the archives below `source`."""
    pages = (page for shard in list_shards(source) for page in read_pages(shard, ReadLog()))
    return [
        Response(page.url, page.content_type or "text/html", page.body)
        for page in pages
        if page.kind == "html"
    ]


def distinct_pages(sources: Iterable[Path]) -> list[Response]:
    """Without repeats or empty pages, and shuffled so that any stretch of them is a fair sample."""
    found = [page for each in sources for page in responses(each) if b"<" in page.body and "://" in page.url]
    pages = list({page.url: page for page in {page.body: page for page in found}.values()}.values())
    return Random(0).sample(pages, len(pages))


def repeat_crawl(sources: Sequence[Path], target: Path, gigabytes: float, files: int) -> int:
    """Write about so much HTML, with the sites interleaved as in a real crawl, and return its bytes."""
    pages = [page for source in sources for page in responses(source)]
    Random(0).shuffle(pages)
    count = max(files, round(gigabytes * 1e9 / sum(len(page.body) for page in pages) * len(pages)))
    return write_crawl(repeated(pages, count), count, target, files)


def repeated(pages: Sequence[Response], count: int, distinct: bool = False) -> Iterator[Response]:
    """Each copy is on sites of its own. `distinct` adds a word to its paragraphs, so it is no duplicate."""
    for number in range(count):
        copy, place = divmod(number, len(pages))
        url, content_type, body = pages[place]
        if distinct:
            body = re.sub(rb"(?i)(?=</p>|</h1>|</title>|</body>)", b" copy%d" % copy, body)
        yield Response(moved(url, copy), content_type, body)


def moved(url: str, copy: int) -> str:
    domain = registrable_domain(url)
    return re.sub(re.escape(domain), lambda _: domain.replace(".", f"{copy}.", 1), url, count=1, flags=re.I)


def write_crawl(pages: Iterable[Response], count: int, target: Path, files: int) -> int:
    """Share `count` pages among gzipped WARC files, and return the bytes of HTML."""
    target.mkdir(parents=True, exist_ok=True)
    numbered, written = enumerate(pages), 0
    for file in range(files):
        with (target / f"part-{file:05}.warc.gz").open("wb") as stream:
            for number, page in islice(numbered, (file + 1) * count // files - file * count // files):
                stream.write(_record(number, page))
                written += len(page.body)
    return written


def _record(number: int, page: Response) -> bytes:
    """By hand, as warcio would take minutes over 10 GB."""
    headers = (
        f"HTTP/1.1 200 OK\r\nContent-Type: {page.content_type}\r\nContent-Length: {len(page.body)}\r\n\r\n"
    )
    block = headers.encode() + page.body
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:uuid:{UUID(int=number)}>\r\n"
        f"WARC-Target-URI: {page.url}\r\nWARC-Date: 2026-01-01T00:00:00Z\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return igzip.compress(head.encode() + block + b"\r\n\r\n", compresslevel=2)
