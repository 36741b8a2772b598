"""Writes a job's final tables: sorted, in files of a sensible size, in bounded memory under any skew.

A table of one partition is sorted and written by one task. A larger one is saved and sampled, cut at the
samples' quantiles, and shuffled so that each task gets one range. The whole row is the sort key, so even
an ID with more rows than fit in memory is spread over many files. A table that asks for no order keeps that
of its frame, and needs no shuffle.
"""

import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ibex.engine.job import Table
from ibex.engine.store import Store
from ibex.engine.tables.frames import Compute, collect, from_items, read_arrow, write_arrow
from ibex.engine.tables.parquet import arrow_column, write_file
from ibex.engine.tables.shuffle import PARCELS, Route, unwrapped

FILE_BYTES = 64 << 20  # In memory. Parquet makes it several times smaller.
SAMPLES_PER_FILE = 64
SAMPLED_LENGTH = 1024  # Of a text. Its start is bound enough, and a long row is drawn many times.
# A random last key, which spreads even rows that are the same in every column.
DRAW = "_draw"


@dataclass(frozen=True)
class Layout:
    """A table without its frame, for the workers."""

    folder: Store
    schema: pa.Schema
    keys: list[str]  # None at all keep the frame's order.
    partition_by: str | None
    file_bytes: int

    @classmethod
    def of(cls, table: Table, folder: Store) -> "Layout":
        schema, first = table.schema, [table.partition_by] if table.partition_by else []
        if table.partition_by and table.partition_by not in schema.names:
            schema = schema.append(pa.field(table.partition_by, pa.string()))
        plain = [field.name for field in schema if not pa.types.is_nested(field.type)]
        keys = list(dict.fromkeys([*first, *table.sort_by, *plain])) if first or table.sort_by else []
        return cls(folder, schema, keys, table.partition_by, FILE_BYTES)

    def arrow(self, partition: pd.DataFrame) -> pa.Table:
        if partition.empty:
            return self.schema.empty_table()
        columns = [arrow_column(partition[field.name], field.type) for field in self.schema]
        return pa.Table.from_arrays(columns, schema=self.schema)

    def write(self, rows: pa.Table, number: int) -> Counter[str]:
        """Sort the rows and write them as file `number`. Returns the count for each partition value."""
        if self.keys:
            rows = rows.take(sort_order(rows, self.keys))
        if self.partition_by is None:
            counts = Counter({"": len(rows)})
        else:
            runs = pc.value_counts(rows[self.partition_by]).to_pylist()
            counts = Counter({run["values"]: run["counts"] for run in runs})
        start = 0
        for value, count in (+counts).items():
            self.write_value(rows.slice(start, count), value, number)
            start += count
        return counts

    def write_value(self, rows: pa.Table, value: str, number: int) -> None:
        folder = self.folder
        if self.partition_by:
            folder /= f"{self.partition_by}={quote(value, safe='')}"
            rows = rows.drop_columns(self.partition_by)
        write_file(folder / f"part-{number:06}.parquet", [rows], rows.schema)


class Saved(NamedTuple):
    file: Store
    memory: int
    sample: pa.Table | None


def write_tables(
    tables: Mapping[str, Table], staging: Store, scratch: Store, compute: Compute
) -> dict[str, dict[str, int]]:
    """Returns the number of rows by table and partition value."""
    layouts = {name: Layout.of(table, staging / name) for name, table in tables.items()}
    large = [name for name, table in tables.items() if table.frame.npartitions > 1]
    steps = {
        name: partial(_save, layout, scratch) if name in large else partial(_write_whole, layout)
        for name, layout in layouts.items()
    }
    results = dict(zip(tables, compute([collect(tables[n].frame, steps[n]) for n in tables]), strict=True))
    for name in large:
        (results[name],) = compute([_files(layouts[name], results[name])])
    rows = {}
    for name, layout in layouts.items():
        counts: Counter[str] = sum(results[name], Counter())
        expected = tables[name].partition_values if layout.partition_by else [""]
        for value in expected or ([] if counts else ["none"]):
            if not counts[value]:
                layout.write_value(layout.schema.empty_table(), value, 0)
        rows[name] = {value: counts[value] for value in [*expected, *sorted(counts)]}
    return rows


def sort_order(rows: pa.Table, keys: Sequence[str]) -> np.ndarray:
    """Text is ordered by its UTF-8 bytes, and nulls come last."""
    return pc.sort_indices(rows, [(key, "ascending") for key in keys]).to_numpy()


