"""Labelled pages: a folder with `labels.jsonl` and, in `crawl/`, the pages."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import orjson

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.articles.page_types import PAGE_TYPES
from ibex.errors import UsageError
from ibex.userfiles import read_lines
from ibex.web import Page

_TEXTS, _LISTS = ("url", "content", "title", "date", "page_type"), ("authors", "keep", "drop")


@dataclass(frozen=True)
class Example:
    """None stands for "not labelled"; an empty list of authors, for "the page names none"."""

    page: Page
    content: str | None = None
    title: str | None = None
    date: str | None = None
    authors: list[str] | None = None
    keep: list[str] = field(default_factory=list)  # Snippets of the body, in place of `content`,
    drop: list[str] = field(default_factory=list)  # and of the rest of the page.
    page_type: str | None = None
    content_weight: float = 1


def read_examples(folder: Path) -> list[Example]:
    path = folder / "labels.jsonl"
    labels: dict[str, dict[str, Any]] = {}
    for line in read_lines(path):
        label = _label(line, path)
        if (url := label.pop("url")) in labels:
            raise UsageError(f"{path}: two lines label {url}; join them")
        labels[url] = label
    if not labels:
        raise UsageError(f"{path}: holds no labels")
    examples = []
    for shard in list_shards(folder / "crawl"):
        log = ReadLog()
        examples += [
            Example(page, **labels.pop(page.url)) for page in read_pages(shard, log) if page.url in labels
        ]
        if log.problems:
            raise UsageError(f"{shard.uri}: {log.problems[0].cause}")
    if labels:
        raise UsageError(f"{path}: {len(labels)} labels have no page in crawl/, such as {next(iter(labels))}")
    return examples


def _label(line: str, path: Path) -> dict[str, Any]:
    where = f"{path}: in the line that starts {line[:60]!r}"
    try:
        row = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise UsageError(f"{where}: not JSON ({error.msg}); write one label on each line") from error
    if isinstance(row, dict):  # An empty text is no label.
        row = {
            name: value.strip() or None if isinstance(value, str) else value for name, value in row.items()
        }
    if not isinstance(row, dict) or not row.get("url"):
        raise UsageError(f'{where}: a label is an object with a "url"')
    for name in row.keys() - {*_TEXTS, *_LISTS}:
        if meant := get_close_matches(name.lower(), (*_TEXTS, *_LISTS), 1, 0.85):
            raise UsageError(f'{where}: "{name}" is no field. Did you mean "{meant[0]}"?')
    label = {name: row[name] for name in (*_TEXTS, *_LISTS) if row.get(name) is not None}
    for name, value in label.items():
        if name in _TEXTS and not isinstance(value, str):
            raise UsageError(f'{where}: "{name}" must be text')
        if name in _LISTS and not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
            raise UsageError(f'{where}: "{name}" must be a list of texts')
    if label.get("page_type", "other") not in PAGE_TYPES:
        raise UsageError(f'{where}: "page_type" must be one of {", ".join(PAGE_TYPES)}')
    if "date" in label and not re.fullmatch(r"\d{4}-\d\d-\d\d", label["date"][:10]):
        raise UsageError(f'{where}: "date" must be written as 2024-05-31')
    return label | {"date": label["date"][:10]} if "date" in label else label
