"""Articles from whole crawls, on the common runner."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pyarrow as pa

from ibex import engine
from ibex.articles.duplicates import sketch_of, with_duplicates
from ibex.articles.extractor import AUTHOR_THRESHOLD, Extractor
from ibex.articles.page_types import PAGE_TYPES
from ibex.engine import Job, RunKeywords, RunOptions, RunSummary, Table
from ibex.userfiles import FilePath
from ibex.web import Page

if TYPE_CHECKING:
    from ibex.engine import Parts

SCHEMA = pa.schema(
    {
        "url": pa.string(),
        "title": pa.string(),
        "authors": pa.list_(pa.string()),
        "author_confidence": pa.float64(),
        "date": pa.string(),
        "date_is_update": pa.bool_(),
        "keywords": pa.list_(pa.string()),
        "content": pa.string(),
        "is_article": pa.bool_(),
        "kind": pa.string(),
        "page_type": pa.string(),
        "language": pa.string(),
        "captured": pa.string(),
        "shard": pa.string(),
        "offset": pa.int64(),
    }
)
_ROW_FORMAT = 2


@dataclass(frozen=True)
class ArticlesSummary(RunSummary):
    def __str__(self) -> str:
        count = Counter(self.counters)
        others = (f"{name} {count[f'type_{name}']:,}" for name in PAGE_TYPES[1:] if count[f"type_{name}"])
        return (
            f"{super().__str__()}\n"
            f"Articles: {count['type_article']:,} ({count['with_authors']:,} with authors, "
            f"{count['with_date']:,} with a date). Other pages: {', '.join(others) or 'none'}."
        )


def extract(
    inputs: FilePath | Iterable[FilePath],
    *,
    out: FilePath,
    author_prob_threshold: float = AUTHOR_THRESHOLD,
    model: FilePath | None = None,
    markdown: bool = False,
    **options: Unpack[RunKeywords],
) -> ArticlesSummary:
    """Write one row for each HTML page of the inputs to `out/articles`."""
    extractor = Extractor(author_prob_threshold, model=model, markdown=markdown)
    settings = {
        "author_prob_threshold": author_prob_threshold,
        "model": model and hashlib.sha256(Path(model).read_bytes()).hexdigest(),
        "markdown": markdown,
    }
    columns = SCHEMA.append(pa.field("markdown", pa.string())) if markdown else SCHEMA
    job = Job(
        "articles",
        partial(_rows, extractor, columns.names),
        {"articles": columns.append(pa.field("sketch", pa.binary()))},
        partial(_tables, columns.append(pa.field("duplicate_of", pa.string()))),
        settings,
        kinds=("html", "pdf"),
        row_format=_ROW_FORMAT,
    )
    return ArticlesSummary(**vars(engine.map_shards(job, inputs, out, RunOptions.of(**options))))


def _rows(
    extractor: Extractor, columns: list[str], page: Page, counters: Counter[str]
) -> Iterator[tuple[str, tuple]]:
    row = extractor.extract_page(page)
    row.update(captured=page.date, shard=page.shard, offset=page.offset)
    counters[f"type_{row['page_type']}"] += 1
    if row["is_article"]:
        counters["with_authors"] += bool(row["authors"])
        counters["with_date"] += bool(row["date"])
    yield "articles", (*map(row.get, columns), sketch_of(row["content"]))


def _tables(schema: pa.Schema, parts: Parts) -> dict[str, Table]:
    # In the crawl's order: sorting would send every text through a shuffle.
    return {"articles": Table(with_duplicates(parts, "articles"), schema)}
