"""A finished harvest, read one row group at a time. Its tables are sorted by ID, so few are needed."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ibex.engine import open_result
from ibex.engine.folder import JobFolder
from ibex.entities.corrections.ledger import Correction, Ledger
from ibex.errors import IbexError
from ibex.ids import ALL, load_types, readings
from ibex.userfiles import FilePath

Key = tuple[str, str]  # A type and a canonical ID.
Row = dict[str, Any]


class StoredHarvest:
    def __init__(self, directory: FilePath) -> None:
        self._result = open_result(directory, "harvest")
        self.place = str(self._result.store)
        self.types: list[str] = self._result.settings["types"]
        # Only what is installed here. A harvest may be a stranger's, so no file that it names is ever run.
        self.installed = load_types(ALL)

    @cached_property
    def corrections(self) -> Mapping[Key, Correction]:
        return Ledger.of(JobFolder(self._result.store, "harvest")).names

    def readings(self, text: str) -> list[Key]:
        """What a text can be read as, the longest first: a DOI may hold an ISBN."""
        return sorted(readings(text, self.installed, self.types), key=lambda key: -len(key[1]))

    def rows(self, table: str, keys: Iterable[Key]) -> dict[Key, list[Row]]:
        """The rows of each of the identifiers that has any."""
        wanted: dict[str, set[str]] = defaultdict(set)
        for kind, identifier in keys:
            wanted[kind].add(identifier)
        found: dict[Key, list[Row]] = {}
        for kind in self.types:
            if wanted[kind]:
                for row in self._rows_of_type(table, kind, sorted(wanted[kind])):
                    found.setdefault((kind, row["id"]), []).append(row)
        return found

    def count_nameless(self) -> int:
        count = 0
        for path in self._result.files("entities"):
            with self._opened(path) as file:
                column = file.schema_arrow.get_field_index("name")
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                count += sum(group.column(column).statistics.null_count for group in groups)
        return count

    def random_entities(self, kind: str, size: int, chance: random.Random) -> list[Row]:
        count = self._result.record["rows"]["entities"][kind]
        positions = sorted(chance.sample(range(count), min(size, count)))
        rows, start = [], 0
        for path in self._files("entities", kind):
            with self._opened(path) as file:
                for group in range(file.num_row_groups):
                    stop = start + file.metadata.row_group(group).num_rows
                    if inside := positions[bisect_left(positions, start) : bisect_left(positions, stop)]:
                        rows += (
                            file.read_row_group(group, use_threads=False)
                            .take([each - start for each in inside])
                            .to_pylist()
                        )
                    start = stop
        chance.shuffle(rows)
        return rows

    def _rows_of_type(self, table: str, kind: str, ids: list[str]) -> Iterator[Row]:
        for path in self._files(table, kind):
            with self._opened(path) as file:
                column = file.schema_arrow.get_field_index("id")
                for group in range(file.num_row_groups):
                    if near := _within(ids, file.metadata.row_group(group).column(column).statistics):
                        rows = file.read_row_group(group, use_threads=False)
                        yield from rows.filter(pc.is_in(rows["id"], pa.array(near))).to_pylist()

    def _files(self, table: str, kind: str) -> list[str]:
        folder = f"{self._result.path(table)}/type={kind}/"
        return [path for path in self._result.files(table) if path.startswith(folder)]

    @contextmanager
    def _opened(self, path: str) -> Iterator[pq.ParquetFile]:
        try:
            with self._result.filesystem.open(path) as stream:
                # An Arrow thread that still holds a Python file when Python exits aborts the process.
                yield pq.ParquetFile(stream, pre_buffer=False)
        except (OSError, pa.ArrowException) as error:
            raise IbexError(f"cannot read {path}: {error}") from error


def _within(ids: list[str], bounds: pq.Statistics | None) -> list[str]:
    if bounds is None or not bounds.has_min_max:
        return ids
    return ids[bisect_left(ids, bounds.min) : bisect_left(ids, bounds.max + "\0")]
