"""The user's labels: `url, attribute, value` rows, or one row a page with a column for each attribute."""

import os
import re
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from ibex.archive import ReadLog, list_shards, read_pages
from ibex.attributes.model import MAX_ATTRIBUTES
from ibex.errors import UsageError
from ibex.userfiles import FilePath, read_table, refuse_rounded
from ibex.web import letters, squeeze

_COLUMNS = {"url": ["page url", "uri", "urls"], "attribute": ["attributes"], "value": ["values"]}
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)


class Label(NamedTuple):
    url: str
    attribute: str
    value: str
    line: int


def read_labels(path: FilePath) -> list[Label]:
    table = read_table(path, _COLUMNS, ["url"])
    long = "attribute" in table.columns
    if long and "value" not in table.columns:
        raise UsageError(f"{path}: found a column named 'attribute', but none named 'value'")
    labels: list[Label] = []
    spellings: dict[str, str] = {}
    address_of = cache(_address_of)
    for row, line in zip(table.rows, table.lines, strict=True):
        url = address_of(row.pop("url"))
        for name, cell in [(row["attribute"], row["value"])] if long else row.items():
            if cell and not (url and name):
                raise UsageError(
                    f"{path}, line {line}: the value {cell[:40]!r} has no {'attribute' if url else 'url'}"
                )
            refuse_rounded(cell, f"{path}, line {line}")
            name = spellings.setdefault(attribute_key(name), squeeze(name))
            labels += [Label(url, name, squeeze(value), line) for value in cell.split("\n") if value.strip()]
    if not labels:
        raise UsageError(
            f"{path}: no labels; give url, attribute and value, or url and a column an attribute"
        )
    if len(spellings) > MAX_ATTRIBUTES:
        raise UsageError(f"{path}: {len(spellings):,} attributes, and the limit is {MAX_ATTRIBUTES}")
    return labels


def _address_of(cell: str) -> str:
    """A saved page may be named by its path, while its folder or its markup gives it another address."""
    shards = list_shards(cell) if os.path.isfile(cell) else []
    pages = (page for shard in shards if shard.saved_pages for page in read_pages(shard, ReadLog()))
    return next((page.url for page in pages), cell)


def attribute_key(name: str) -> str:
    """Equal for "Date posted" and "date_posted"."""
    return letters(name) or name


def address_key(url: str) -> str:
    """Equal for an address in the archive and the same one copied from a browser."""
    host, _, path = _SCHEME.sub("", url.partition("#")[0]).partition("/")
    return f"{host.lower()}/{unquote(path)}".rstrip("/")
