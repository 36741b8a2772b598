"""Combines finished runs from the rows that they stored. No archive is read."""

import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from ibex.engine.fingerprint import digest, fingerprint
from ibex.engine.folder import JobFolder
from ibex.engine.job import Job, RunOptions
from ibex.engine.journal import Done, Journal, is_intact
from ibex.engine.result import open_result
from ibex.engine.run import begin_run
from ibex.engine.store import Location, Store, storage_errors
from ibex.engine.summary import RunSummary, describe_work
from ibex.errors import IbexError, UsageError


def merge_runs(
    job: Job, folders: Iterable[Location], out: Location, options: RunOptions | None = None
) -> RunSummary:
    """Build in `out` what one run over all the shards would. `out` can be merged or extended again."""
    started, wanted = time.monotonic(), fingerprint(job)
    best: dict[tuple[str, str], tuple[JobFolder, list[Done]]] = {}
    for location in folders:
        source, entries = _stored_work(job, wanted, location)
        shards: dict[tuple[str, str], list[Done]] = defaultdict(list)
        for entry in entries:
            shards[entry.uri, entry.version].append(entry)
        for shard, pieces in shards.items():
            if shard not in best or _worth(pieces) > _worth(best[shard][1]):
                best[shard] = source, pieces
    if not best:
        raise UsageError("give at least one folder to merge")
    # A download that failed in one run and was made good in another has two versions.
    readable = {uri for (uri, _), (_, pieces) in best.items() if _worth(pieces) > (False, 0)}
    chosen = [v for (uri, _), v in best.items() if uri not in readable or _worth(v[1]) > (False, 0)]
    with begin_run(job, Store.at(out), options or RunOptions(), {uri for uri, _ in best}, started) as run:
        entries = [entry for _, pieces in chosen for entry in pieces]
        with run.tracking(entries, len(chosen)) as tracker:
            present = run.folder.parts.files()
            for source, pieces in chosen:
                for span in (span for entry in pieces for span in entry.all_spans()):
                    if present.get(span.file) != span.file_size:
                        _copy(source.parts / span.file, run.folder.parts / span.file)
                        present[span.file] = span.file_size
                        tracker.tick()
            return run.conclude(tracker, shards_read=len(chosen))


def _stored_work(job: Job, wanted: str, location: Location) -> tuple[JobFolder, list[Done]]:
    result = open_result(location, job.name)
    folder, record = JobFolder(result.store, job.name), result.record
    if record["fingerprint"] != wanted:
        differing = [
            name for name, value in job.settings.items() if not _same(value, result.settings.get(name))
        ]
        cause = f"other settings ({', '.join(differing)})" if differing else "another version of the code"
        raise UsageError(f"{folder.out} was made with {cause}: run `ibex {job.name}` on it again, then merge")
    with storage_errors(folder.out, "read"):
        entries = [entry for name in record["journal"] for entry in Journal(folder).read(name)]
        files = folder.parts.files()
    if describe_work(entries)["shards"] != record["shards"] or not all(is_intact(e, files) for e in entries):
        raise IbexError(
            f"{folder.state} is missing or incomplete, and a merge needs the rows kept there: "
            f"copy the whole folder, or run `ibex {job.name}` on it again"
        )
    return folder, entries


def _same(first: object, second: object) -> bool:
    return digest(first) == digest(second)


def _worth(pieces: list[Done]) -> tuple[bool, int]:
    return all(entry.status != "failed" for entry in pieces), sum(entry.pages for entry in pieces)


def _copy(source: Store, target: Store) -> None:
    target.remove_all()
    if source.is_local and target.is_local:
        target.make_parent()
        with suppress(OSError):  # Part files never change, so a link will do wherever one can be made.
            os.link(source.root, target.root)
            return
    with source.open() as reader, target.open("wb") as writer:
        shutil.copyfileobj(reader, writer, 8 << 20)
