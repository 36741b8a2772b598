"""Applies an eraser to the stored rows, and to the journal that points to them."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from ibex.engine.folder import JobFolder, Record
from ibex.engine.mapping.part_writer import part_file_writer
from ibex.engine.masking import erased_fields
from ibex.engine.resume.fingerprint import digest
from ibex.engine.resume.journal import Done, Journal, files_of, is_intact
from ibex.engine.resume.spans import naming_damage
from ibex.engine.store import Store

if TYPE_CHECKING:
    from ibex.engine.edits.protocols import Eraser


class PartEraser:
    """Part files never change, as merges share them. So one with something to erase gets a successor."""

    def __init__(self, eraser: Eraser, folder: JobFolder) -> None:
        self._eraser, self._folder = eraser, folder
        self._successors: dict[str, tuple[str, int] | None] = {}

    def erased(self, entry: Done, source: Store) -> Done:
        """The entry, whose files are in `source`, as it is once they are erased."""
        if entry.erased == self._eraser.digest:
            return entry
        spans = {}
        for part, old in entry.spans.items():
            name = old[0].file  # A piece is read by one task, which writes one file for each part.
            if name not in self._successors:
                self._successors[name] = self._successor(part, name, source)
            new = self._successors[name]
            spans[part] = [span._replace(file=new[0], file_size=new[1]) for span in old] if new else old
        problems = erased_problems(entry.problems, self._eraser)
        return replace(entry, spans=spans, problems=problems, erased=self._eraser.digest)

    def _successor(self, part: str, name: str, source: Store) -> tuple[str, int] | None:
        with _opened(source / name) as file:
            columns = [column for column in file.schema_arrow.names if column in self._eraser.columns]
            groups = row_groups(file, columns) if columns else ()
            if all(self._eraser.erased_part(part, rows) is rows for rows in groups):
                return None
            new_name = f"{part}/{digest([name, self._eraser.digest])}.parquet"
            draft = self._folder.scratch / f"{uuid.uuid4().hex}.tmp"
            with (self._folder.parts / new_name).replacing(draft) as sink:
                with part_file_writer(sink, file.schema_arrow) as writer:
                    for rows in row_groups(file):
                        writer.write_table(self._eraser.erased_part(part, rows), row_group_size=len(rows))
                return new_name, sink.tell()


def erase_work(folder: JobFolder, eraser: Eraser) -> None:
    """Also that of a run which was stopped. A kill leaves each journal file old or new, and whole."""
    journal, parts, files = Journal(folder), PartEraser(eraser, folder), folder.parts.files()
    used: set[str] = set()
    for name in folder.journal.files():
        old = list(journal.read(name))
        # An entry whose rows are lost stays, so that a rerun still knows what it must not drop.
        new = [
            parts.erased(entry, folder.parts)
            if is_intact(entry, files)
            else replace(entry, problems=erased_problems(entry.problems, eraser))
            for entry in old
        ]
        if new != old or not old:
            journal.write(name, new)
        used |= files_of(entry for entry in new if entry.erased == eraser.digest)
    folder.parts.remove(files.keys() - used)


def erased_problems(problems: Iterable[Record], eraser: Eraser) -> list[Record]:
    return [erased_fields(problem, eraser.erased_text) for problem in problems]


def row_groups(file: pq.ParquetFile, columns: list[str] | None = None) -> Iterator[pa.Table]:
    for number in range(file.num_row_groups):
        yield file.read_row_group(number, columns, use_threads=False)


@contextmanager
def _opened(file: Store) -> Iterator[pq.ParquetFile]:
    with file.open() as source, naming_damage(file):
        yield pq.ParquetFile(source, pre_buffer=False, page_checksum_verification=True)
