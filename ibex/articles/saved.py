"""One saved page, with no cluster."""

import re
from itertools import islice
from typing import Any

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.articles.extractor import Extractor
from ibex.display import printable
from ibex.errors import IbexError, PageRefused, UsageError
from ibex.userfiles import FilePath

_LINE_OR_CELL = re.compile(r"[^\n\t]+")


def read_article(path: FilePath, extractor: Extractor | None = None) -> dict[str, Any]:
    """The article in an input that holds a single page."""
    log = ReadLog()
    pages = (page for shard in list_shards(path) for page in read_pages(shard, log) if page.kind == "html")
    found = list(islice(pages, 2))
    if len(found) > 1:
        raise UsageError(f"{path} holds more than one page: give --out DIR to write a table of them")
    if log.problems or not found:
        raise UsageError(f"{path}: {log.problems[0].cause if log.problems else 'holds no HTML page'}")
    try:
        return (extractor or Extractor()).extract_page(found[0])
    except PageRefused as error:
        raise IbexError(f"{path}: {error}") from error


def article_text(article: dict[str, Any]) -> str:
    """The fields that have a value, then the body, safe to print in a terminal."""
    head = {
        "Title": article["title"],
        "Authors": "; ".join(article["authors"]),
        "Updated" if article["date_is_update"] else "Date": article["date"],
        "Keywords": ", ".join(article["keywords"]),
        "Not an article": None if article["is_article"] else article["kind"],
    }
    lines = [f"{name}: {printable(value)}" for name, value in head.items() if value]
    body = _LINE_OR_CELL.sub(lambda match: printable(match[0].rstrip("\r")), article["content"])
    return "\n".join([*lines, "", body]).strip("\n")
