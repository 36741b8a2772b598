"""The task that runs on a worker: read some pieces, extract rows from their pages, write the rows."""

import time
import traceback
import uuid
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from ibex.archive import Problem, ReadLog, Shard, fetching_ahead, read_pages
from ibex.engine.edits.protocols import Eraser
from ibex.engine.mapping.kept_records import KeptRecords
from ibex.engine.mapping.part_writer import PartWriter
from ibex.engine.masking import erased_fields, masked_fields, masked_table
from ibex.engine.resume.journal import ORIGINALS, PROBLEMS, REVISITS, SHARES, Done
from ibex.engine.resume.plan import Piece
from ibex.engine.store import Store
from ibex.engine.tables.parquet import well_formed
from ibex.errors import IbexError, PageRefused
from ibex.support.cycle_collector import rare_collections
from ibex.web import Page

PROBLEM_SCHEMA = pa.schema(
    {"uri": pa.string(), "offset": pa.int64(), "url": pa.string(), "kind": pa.string(), "cause": pa.string()}
)
SHARE_SCHEMA = pa.schema({"json": pa.binary()})
_KEYS = {"capture_key": pa.uint64(), "payload_key": pa.uint64()}
ORIGINAL_SCHEMA = pa.schema({"offset": pa.int64(), **_KEYS})
REVISIT_SCHEMA = pa.schema({"url": pa.string(), "date": pa.string(), **_KEYS})
_OWN_PARTS = {
    PROBLEMS: PROBLEM_SCHEMA,
    SHARES: SHARE_SCHEMA,
    ORIGINALS: ORIGINAL_SCHEMA,
    REVISITS: REVISIT_SCHEMA,
}
PROBLEMS_IN_ENTRY = 3
LONGEST_CAUSE = 500
# Rows wait as Python objects until there are this many, or the pages behind them are this large.
WAITING_ROWS = 20_000
WAITING_PAGE_BYTES = 32 << 20
WAITING_DRAFTS = 1_000  # By their sizes. More would no longer fit the processor's cache.
AHEAD_PAGES, AHEAD_BYTES = 32, 2 << 20
REPORT_SECONDS = 0.5
SAMPLED_BYTES = 256

Place = tuple[str, int, str]  # A page's shard, offset and URL.
Report = Callable[[int, int], None]  # Bytes and pages that the task has read so far.


@dataclass
class Share:
    """What one saved page added to its batch's entry."""

    content: int  # 0 if the file gave no page.
    counters: dict[str, int]
    rows: dict[str, int]  # By part.


@dataclass(frozen=True)
class Mapper:
    """The part of a job that workers need."""

    extract: Callable[[Page, Counter[str]], Iterable[Any]]
    parts: Mapping[str, pa.Schema]
    kinds: Collection[str]
    fingerprint: str
    folder: Store
    masks_addresses: int
    finish: Callable[[Sequence[Any]], Iterable[tuple[str, tuple]]] | None
    kept: KeptRecords | None = None
    eraser: Eraser | None = None

    def cleaned(self, part: str, rows: pa.Table) -> pa.Table:
        rows = masked_table(rows, self.masks_addresses) if self.masks_addresses else rows
        return self.eraser.erased_part(part, rows) if self.eraser else rows

    def run(self, pieces: list[Piece], report: Report) -> list[Done]:
        # Once glibc has freed a block of this size, it keeps twice as much for reuse: see mallopt(3).
        # Otherwise it gives the memory of the pages read ahead back to the system, and faults it in again.
        bytes(2 * AHEAD_BYTES)
        with ExitStack() as closing, rare_collections():
            task = _Task(self, report, closing)
            with fetching_ahead([piece.shard for piece in pieces], pieces[0].connections) as shards:
                entries = [
                    task.read(piece._replace(shard=shard))
                    for piece, shard in zip(pieces, shards, strict=True)
                ]
            return task.finish(entries)

    def give_up(self, piece: Piece, cause: str) -> list[Done]:
        with ExitStack() as closing:
            task = _Task(self, lambda *_: None, closing)
            log = ReadLog(status="failed")
            log.problems.append(Problem(piece.shard.uri, piece.shard.start, None, "crashed", cause))
            return task.finish([task.end_piece(piece.entry(self.fingerprint), log)])


