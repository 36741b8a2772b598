"""The frame round every run: hold the folder, guard what is in it, and turn finished work into tables."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from ibex.engine.cluster import Cluster
from ibex.engine.folder import JobFolder, Record, now, read_record
from ibex.engine.job import Job, RunOptions
from ibex.engine.reporting.summary import RunSummary, describe_work
from ibex.engine.reporting.tracker import Tracker
from ibex.engine.resume.fingerprint import digest, fingerprint, tables_fingerprint
from ibex.engine.resume.journal import PROBLEMS, SHARES, Done, Journal, files_of, is_intact
from ibex.engine.resume.overwrite_guard import Inputs, OverwriteGuard
from ibex.engine.resume.plan import MB
from ibex.engine.signals import stopping_on_sigterm, why_stopped
from ibex.engine.store import Store, storage_errors
from ibex.engine.tables import publishing
from ibex.errors import UsageError
from ibex.support.cycle_collector import rare_collections

if TYPE_CHECKING:
    from ibex.engine.cluster import Session
    from ibex.engine.edits.protocols import Edits, Eraser

# Up to this many bytes of rows, threads of the driver are done sooner than local workers.
SMALL_REDUCTION = 128 * MB


@contextmanager
def begin_run(job: Job, out: Store, options: RunOptions, inputs: Inputs, started: float) -> Iterator[Run]:
    folder = JobFolder(out, job.name)
    with stopping_on_sigterm(), rare_collections(), storage_errors(out, "write to"), ExitStack() as held:
        with storage_errors(out, "write to", UsageError):
            folder.refuse_file()
            if not folder.state.exists():  # A refused run leaves nothing in a stranger's folder.
                publishing.refuse_foreign_files(folder, job.table_names, folder.read_record())
            check_lock = held.enter_context(folder.locked())
        run = Run(job, folder, options, check_lock, started)
        run.guard(inputs)
        run.load_edits()
        yield run


class Run:
    def __init__(
        self, job: Job, folder: JobFolder, options: RunOptions, check_lock: Callable[[], None], started: float
    ) -> None:
        self.job, self.folder, self.options = job, folder, options
        self.fingerprint, self._tables_code = fingerprint(job), tables_fingerprint(job)
        self._check_lock, self._started = check_lock, started
        self._record = folder.read_record()
        self.is_resuming = bool(self._record and not self._record["complete"])
        self._earlier = list(Journal(folder).read_all())
        self._overwrite_guard = OverwriteGuard(folder, self._record, self._earlier, job.masks_addresses)
        self._cluster = ExitStack()
        self._session: Session | None = None
        self._edits: Edits | None = None

    @property
    def eraser(self) -> Eraser | None:
        return self._edits.eraser if self._edits else None

    def load_edits(self) -> None:
        self._edits = self.job.edits(self.folder, self._record) if self.job.edits else None

    def guard(self, inputs: Inputs) -> None:
        publishing.refuse_foreign_files(self.folder, self.job.table_names, self._record)
        if not self.options.replace:
            self._overwrite_guard.check_inputs(inputs, self.job, self.options.selection)

    def usable_work(self) -> list[Done]:
        if self.eraser and any(entry.erased != self.eraser.digest for entry in self._earlier):
            from ibex.engine.edits.erasing import erase_work

            erase_work(self.folder, self.eraser)  # What a kill has left undone.
            self._earlier = list(Journal(self.folder).read_all())
        files, earlier, self._earlier = self.folder.parts.files(), self._earlier, []
        # What broken tasks left behind would otherwise pile up, and keep a full disk full.
        self.folder.parts.remove(files.keys() - files_of(earlier))
        return [
            entry
            for entry in earlier
            if entry.fingerprint == self.fingerprint and entry.status != "failed" and is_intact(entry, files)
            if entry.masks_addresses == self.job.masks_addresses
            if self.is_resuming or not entry.is_unconfirmed
        ]

    def connect(self, preload: Sequence[str] = ()) -> Session:
        from ibex.engine.cluster import connect

        if self._session is None:
            self._session = self._cluster.enter_context(
                connect(self.options.cluster, str(self.folder.out), preload)
            )
        return self._session

    @contextmanager
    def tracking(self, entries: list[Done], shard_count: int) -> Iterator[Tracker]:
        self.folder.scratch.remove_all()
        if not (self._record and self._record["complete"]):
            # An earlier result keeps its record until the new one takes its place.
            files = self._record["files"] if self._record else {}
            work = describe_work(entries, masks_addresses=self.job.masks_addresses)
            unfinished = {"complete": False, **self._identity(), "files": files, **work}
            self._record = self.folder.write_record(unfinished)
        tracker = Tracker(self.folder, entries, shard_count, self.options.progress)
        try:
            with self._cluster:
                yield tracker
        except BaseException as error:
            with suppress(Exception):  # First, since on a full disk it makes room for the journal.
                self.folder.scratch.remove_all()
            tracker.abandon(why_stopped(error))
            raise
        tracker.close()
        self.folder.scratch.remove_all()

    def conclude(self, tracker: Tracker, shards_read: int) -> RunSummary:
        entries = tracker.entries
        entries.sort(key=lambda entry: entry.position)
        if not self.options.replace:
            self._overwrite_guard.check_work(entries)
        outcomes = [_outcome(entry) for entry in entries]
        signature = digest([self.fingerprint, self._tables_code, self.options.selection.digest, outcomes])
        record = self._record
        if record and self._is_current(record, signature):
            self._cluster.close()
            if (read_record(self.folder.out / "run.json") or {}).get("job") != self.job.name:
                self.folder.write_record(record)
            # Or what a stopped run left would ask for `replace` each time, or hold what is to be erased.
            if self.options.replace or self.eraser:
                kept = [entry for name in record["journal"] for entry in Journal(self.folder).read(name)]
                publishing.tidy(self.folder, kept, record["journal"])
        else:
            record = self._build(tracker, signature)
        seconds = time.monotonic() - self._started
        return RunSummary.of(str(self.folder.out), record, shards_read, seconds)

    def _is_current(self, record: Record, signature: str) -> bool:
        if not record["complete"] or record["signature"] != signature:
            return False
        if record.get("edits") != (self._edits.digest if self._edits else None):
            return False
        standing = publishing.standing_files(self.folder, self.job.table_names)
        journal = self.folder.journal.files()
        return record["files"].items() <= standing.items() and journal.keys() >= set(record["journal"])

    def _build(self, tracker: Tracker, signature: str) -> Record:
        tracker.begin_tables()
        session = self._session_for_tables(tracker.entries)
        from ibex.engine.tables.reducing import build_tables

        # A name for each attempt: workers of a killed run may still be writing.
        staging = self.folder.scratch / uuid.uuid4().hex
        rows, failures = build_tables(self.job, self.folder, staging, tracker, session)
        self._cluster.close()
        publishing.stage_problems(self.folder, staging, tracker.entries, failures, self.job.masks_addresses)
        journal = Journal(self.folder).write_result(signature, tracker.entries)
        record = {
            "complete": False,
            **self._identity(),
            "finished": now(),
            "seconds": round(time.monotonic() - self._started, 2),
            "signature": signature,
            "journal": journal,
            "rows": rows,
            "files": {},
            **describe_work(tracker.entries, failures, masks_addresses=self.job.masks_addresses),
        }
        if self._edits:
            from ibex.engine.edits.editing import edit_new_tables

            record |= edit_new_tables(self.folder, staging, rows, self._edits)
        self._check_lock()
        if self._edits:
            self._edits.save()
        record = publishing.publish(self.folder, staging, self._record, record)
        publishing.tidy(self.folder, tracker.entries, journal)
        return record

    def _session_for_tables(self, entries: list[Done]) -> Session | None:
        memory = sum(span.memory for entry in entries for span in entry.all_spans())
        prefers_workers = self.job.slow_reduce or not is_local(self.options.cluster)
        if memory > SMALL_REDUCTION or (prefers_workers and self._session):
            return self.connect(["ibex.engine.tables.writing"])
        self._cluster.close()
        return None

    def _identity(self) -> Record:
        job = self.job
        return {
            "settings": dict(job.settings),
            "covers": list(job.covers),
            "selection": self.options.selection.as_record(),
            "row_format": job.row_format,
            "fingerprint": self.fingerprint,
        }


def is_local(cluster: Cluster) -> bool:
    return cluster.scheduler is None and cluster.slurm is None


def _outcome(entry: Done) -> list[object]:
    """What the result takes from an entry. A shard that fails again in the same way changes nothing."""
    files = [spans[0].file for part, spans in sorted(entry.spans.items()) if part not in (PROBLEMS, SHARES)]
    found = entry.status, entry.pages, entry.problem_count, entry.problems, files
    return [*entry.position, entry.chosen, entry.fingerprint, *found]
