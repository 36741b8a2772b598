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
from ibex.articles.extractor import AUTHOR_THRESHOLD, Extractor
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
    }
)
_COLUMNS = SCHEMA.names


@dataclass(frozen=True)
class ArticlesSummary(RunSummary):
    def __str__(self) -> str:
        count = Counter(self.counters)
        return (
            f"{super().__str__()}\n"
            f"Articles: {count['kind_article']:,} ({count['with_authors']:,} with authors, "
            f"{count['with_date']:,} with a date). Listings: {count['kind_listing']:,}. "
            f"Error pages: {count['kind_error']:,}. Other pages: {count['kind_other']:,}."
        )


def extract(
    inputs: FilePath | Iterable[FilePath],
    *,
    out: FilePath,
    author_prob_threshold: float = AUTHOR_THRESHOLD,
    model: FilePath | None = None,
    **options: Unpack[RunKeywords],
) -> ArticlesSummary:
    """Write one row for each HTML page of the inputs to `out/articles`."""
    extractor = Extractor(author_prob_threshold, model=model)
    settings = {
        "author_prob_threshold": author_prob_threshold,
        "model": model and hashlib.sha256(Path(model).read_bytes()).hexdigest(),
    }
    job = Job(
        "articles", partial(_rows, extractor), {"articles": SCHEMA}, _tables, settings, kinds=("html", "pdf")
    )
    return ArticlesSummary(**vars(engine.map_shards(job, inputs, out, RunOptions.of(**options))))


def _rows(extractor: Extractor, page: Page, counters: Counter[str]) -> Iterator[tuple[str, tuple]]:
    article = extractor.extract_page(page)
    counters[f"kind_{article['kind']}"] += 1
    if article["is_article"]:
        counters["with_authors"] += bool(article["authors"])
        counters["with_date"] += bool(article["date"])
    yield "articles", tuple(article[column] for column in _COLUMNS)


def _tables(parts: Parts) -> dict[str, Table]:
    # In the crawl's order: sorting would send every text through a shuffle.
    return {"articles": Table(parts.read("articles"), SCHEMA)}