class _Task:
    def __init__(self, mapper: Mapper, report: Report, closing: ExitStack) -> None:
        self._mapper, self._report = mapper, report
        # A name for each attempt: a worker that was given up for dead may still be writing.
        attempt = uuid.uuid4().hex[:16]
        self._writers = {
            part: PartWriter(
                mapper.folder, f"{part}/{attempt}.parquet", schema, closing, partial(mapper.cleaned, part)
            )
            for part, schema in {**mapper.parts, **_OWN_PARTS}.items()
        }
        self._bytes = self._pages = self._waiting_rows = self._waiting_bytes = 0
        self._drafts: list[tuple[Place, Any]] = []
        self._drafts_size = 0
        self._report_at = time.monotonic() + REPORT_SECONDS

    def read(self, piece: Piece) -> Done:
        entry, kept = piece.entry(self._mapper.fingerprint), self._mapper.kept
        log = ReadLog(originals=[], revisits=[], fetched=[] if kept else None)
        for saved in piece.shard.saved_pages:
            self._read_saved_page(replace(piece.shard, saved_pages=(saved,)), entry, log)
        if not piece.shard.saved_pages:
            self._read_pages(piece.shard, entry, log)
        if kept and log.fetched and log.status != "failed":
            kept.write(entry, log.fetched)
        return self.end_piece(entry, log)

    def _read_saved_page(self, single: Shard, entry: Done, log: ReadLog) -> None:
        content, batch_counters, log.counters = entry.content, log.counters, Counter()
        before = {part: writer.row_count for part, writer in self._writers.items()}
        self._read_pages(single, entry, log)
        self._note_problems(entry, log)
        rows = {part: writer.row_count - before[part] for part, writer in self._writers.items()}
        share = Share(entry.content - content, log.counters, rows | {SHARES: 1})
        self._writers[SHARES].rows.append((orjson.dumps(share),))
        self._waiting_rows += 1
        batch_counters.update(log.counters)
        log.counters = batch_counters

    def _read_pages(self, shard: Shard, entry: Done, log: ReadLog) -> None:
        for page in _read_ahead(shard, log):
            if page.kind in self._mapper.kinds:
                _count(page, entry)
                self._extract(page, log)
            else:
                log.counters[f"skipped_{page.kind}"] += 1
            if log.problems:
                self._note_problems(entry, log)
            if self._waiting_rows >= WAITING_ROWS or self._waiting_bytes >= WAITING_PAGE_BYTES:
                self._finish_drafts(log)  # No page's rows are split between row groups.
                self._pack()
            if time.monotonic() >= self._report_at:
                self._report(self._bytes + log.bytes_read, self._pages + entry.pages)
                self._report_at = time.monotonic() + REPORT_SECONDS
        self._finish_drafts(log)

    def _extract(self, page: Page, log: ReadLog) -> None:
        place = page.shard, page.offset, page.url
        try:
            made = list(self._mapper.extract(page, log.counters))
        except Exception as error:
            _blame(place, error, log)
            return
        self._waiting_bytes += len(page.body) if made else 0
        if self._mapper.finish is None:
            self._add_rows(made)
            return
        for draft in made:
            self._drafts.append((place, draft))
            self._drafts_size += draft.size
            if self._drafts_size >= WAITING_DRAFTS:
                self._finish_drafts(log)

    def _finish_drafts(self, log: ReadLog) -> None:
        finish, drafts = self._mapper.finish, self._drafts
        self._drafts, self._drafts_size = [], 0
        if finish is None or not drafts:
            return
        try:
            self._add_rows(list(finish([draft for _, draft in drafts])))
        except Exception:
            # One by one, so that a fault costs only its page.
            for place, draft in drafts:
                try:
                    self._add_rows(list(finish([draft])))
                except Exception as error:
                    _blame(place, error, log)

    def _add_rows(self, rows: list[tuple[str, tuple]]) -> None:
        for part, row in rows:
            self._writers[part].rows.append(row)
        self._waiting_rows += len(rows)

    def _note_problems(self, entry: Done, log: ReadLog) -> None:
        for problem in log.problems:
            if self._mapper.masks_addresses:
                problem = Problem(**masked_fields(vars(problem), self._mapper.masks_addresses))
            if self._mapper.eraser:
                problem = Problem(**erased_fields(vars(problem), self._mapper.eraser.erased_text))
            cause = problem.cause[:LONGEST_CAUSE]
            row = tuple(well_formed([problem.uri, problem.offset, problem.url, problem.kind, cause]))
            self._writers[PROBLEMS].rows.append(row)
            if len(entry.problems) < PROBLEMS_IN_ENTRY:
                entry.problems.append(dict(zip(PROBLEM_SCHEMA.names, row, strict=True)))
        entry.problem_count += len(log.problems)
        self._waiting_rows += len(log.problems)
        log.problems.clear()

    def _pack(self) -> None:
        for writer in self._writers.values():
            writer.pack()
        self._waiting_rows = self._waiting_bytes = 0

    def end_piece(self, entry: Done, log: ReadLog) -> Done:
        self._note_problems(entry, log)
        for part, rows in ((ORIGINALS, log.originals or []), (REVISITS, log.revisits or [])):
            self._writers[part].rows += rows
            self._waiting_rows += len(rows)
        if self._waiting_rows >= WAITING_ROWS:
            self._pack()
        entry.status, entry.bytes_read, entry.counters = log.status, log.bytes_read, dict(log.counters)
        entry.is_unconfirmed, entry.masks_addresses = log.is_unconfirmed, self._mapper.masks_addresses
        entry.erased = self._mapper.eraser.digest if self._mapper.eraser else ""
        self._bytes += entry.bytes_read
        self._pages += entry.pages
        for writer in self._writers.values():
            writer.end_piece()
        return entry

    def finish(self, entries: list[Done]) -> list[Done]:
        for part, writer in self._writers.items():
            writer.finish(part, entries)
        return entries


