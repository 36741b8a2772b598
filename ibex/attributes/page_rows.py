"""The map phase: one row for each page, with its outline and what its markup states."""

import zlib
from collections import Counter
from collections.abc import Iterator

import orjson
import pyarrow as pa

from ibex.attributes.nodes import outline_of
from ibex.attributes.stated import stated_by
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
        ("outline", pa.binary()),
    ]
)


def outline_rows(has_model: bool, page: Page, counts: Counter[str]) -> Iterator[tuple[str, tuple]]:
    kind, stated = stated_by(page)
    counts["pages_with_markup"] += bool(stated)
    # When markup supplies the labels, it must stay out of the text that they are looked for in.
    outline = outline_of(page, stated if has_model else {}).pack()
    markup = b"" if has_model or not stated else orjson.dumps(stated)
    order = zlib.crc32(page.url.encode(errors="replace"))
    size = len(outline) + len(markup)
    yield "pages", (page.domain, order, size, page.date or "", kind, markup, page.url, outline)
