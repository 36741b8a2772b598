"""Parquet and CSV tables with the columns of Common Crawl's columnar index."""

from __future__ import annotations

import math
import re
from contextlib import closing, suppress
from typing import TYPE_CHECKING, BinaryIO

from ibex.archive.indexes.keys import KeyRanges
from ibex.archive.indexes.rows import Rows, Unselected, row_of
from ibex.archive.log import Unreadable
from ibex.archive.opening import open_by_ranges
from ibex.archive.selection import Selection
from ibex.archive.source import SourceFile
from ibex.userfiles.tables import stream_table
from ibex.userfiles.text import text_lines
from ibex.web import host_of

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

PARQUET_MAGIC = b"PAR1"
# In the order of `Row`'s fields, each with the name that CDXJ gives it.
_COLUMNS = {
    "warc_filename": ("filename",),
    "warc_record_offset": ("offset", "warc_offset"),
    "warc_record_length": ("length", "warc_length"),
    "url": (),
    "fetch_status": ("status",),
    "content_mime_type": ("mime",),
    "content_languages": ("languages",),
}
_REQUIRED = list(_COLUMNS)[:3]
_SORT_KEY = "url_surtkey"
_CELL = rb"""(?:^|[,;|\t\r])["' ]*(?:%b)["'*: ]*(?:[,;|\t\r]|$)"""
OFFSET_HEADER = re.compile(_CELL % rb"(?:warc[ _-]?(?:record[ _-]?)?)?offset", re.I | re.M)
FILE_HEADER = re.compile(_CELL % rb"warc[ _-]?file[ _-]?name", re.I | re.M)
URL_HEADER = re.compile(_CELL % rb"url", re.I | re.M)


def read_csv(file: BinaryIO, uri: str) -> Rows:
    for line, cells in stream_table(text_lines(file, uri, math.inf), uri, _COLUMNS, _REQUIRED):
        yield row_of(f"line {line:,}", *map(cells.get, _COLUMNS))


def read_parquet(address: str, selection: Selection) -> Rows:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with closing(open_by_ranges(address)) as source:
            source.read(0, len(PARQUET_MAGIC))  # A server tells the size with its first answer.
            # Arrow's threads must not hold a Python file: that aborts an interpreter that is ending.
            yield from _parquet_rows(pq.ParquetFile(SourceFile(source), pre_buffer=False), selection)
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None):
            raise
        raise Unreadable(f"it is not a sound Parquet file ({str(error).strip()})") from None


def is_other_parquet(path: str) -> bool:
    """Whether the file is a Parquet table that says nothing of records."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException, OSError), open(path, "rb") as file:
        return {*_REQUIRED, "offset"}.isdisjoint(pq.read_schema(file).names)
    return False


def _parquet_rows(file: pq.ParquetFile, selection: Selection) -> Rows:
    present = file.schema_arrow.names
    names = {
        column: name for column, others in _COLUMNS.items() for name in (*others, column) if name in present
    }
    if missing := [column for column in _REQUIRED if column not in names]:
        raise Unreadable(f"it has no column named {', '.join(missing)}")
    keys, number = KeyRanges(selection.domains), 0
    for group in range(file.num_row_groups):
        about = file.metadata.row_group(group)
        if not _may_hold(about, keys):
            number += about.num_rows
            continue
        for batch in file.iter_batches(row_groups=[group], columns=[*names.values()], use_threads=False):
            places = _wanted_places(batch, selection)
            yield Unselected(len(batch) - len(places))
            for place, cells in zip(places, batch.take(places).to_pylist() if places else (), strict=True):
                fields = (cells.get(names.get(column)) for column in _COLUMNS)
                yield row_of(f"row {number + place + 1:,}", *fields)
            number += len(batch)


def _may_hold(group: pq.RowGroupMetaData, keys: KeyRanges) -> bool:
    for column in map(group.column, range(group.num_columns)):
        if column.path_in_schema == _SORT_KEY and (known := column.statistics) and known.has_min_max:
            return bool(known.null_count) or keys.meet(known.min_raw, known.max_raw)
    return True


def _wanted_places(batch: pa.RecordBatch, selection: Selection) -> list[int]:
    """Each host is judged once, since a crawl's group has a million rows and few of them are wanted."""
    import pyarrow.compute as pc

    if not selection.domains or "url" not in batch.schema.names:
        return list(range(len(batch)))
    urls = pc.fill_null(batch["url"].cast("string"), "")
    origins = pc.extract_regex(urls, "^(?P<origin>[^/]*/?/?[^/]*)").field(0).dictionary_encode()
    is_wanted = [not each or selection.wants_host(host_of(each)) for each in origins.dictionary.to_pylist()]
    return pc.indices_nonzero(pc.take(is_wanted, origins.indices)).to_pylist()
