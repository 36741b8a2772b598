"""Combines finished runs from the rows that they stored. No archive is read."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from ibex.engine.edits.erasing import PartEraser
from ibex.engine.folder import JobFolder, Record
from ibex.engine.job import Job, RunOptions
from ibex.engine.lifecycle import begin_run
from ibex.engine.masking import ADDRESSES, ORCIDS, masked_fields
from ibex.engine.merge.overlap import distinct_shards
from ibex.engine.merge.saved_pages import without_repeated_pages
from ibex.engine.reporting.summary import RunSummary, describe_work
from ibex.engine.result import open_result
from ibex.engine.resume.fingerprint import digest
from ibex.engine.resume.journal import Done, Journal, is_intact
from ibex.engine.store import Location, Store, storage_errors
from ibex.errors import IbexError, UsageError
from ibex.support.format_numbers import require_format


def merge_runs(
    job: Job, folders: Iterable[Location], out: Location, options: RunOptions | None = None
) -> RunSummary:
    """Build in `out` what one run over all the shards would. `out` can be merged or extended again."""
    started = time.monotonic()
    results = [open_result(location, job.name) for location in folders]
    if not results:
        raise UsageError("give at least one folder to merge")
    # The latest run first, since it knows where a file is now.
    results.sort(key=lambda result: (result.record["process"]["time"], str(result.store)), reverse=True)
    sources = [JobFolder(result.store, job.name) for result in results]
    work = [_stored_work(job, source, result.record) for source, result in zip(sources, results, strict=True)]
    chosen = without_repeated_pages(distinct_shards(work), [source.parts for source in sources])
    inputs: dict[str, list[str]] = defaultdict(list)
    for entry in chain.from_iterable(work):
        inputs[entry.uri] += entry.saved_pages
    with begin_run(job, Store.at(out), options or RunOptions(), inputs, started) as run:
        if run.eraser:  # Before anything is copied, so that not even a kill leaves it in `out`.
            parts = PartEraser(run.eraser, run.folder)
            chosen = [
                (n, [parts.erased(entry, sources[n].parts) for entry in pieces]) for n, pieces in chosen
            ]
        # Entries keep their fingerprints, so a later run in `out` reads again what other code made.
        entries = [entry for _, pieces in chosen for entry in pieces]
        with run.tracking(entries, len(chosen)) as tracker:
            present = run.folder.parts.files()
            for number, pieces in chosen:
                for span in (span for entry in pieces for span in entry.all_spans()):
                    if present.get(span.file) != span.file_size:
                        (sources[number].parts / span.file).share_with(run.folder.parts / span.file)
                        present[span.file] = span.file_size
                        tracker.tick()
            return run.conclude(tracker, shards_read=len(chosen))


def _stored_work(job: Job, folder: JobFolder, record: Record) -> list[Done]:
    remedy = f"upgrade ibex, or run `ibex {job.name}` on it again"
    require_format(folder.parts, record["row_format"], job.row_format, remedy)
    differing = [
        f"{name}: {json.dumps(stored)}, not {json.dumps(wanted)}"
        for name, wanted in job.settings.items()
        if digest(stored := record["settings"].get(name)) != digest(wanted)
    ]
    if differing:
        raise UsageError(
            f"{folder.out} was made with other settings ({'; '.join(differing)}): "
            f"run `ibex {job.name}` on it again with the same ones, then merge"
        )
    with storage_errors(folder.out, "read"):
        entries = [entry for name in record["journal"] for entry in Journal(folder).read(name)]
        files = folder.parts.files()
    # The record's names may be masked.
    shards = describe_work(entries, masks_addresses=ADDRESSES | ORCIDS)["shards"]
    recorded = [masked_fields(each, ADDRESSES | ORCIDS) for each in record["shards"]]
    if shards != recorded or not all(is_intact(e, files) for e in entries):
        raise IbexError(
            f"{folder.state} is missing or incomplete, and a merge needs the rows kept there: "
            f"copy the whole folder, or run `ibex {job.name}` on it again"
        )
    return entries
