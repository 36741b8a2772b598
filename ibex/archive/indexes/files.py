"""Tells the kinds of index apart by their content, and opens them."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import BinaryIO, Literal

from isal import igzip

from ibex.archive.addresses import file_name, public_uri
from ibex.archive.formats.compression import GZIP_FAULTS, GZIP_MAGIC
from ibex.archive.formats.detection import HEAD_BYTES
from ibex.archive.indexes import blocks, cdx, tables
from ibex.archive.indexes.rows import Part, Rows
from ibex.archive.log import Unreadable
from ibex.archive.opening import open_source
from ibex.archive.remote.pacing import current_pacing
from ibex.archive.selection import Selection
from ibex.archive.source import READ_BYTES, SourceFile

Kind = Literal["blocks", "cdx", "csv", "parquet"]
_LONGEST_LINE_BYTES = 2**20


def kind_of(head: bytes) -> Kind | None:
    """From the first bytes, once they are decompressed. None if the file is no index."""
    if head.startswith(tables.PARQUET_MAGIC):
        return "parquet"
    # Without its zero bytes and its byte order mark, UTF-16 shows the same words.
    head = head[:HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    if blocks.START.match(head):
        return "blocks"
    if cdx.START.match(head):
        return "cdx"
    # A table of URLs and their archives is one too, or it would be taken for a list of pages to fetch.
    names_pages = tables.FILE_HEADER.search(head) and tables.URL_HEADER.search(head)
    return "csv" if names_pages or tables.OFFSET_HEADER.search(head) else None


def parts_of(address: str, selection: Selection) -> Iterator[Part]:
    """Raises OSError, Unreachable or Unreadable, and so do the parts."""
    name = file_name(address).lower()
    if name.endswith(".parquet"):  # By its name, which spares a request for each of a crawl's 300 files.
        yield partial(tables.read_parquet, address, selection)
    elif name.endswith((".idx", ".idx.gz")):
        yield from _blocks(address, selection)
    else:
        yield partial(_rows, address, selection)


def _blocks(address: str, selection: Selection) -> list[Part]:
    with _opened(address) as (file, kind):
        if kind != "blocks":
            raise Unreadable("it is not the summary of a CDXJ index in blocks, as cluster.idx is")
        parts = list(blocks.wanted_blocks(_lines(file), address, selection.domains))
    current_pacing().expect([address], given_before=True)
    return parts


def _rows(address: str, selection: Selection) -> Rows:
    with _opened(address) as (file, kind):
        if kind == "cdx":
            yield from cdx.read_cdx(_lines(file))
        elif kind == "csv":
            yield from tables.read_csv(file, public_uri(address))
        elif kind is None:
            raise Unreadable("it is neither CDX nor CDXJ, nor a table with a column warc_record_offset")
    if kind == "parquet":
        yield from tables.read_parquet(address, selection)
    elif kind == "blocks":
        for part in _blocks(address, selection):
            yield from part()


def _lines(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.readline, _LONGEST_LINE_BYTES), b"")


@contextmanager
def _opened(address: str) -> Iterator[tuple[BinaryIO, Kind | None]]:
    try:
        with closing(open_source(address, is_listing=True)) as source:
            file: BinaryIO = io.BufferedReader(SourceFile(source), READ_BYTES)
            if source.read(0, len(GZIP_MAGIC)) == GZIP_MAGIC:
                file = igzip.IGzipFile(fileobj=file)  # type: ignore[assignment]
            kind = kind_of(file.read(HEAD_BYTES))
            file.seek(0)
            yield file, kind
    except GZIP_FAULTS:
        raise Unreadable("its gzip data is cut short or corrupt") from None
