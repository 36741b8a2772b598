"""Streams the rows of one task into one file for each part, in bounded memory."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ibex.engine.resume.journal import Done, Span
from ibex.engine.store import Store
from ibex.engine.tables.parquet import arrow_rows

GROUP_BYTES = 8 << 20


def part_file_writer(sink: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        sink, schema, compression="zstd", write_statistics=False, write_page_checksum=True
    )


class PartWriter:
    """Call its methods only between pages, so that no page is split between row groups."""

    def __init__(
        self,
        folder: Store,
        name: str,
        schema: pa.Schema,
        closing: ExitStack,
        clean: Callable[[pa.Table], pa.Table],
    ) -> None:
        self.rows: list[tuple] = []
        self._folder, self._name, self._schema, self._closing = folder, name, schema, closing
        self._clean = clean
        self._tables: list[pa.Table] = []
        self._sink: IO[bytes]
        self._writer: pq.ParquetWriter | None = None
        self._packed = 0
        self._groups: list[tuple[int, int, int]] = []  # First row, end row, bytes.
        self._piece_ends: list[int] = []

    @property
    def row_count(self) -> int:
        return self._packed + len(self.rows)

    def end_piece(self) -> None:
        self._piece_ends.append(self.row_count)

    def pack(self) -> None:
        """Turn the waiting rows into Arrow, which is several times smaller."""
        if self.rows:
            self._tables.append(self._clean(arrow_rows(self.rows, self._schema)))
            self._packed += len(self.rows)
            self.rows.clear()
        if sum(table.nbytes for table in self._tables) >= GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        if self._writer is None:
            self._sink = self._closing.enter_context((self._folder / self._name).open("wb"))
            self._writer = self._closing.enter_context(part_file_writer(self._sink, self._schema))
        group = pa.concat_tables(self._tables)
        self._writer.write_table(group, row_group_size=group.num_rows)
        self._groups.append((self._packed - group.num_rows, self._packed, group.nbytes))
        self._tables.clear()

    def finish(self, part: str, entries: list[Done]) -> None:
        """Write the rest, and tell each piece's entry where its rows are."""
        self.pack()
        if self._tables:
            self._write_group()
        if self._writer is None:
            return
        self._writer.close()
        size = self._sink.tell()
        spans: dict[int, list[Span]] = defaultdict(list)
        piece = 0
        for first, end, memory in self._groups:
            start = first
            while start < end:
                while self._piece_ends[piece] <= start:
                    piece += 1
                stop = min(end, self._piece_ends[piece])
                spans[piece].append(
                    Span(self._name, size, start, stop, memory * (stop - start) // (end - first))
                )
                start = stop
        for piece, found in spans.items():
            entries[piece].spans[part] = found
