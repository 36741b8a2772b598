"""The map phase: one row for each page, with its text nodes and what its markup states."""

import zlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import orjson
import pyarrow as pa

from ibex.attributes.extraction.markup import stated_by
from ibex.attributes.templates.flattening import nodes_of
from ibex.attributes.templates.nodes import PageNodes
from ibex.web import Page

PAGES = pa.schema(
    [
        ("site", pa.string()),
        ("order", pa.int64()),  # A hash of the address, so that any run of pages is a fair sample.
        ("size", pa.int64()),
        ("date", pa.string()),
        ("type", pa.string()),  # Of the main item in the page's markup.
        ("stated", pa.binary()),
        ("url", pa.string()),
        ("outline", pa.binary()),  # The packed nodes. Stored rows have the column under this name.
    ]
)


class StoredPage(NamedTuple):
    """What the reduction reads of a row."""

    url: str
    type: str
    stated: bytes
    nodes: bytes

    def unpack(self) -> PageNodes:
        return PageNodes(self.url, *orjson.loads(self.nodes))


def page_rows(has_model: bool, page: Page, counts: Counter[str]) -> Iterator[tuple[str, tuple]]:
    kind, stated = stated_by(page)
    counts["pages_with_markup"] += bool(stated)
    # When markup supplies the labels, it must stay out of the text that they are looked for in.
    nodes = nodes_of(page, stated if has_model else {}).pack()
    markup = b"" if has_model or not stated else orjson.dumps(stated)
    order = zlib.crc32(page.url.encode(errors="replace"))
    size = len(nodes) + len(markup)
    yield "pages", (page.domain, order, size, page.date or "", kind, markup, page.url, nodes)
