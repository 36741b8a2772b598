"""Reads back the rows that the journal points to."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq

from ibex.engine.journal import Done, Span
from ibex.engine.store import Store

PARTITION_BYTES = 64 << 20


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
    by_file: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        by_file[span.file].append(span)
    found: dict[Span, pa.Table] = {}
    for name, wanted in by_file.items():
        with (folder / name).open() as source:
            file = pq.ParquetFile(source)
            sizes = (file.metadata.row_group(number).num_rows for number in range(file.num_row_groups))
            starts = [0, *accumulate(sizes)]
            by_group: dict[int, list[Span]] = defaultdict(list)
            for span in wanted:
                by_group[bisect_right(starts, span.start) - 1].append(span)
            for number, inside in by_group.items():
                group = file.read_row_group(number, columns=schema.names, use_threads=False)
                slices = [group.slice(span.start - starts[number], span.stop - span.start) for span in inside]
                if 2 * sum(map(len, slices)) < len(group):
                    # A slice would keep the whole group in memory.
                    slices = [pa.Table.from_batches([pa.concat_batches(s.to_batches())]) for s in slices]
                found.update(zip(inside, slices, strict=True))
    return pa.concat_tables(found[span] for span in spans).combine_chunks() if spans else schema.empty_table()
