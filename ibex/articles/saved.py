"""One saved page, with no cluster."""

import re
from typing import Any

from ibex.archive.only_page import only_page
from ibex.articles.extractor import Extractor
from ibex.support.display import printable
from ibex.userfiles import FilePath

_LINE_OR_CELL = re.compile(r"[^\n\t]+")


def read_article(path: FilePath, extractor: Extractor | None = None) -> dict[str, Any]:
    """The article in an input that holds a single page."""
    with only_page(path) as page:
        return (extractor or Extractor()).extract_page(page)


def article_text(article: dict[str, Any]) -> str:
    """The fields that have a value, then the body, safe to print in a terminal."""
    head = {
        "Title": article["title"],
        "Authors": "; ".join(article["authors"]),
        "Updated" if article["date_is_update"] else "Date": article["date"],
        "Keywords": ", ".join(article["keywords"]),
        "Not an article": None if article["is_article"] else article["page_type"],
    }
    lines = [f"{name}: {printable(value)}" for name, value in head.items() if value]
    content = article.get("markdown", article["content"])
    body = _LINE_OR_CELL.sub(lambda match: printable(match[0].rstrip("\r")), content)
    return "\n".join([*lines, "", body]).strip("\n")
