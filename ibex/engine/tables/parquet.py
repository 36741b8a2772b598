"""Rows to Arrow, and Arrow to Parquet files that every reader opens."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ibex.engine.store import FORMAT, Location, Store, storage_errors

ROW_GROUP_ROWS = 32_768
ROW_GROUP_BYTES = 16 << 20


def arrow_rows(rows: Sequence[tuple], schema: pa.Schema) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    arrays = [arrow_column(values, field.type) for values, field in zip(columns, schema, strict=True)]
    return pa.Table.from_arrays(arrays, schema=schema)


def arrow_column(values: Any, kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array([well_formed(value) for value in values], kind)


def well_formed(value: Any) -> Any:
    """Replace lone surrogates, which JSON escapes and odd file names bring and UTF-8 cannot hold."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list | tuple):
        return [well_formed(item) for item in value]
    return value


def write_file(file: Store, tables: Iterable[pa.Table], schema: pa.Schema) -> int:
    """Write a file of a final table, and count its rows."""
    with file.open("wb") as sink:
        return _write(sink, tables, schema)


def _write(sink: IO[bytes], tables: Iterable[pa.Table], schema: pa.Schema) -> int:
    """Small row groups keep a look-up short."""
    schema = schema.with_metadata({**(schema.metadata or {}), b"ibex.format": str(FORMAT).encode()})
    # fastparquet fails on lists and on nulls among booleans in pages of version 2, pyarrow's default.
    options = {"compression": "zstd", "data_page_version": "1.0"}
    count = 0
    with pq.ParquetWriter(sink, schema, **options) as writer:
        for table in tables:
            if table.num_rows:
                rows = min(ROW_GROUP_ROWS, 1 + ROW_GROUP_BYTES * table.num_rows // max(table.nbytes, 1))
                writer.write_table(table, row_group_size=rows)
                count += table.num_rows
    return count


def write_table(
    path: Location, batches: Iterable[pa.Table | pa.RecordBatch | Sequence[tuple]], schema: pa.Schema
) -> int:
    """Write a Parquet folder for a feature that has no job, in one step. Returns the number of rows."""
    folder = Store.at(path)
    tables = (
        pa.table(batch) if isinstance(batch, pa.Table | pa.RecordBatch) else arrow_rows(batch, schema)
        for batch in batches
    )
    draft = folder / ".unfinished"  # Readers pass over a name with a leading dot.
    with storage_errors(folder, "write"), (folder / "part-00000.parquet").replacing(draft) as sink:
        return _write(sink, tables, schema)
