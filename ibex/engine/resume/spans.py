"""Reads back the rows that the journal points to."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ibex.engine.resume.journal import Done, Span
from ibex.engine.store import Store
from ibex.errors import IbexError

PARTITION_BYTES = 32 << 20


def partitions_of(entries: Iterable[Done], part: str) -> list[list[Span]]:
    """The part's rows in groups that fit in memory. Always at least one group."""
    partitions: list[list[Span]] = [[]]
    memory = 0
    for entry in entries:
        for span in entry.spans.get(part, ()):
            if memory and memory + span.memory > PARTITION_BYTES:
                partitions.append([])
                memory = 0
            partitions[-1].append(span)
            memory += span.memory
    return partitions


def read_spans(folder: Store, spans: Sequence[Span], schema: pa.Schema) -> pa.Table:
    """The spans' rows in their order, with the schema's columns."""
    if not spans:
        return schema.empty_table()
    tables, places, rows = [], {}, 0
    for group, first, inside in _row_groups(folder, spans, schema.names):
        wanted = _row_numbers([span.start - first for span in inside], inside)
        tables.append(_with_columns(group if len(wanted) == len(group) else group.take(wanted), schema))
        for span in inside:
            places[span] = rows
            rows += span.stop - span.start
    table, order = pa.concat_tables(tables), _row_numbers([places[span] for span in spans], spans)
    return table.combine_chunks() if (np.diff(order) == 1).all() else table.take(order)


def _with_columns(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """A column that is newer than the rows is null."""
    if rows.num_columns == len(schema):
        return rows
    stored = rows.column_names
    columns = [
        rows[field.name] if field.name in stored else pa.nulls(len(rows), field.type) for field in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def _row_groups(
    folder: Store, spans: Sequence[Span], columns: list[str]
) -> Iterator[tuple[pa.Table, int, list[Span]]]:
    """Each group that is needed, the number of its first row, and the spans in it in the file's order."""
    by_file: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        by_file[span.file].append(span)
    for name, wanted in by_file.items():
        with (folder / name).open() as source, naming_damage(folder / name):
            # Arrow's threads must not hold a Python file: that aborts an interpreter that is ending.
            file = pq.ParquetFile(source, pre_buffer=False, page_checksum_verification=True)
            metadata = file.metadata
            starts = [0, *accumulate(metadata.row_group(n).num_rows for n in range(file.num_row_groups))]
            by_group: dict[int, list[Span]] = defaultdict(list)
            for span in sorted(wanted):
                by_group[bisect_right(starts, span.start) - 1].append(span)
            for number, inside in by_group.items():
                yield file.read_row_group(number, columns, use_threads=False), starts[number], inside


@contextmanager
def naming_damage(file: Store) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        # The disk's and the network's errors have a number or a class of their own, and Arrow's have neither.
        if isinstance(error, OSError) and (error.errno or type(error) is not OSError):
            raise
        raise IbexError(
            f"{file} is damaged ({str(error).strip()}): delete it, and the next run reads its shards again"
        ) from error


def _row_numbers(firsts: list[int], spans: Sequence[Span]) -> np.ndarray:
    """A run of numbers from each first, as long as its span. A slice for each would cost far more."""
    lengths = np.array([span.stop - span.start for span in spans])
    return np.arange(lengths.sum()) + np.repeat(np.array(firsts) - (lengths.cumsum() - lengths), lengths)