def _blame(place: Place, error: Exception, log: ReadLog) -> None:
    if isinstance(error, IbexError):
        raise error  # Says that the job cannot go on, such as with a model that does not load.
    kind = "refused" if isinstance(error, PageRefused) else "raised"
    log.counters[f"pages_{kind}"] += 1
    log.problems.append(Problem(*place, kind, cause_of(error)))


def _read_ahead(shard: Shard, log: ReadLog) -> Iterator[Page]:
    """Reading and extracting are both faster in longer turns, with their code in the processor's caches."""
    waiting: deque[Page | Problem] = deque()  # Problems keep their place among the pages.

    def drain() -> Iterator[Page]:
        while waiting:  # No page is held once it is done with, since its tree is large.
            if isinstance(item := waiting.popleft(), Problem):
                log.problems.append(item)
            else:
                yield item

    size = 0
    for page in read_pages(shard, log):
        waiting += *log.problems, page
        log.problems.clear()
        size += len(page.body)
        if len(waiting) >= AHEAD_PAGES or size >= AHEAD_BYTES:
            yield from drain()
            size = 0
    waiting += log.problems
    log.problems.clear()
    yield from drain()


def _count(page: Page, entry: Done) -> None:
    # A capture is known by its address and time, so a sample of a long body will do.
    body = page.body[:: 1 + len(page.body) // SAMPLED_BYTES] if page.date else page.body
    mark = xxh3_64_intdigest(f"{page.url} {page.date} {len(page.body)} ".encode(errors="replace") + body)
    entry.pages += 1
    entry.content += mark
    if page.date and not entry.first_capture:
        entry.first_capture = mark


def cause_of(error: Exception) -> str:
    if isinstance(error, PageRefused):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}: {error}"