def _write_whole(layout: Layout, partition: pd.DataFrame) -> Counter[str]:
    return layout.write(layout.arrow(partition), 0)


def _save(layout: Layout, scratch: Store, partition: pd.DataFrame) -> Saved:
    rows, file = layout.arrow(partition), scratch / f"{uuid.uuid4().hex}.arrow"
    write_arrow(file, rows)
    return Saved(file, rows.nbytes, _sample(layout, rows) if layout.keys else None)


def _sample(layout: Layout, rows: pa.Table) -> pa.Table:
    # Rows are drawn by their weight, so that files come out equal in bytes.
    weights = np.full(len(rows), 8.0 * rows.num_columns)
    for column in rows.itercolumns():
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            weights += pc.binary_length(column).fill_null(0).to_numpy()
    random = np.random.default_rng(len(rows))
    count = int(rows.nbytes * SAMPLES_PER_FILE / layout.file_bytes + random.random()) if len(rows) else 0
    chosen = random.choice(len(rows), count, p=weights / weights.sum()) if count else np.array([], int)
    distinct, repeats = np.unique(chosen, return_inverse=True)
    keys = rows.select(layout.keys).take(distinct)
    keys = pa.Table.from_arrays(list(map(_shortened, keys.columns)), schema=keys.schema)
    return keys.take(repeats).append_column(DRAW, pa.array(random.random(count)))


def _shortened(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type in (pa.string(), pa.large_string()):
        return pc.utf8_slice_codeunits(column, 0, SAMPLED_LENGTH)
    if column.type in (pa.binary(), pa.large_binary()):
        return pc.binary_slice(column, 0, SAMPLED_LENGTH)
    return column


def _files(layout: Layout, saved: list[Saved]) -> dd.DataFrame:
    if layout.keys:
        return _sorted_files(layout, saved)
    groups: list[list[Store]] = [[]]
    memory = 0
    for part in saved:
        if memory and memory + part.memory > layout.file_bytes:
            groups.append([])
            memory = 0
        groups[-1].append(part.file)
        memory += part.memory
    return _gathered_files(layout, groups)


def _gathered_files(layout: Layout, groups: list[list[Store]]) -> dd.DataFrame:
    """One file for each group of saved partitions."""
    meta = pd.DataFrame({"number": pd.Series(dtype="int64"), "files": pd.Series(dtype=object)})
    return collect(from_items(_as_frame, list(enumerate(groups)), meta), partial(_write_gathered, layout))


def _sorted_files(layout: Layout, saved: list[Saved]) -> dd.DataFrame:
    files = [part.file for part in saved]
    sample = pa.concat_tables(part.sample for part in saved)
    count = min(-(-sum(part.memory for part in saved) // layout.file_bytes), len(sample))
    if count <= 1:
        return _gathered_files(layout, [files])
    order = sort_order(sample, [*layout.keys, DRAW])
    bounds = sample.take(order[np.arange(1, count) * len(sample) // count])
    # Kept in a file, since every task needs them.
    bounds_file = Store(files[0].fs, files[0].root + ".bounds")
    write_arrow(bounds_file, bounds)
    route = Route.to(count)
    parcels = from_items(partial(_cut, layout, bounds_file, route), list(enumerate(files)), PARCELS)
    return collect(route.deliver(parcels), partial(_write_range, layout))


def _as_frame(group: tuple[int, list[Store]]) -> pd.DataFrame:
    return pd.DataFrame({"number": group[0], "files": pd.Series(group[1], dtype=object)})


def _write_gathered(layout: Layout, group: pd.DataFrame) -> Counter[str]:
    return layout.write(pa.concat_tables(map(read_arrow, group["files"])), int(group["number"].iloc[0]))


def _cut(layout: Layout, bounds_file: Store, route: Route, item: tuple[int, Store]) -> pd.DataFrame:
    """Send each row of a saved partition to its range."""
    number, file = item
    rows, bounds = read_arrow(file), read_arrow(bounds_file)
    draws = pa.array(np.random.default_rng(number).random(len(rows)))
    keys = pa.concat_tables([rows.select(layout.keys).append_column(DRAW, draws), bounds])
    order = sort_order(keys, keys.column_names)
    bounds_before = np.empty(len(order), np.int64)
    bounds_before[order] = np.cumsum(order >= len(rows))
    return route.pack(rows.combine_chunks(), bounds_before[: len(rows)], number)


def _write_range(layout: Layout, parcels: pd.DataFrame) -> Counter[str]:
    if parcels.empty:
        return Counter()
    return layout.write(pa.concat_tables(unwrapped(parcels)), int(parcels.index[0]))
