"""Documents from archives, on the common runner."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import orjson
import pyarrow as pa

from ibex import articles, engine
from ibex.archive import superseded_captures
from ibex.engine import Job, RunOptions, Table
from ibex.errors import PageRefused
from ibex.search.building.documents import Links, key_of
from ibex.search.building.page_text import searchable_text
from ibex.search.store.document import LONGEST_TEXT, LONGEST_TITLE, Document
from ibex.web import Page, squeeze
from ibex.web.languages import page_language
from ibex.web.links import links_of

if TYPE_CHECKING:
    from ibex.engine import Parts, RunSummary

JOB, TABLE = "index", "extracted"
SCHEMA = pa.schema(dict.fromkeys([*Document._fields, "file", "links"], pa.string()))


def extract_pages(inputs: Sequence[str], folder: Path, options: RunOptions) -> RunSummary:
    job = Job(JOB, _rows, {TABLE: SCHEMA}, _tables, kinds=("html", "text", "pdf"), tables=[TABLE])
    return engine.map_shards(job, inputs, folder, options)


def extracted_pages(folder: Path) -> Iterator[tuple[Document, Links]]:
    import pyarrow.parquet as pq

    undated: Counter[str] = Counter()
    for path in engine.open_result(folder, JOB).files(TABLE):
        with open(path, "rb") as stream:
            for batch in pq.ParquetFile(stream, pre_buffer=False).iter_batches(256, use_threads=False):
                for *fields, file, links in zip(*batch.to_pydict().values(), strict=True):
                    document = Document(*fields)
                    yield (
                        document if document.date else _kept_apart(document, file, undated),
                        orjson.loads(links),
                    )


def _kept_apart(document: Document, file: str, taken: Counter[str]) -> Document:
    """Saved pages may claim one address, and no date says that one replaces another."""
    name = f"{document.id}#{file}" if taken[document.id] else document.id
    taken[name] += 1
    return document._replace(id=name if taken[name] == 1 else f"{name}-{taken[name]}")


def _file_name(page: Page) -> str:
    return quote(page.shard.rpartition("/")[2], safe="%", errors="replace")


def outdated_pages(inputs: Sequence[str], options: RunOptions) -> set[tuple[str, str | None]]:
    """The keys and dates of the captures that a refreshed crawl has found changed or gone."""
    shards = options.shards(inputs)
    return {(key_of(url), date) for shard in shards for url, date in superseded_captures(shard)}


def _rows(page: Page, counters: Counter[str]) -> Iterator[tuple[str, tuple]]:
    links: Links = []
    # Links are resolved for the web only, so saved pages stand under a host that cannot exist.
    address = re.sub("^file://", "http://saved.invalid", page.url)
    if page.kind == "text":
        title, h1, text, declared = page.text.strip().partition("\n")[0], "", page.text, None
    else:
        model = page.document
        links = [(url, text) for url, text, nofollow in links_of(model, address) if not nofollow]
        h1, declared = " ".join(map(model.blocks.text_of, model.blocks.h1s)), model.declared_language
        title, text = model.title or _extractor().title(page) or h1, searchable_text(page, _extractor())
    if len(text) > LONGEST_TEXT:
        raise PageRefused(f"its text is longer than the limit of {LONGEST_TEXT:,} characters")
    title, language = squeeze(title)[:LONGEST_TITLE], page_language(title, text, declared)
    document = Document(
        key_of(address), page.url, page.url, title, h1[:LONGEST_TITLE], text, language, page.date or ""
    )
    yield TABLE, (*document, "" if page.date else _file_name(page), orjson.dumps(links).decode())


@cache
def _extractor() -> articles.Extractor:
    return articles.Extractor()


def _tables(parts: Parts) -> dict[str, Table]:
    return {TABLE: Table(parts.read(TABLE), SCHEMA)}
