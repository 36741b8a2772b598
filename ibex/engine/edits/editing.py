"""Applies edits to a finished result in place. Only the files that change are written again."""

from __future__ import annotations

import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING
from urllib.parse import unquote

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from ibex.engine.edits.erasing import erase_work, erased_problems, row_groups
from ibex.engine.folder import JobFolder, Record
from ibex.engine.masking import erased_fields
from ibex.engine.result import open_result
from ibex.engine.signals import stopping_on_sigterm, uninterrupted
from ibex.engine.store import Location, Store, storage_errors
from ibex.engine.tables.parquet import write_file
from ibex.engine.tables.publishing import standing_files
from ibex.errors import IbexError

if TYPE_CHECKING:
    from ibex.engine.edits.protocols import Edits, Eraser

_ALL_TEXTS = "", "\U0010ffff"


@contextmanager
def editing(location: Location, job_name: str) -> Iterator[Editor]:
    """Hold the folder, as a run does."""
    folder = JobFolder(Store.at(location), job_name)
    with stopping_on_sigterm(), storage_errors(folder.out, "write to"):
        if not (folder.read_record() or {}).get("is_being_edited"):
            # Before the lock, which would leave files in a stranger's folder.
            open_result(location, job_name)
        with folder.locked() as check_lock:
            try:
                yield Editor(folder, check_lock)
            finally:
                folder.scratch.remove_all()


class Editor:
    def __init__(self, folder: JobFolder, check_lock: Callable[[], None]) -> None:
        self.folder, self._check_lock = folder, check_lock
        record = folder.read_record() or {}
        # Killed while files were swapped: each is whole, but some are old and some new.
        self._was_cut_short = bool(record.pop("is_being_edited", False))
        self.record = record if self._was_cut_short else open_result(str(folder.out), folder.job_name).record

    def apply(self, edits: Edits) -> None:
        """The edits are saved first, so that whatever runs next in the folder finishes what a kill left."""
        folder, record = self.folder, dict(self.record)
        edits.save()
        eraser = edits.eraser if edits.eraser and edits.eraser.digest != record.get("erased") else None
        staging = folder.scratch / uuid.uuid4().hex
        if eraser:
            erase_work(folder, eraser)
            _erase_problems(folder, staging, eraser)
            record["problems"] = erased_problems(record["problems"], eraser)
        rows = _edit_tables(folder.out, record, staging, edits, eraser)
        staged = staging.files()
        if self._was_cut_short:
            standing = standing_files(folder, record["rows"])
            record["files"] = {path: standing.get(path, size) for path, size in record["files"].items()}
        self._check_lock()
        with uninterrupted():
            if staged:
                folder.write_record({**record, "complete": False, "is_being_edited": True})
            for path in staged:
                (staging / path).move_to(folder.out / path)
            record |= {"complete": True, "files": record["files"] | staged, "rows": rows, **_marks_of(edits)}
            # The run keeps its time, by which a merge tells the later of two readings.
            self.record, self._was_cut_short = folder.write_record(record, record["process"]), False


def edit_new_tables(folder: JobFolder, staging: Store, rows: Record, edits: Edits) -> Record:
    """Those of a run, which were built from erased rows. Returns what the run's record gains."""
    changed = folder.scratch / uuid.uuid4().hex
    _edit_tables(staging, {"job": folder.job_name, "rows": rows, "files": staging.files()}, changed, edits)
    for path in changed.files():
        (changed / path).move_to(staging / path)
    return _marks_of(edits)


def _marks_of(edits: Edits) -> Record:
    """For the record of a result that shows the edits."""
    return {"edits": edits.digest, "erased": edits.eraser.digest if edits.eraser else ""}


def _edit_tables(
    source: Store, record: Record, target: Store, edits: Edits, eraser: Eraser | None = None
) -> dict[str, dict[str, int]]:
    """Write the files that change to `target`. Returns the number of rows by table and partition value."""
    counts: dict[str, Counter[str]] = {table: Counter() for table in record["rows"]}
    for path in sorted(record["files"]):
        table, *folders, _ = path.split("/")
        if table in counts:
            partition = unquote("".join(folders).partition("=")[2])
            if not (eraser or edits.touches(table, partition, *_ALL_TEXTS)):
                counts[table][partition] = record["rows"][table][partition]
                continue
            edit = _FileEdit(table, partition, edits, eraser)
            try:
                with (source / path).open() as stream:
                    counts[table][partition] += edit.write(stream, target / path)
            except (FileNotFoundError, pa.ArrowInvalid) as error:
                raise IbexError(
                    f"{source / path} is missing or damaged: run `ibex {record['job']}` again"
                ) from error
    return {table: {value: counts[table][value] for value in rows} for table, rows in record["rows"].items()}


class _FileEdit:
    def __init__(self, table: str, partition: str, edits: Edits, eraser: Eraser | None) -> None:
        self._place, self._edits, self._eraser = (table, partition), edits, eraser

    def write(self, stream: IO[bytes], target: Store) -> int:
        """Write the file again if it changes. Returns its number of rows."""
        file = pq.ParquetFile(stream, pre_buffer=False)
        if not (self._is_edited(file) or self._is_erased(file)):
            return file.metadata.num_rows
        return write_file(target, map(self._changed, row_groups(file)), file.schema_arrow)

    def _is_edited(self, file: pq.ParquetFile) -> bool:
        for number in range(file.num_row_groups):
            bounds = file.metadata.row_group(number).column(0).statistics
            # Arrow keeps no bounds of very long texts.
            first, last = (bounds.min, bounds.max) if bounds and bounds.has_min_max else _ALL_TEXTS
            if self._edits.touches(*self._place, first, last):
                rows = file.read_row_group(number, use_threads=False)
                if self._edits.edited(*self._place, rows) is not rows:
                    return True
        return False

    def _is_erased(self, file: pq.ParquetFile) -> bool:
        if not (eraser := self._eraser):
            return False
        columns = [column for column in file.schema_arrow.names if column in eraser.columns]
        return any(eraser.erased_table(*self._place, rows) is not rows for rows in row_groups(file, columns))

    def _changed(self, rows: pa.Table) -> pa.Table:
        rows = self._eraser.erased_table(*self._place, rows) if self._eraser else rows
        return self._edits.edited(*self._place, rows)


def _erase_problems(folder: JobFolder, staging: Store, eraser: Eraser) -> None:
    if (listed := folder.out / folder.problems).exists():
        with listed.open() as old, (staging / folder.problems).open("wb") as new:
            for line in old:
                try:
                    problem = orjson.loads(line)
                except ValueError as error:
                    raise IbexError(f"{listed} is damaged: delete it, and run the same command") from error
                new.write(orjson.dumps(erased_fields(problem, eraser.erased_text)) + b"\n")
    try:
        progress = folder.progress.read_json()  # Of a run that was stopped.
    except ValueError:
        folder.progress.remove_all()  # Cut short by a power failure.
        return
    if progress:
        progress["problems"] = erased_problems(progress["problems"], eraser)
        progress["stopped"] = progress["stopped"] and eraser.erased_text(progress["stopped"])
        folder.progress.write_json(progress, folder.scratch)
