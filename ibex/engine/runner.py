"""Maps shards through a page job into Parquet tables."""

import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module

from ibex.archive import Pacer, Shard, paced_by, with_versions
from ibex.engine.cluster import Cluster
from ibex.engine.job import Job, RunOptions
from ibex.engine.lifecycle import Run, begin_run, is_local
from ibex.engine.mapping.kept_records import KeptRecords
from ibex.engine.reporting.progress import notice
from ibex.engine.reporting.summary import RunSummary, first_problems
from ibex.engine.reporting.tracker import Tracker
from ibex.engine.resume.journal import REVISITS, Done
from ibex.engine.resume.plan import MB, Plan, make_plan, saved_pages_of
from ibex.engine.signals import CONTINUE
from ibex.engine.store import Location, Store, storage_errors
from ibex.errors import IbexError, UsageError

# Less input than this is read before a cluster has started.
SMALL_INPUT = 8 * MB
FEW_SHARDS = 500


def map_shards(
    job: Job, inputs: Location | Iterable[Location], out: Location, options: RunOptions | None = None
) -> RunSummary:
    """Run the job over the inputs, reusing whatever earlier runs into `out` have finished."""
    started, options, store = time.monotonic(), options or RunOptions(), Store.at(out)
    if options.pdf is None and "pdf" not in job.kinds:
        options = replace(options, pdf=False)
    pacer = Pacer(options.host_patience, options.delay, notice if options.progress else lambda message: None)
    with paced_by(pacer):
        shards = options.shards(inputs)
        kept = _kept_records(options, shards)
        named = {shard.uri: saved_pages_of(shard) for shard in shards}
        with begin_run(job, store, options, named, started) as run:
            work = run.usable_work()
            shards = _with_versions(run, shards, work, pacer)
            plan = make_plan(shards, _with_kept_records(work, shards, kept))
            with run.tracking(plan.reused, len(shards)) as tracker:
                _read(run, plan, tracker, pacer, kept)
                _refuse_if_unreadable(tracker.entries)
                unread = plan.unread + _read_revisits(run, shards, work, tracker, pacer)
                summary = run.conclude(tracker, len({shard.uri for shard in unread}))
            if kept:
                kept.drop_older_copies(tracker.entries)
            return summary


def _kept_records(options: RunOptions, shards: list[Shard]) -> KeptRecords | None:
    if options.keep_records is None:
        return None
    if not any(shard.ranges for shard in shards):
        raise UsageError("--keep-records keeps the records that an index names, and no input is an index")
    folder = Store.at(options.keep_records)
    with storage_errors(folder, "write to", UsageError):
        folder.make()
    return KeptRecords(folder)


def _with_kept_records(work: list[Done], shards: list[Shard], kept: KeptRecords | None) -> list[Done]:
    """Finished work is done again if its records are to be kept, and are not there."""
    if not kept:
        return work
    fetched = {shard.uri for shard in shards if shard.ranges}
    return [entry for entry in work if entry.uri not in fetched] + kept.held(work)


def _with_versions(run: Run, shards: list[Shard], work: list[Done], pacer: Pacer) -> list[Shard]:
    remote = [shard for shard in shards if shard.host and not shard.may_be_web_page]
    read_before = {entry.uri for entry in work}
    pacer.expect(shard.source for shard in remote)
    pacer.expect((shard.source for shard in remote if shard.uri in read_before), given_before=True)
    chosen = {shard.uri: shard.chosen for shard in shards}
    alike = (entry for entry in work if entry.version and entry.chosen == chosen.get(entry.uri))
    pieces = Counter((entry.uri, entry.version, entry.count) for entry in alike)
    finished = {uri: version for (uri, version, count), done in pieces.items() if done >= count}
    connections = run.options.host_connections
    return with_versions(shards, finished, resuming=run.is_resuming, connections=connections)


def _read_revisits(
    run: Run, shards: list[Shard], work: list[Done], tracker: Tracker, pacer: Pacer
) -> list[Shard]:
    """Returns the shards that had to be read for them."""
    if not any(REVISITS in entry.spans for entry in tracker.entries):
        return []
    from ibex.engine.mapping.revisits import revisiting_shards

    revisiting = revisiting_shards(shards, tracker.entries, run.folder.parts)
    plan = make_plan(revisiting, work)
    tracker.add_shards(len(revisiting), plan.reused)
    _read(run, plan, tracker, pacer, None)
    return plan.unread


def _read(run: Run, plan: Plan, tracker: Tracker, pacer: Pacer, kept: KeptRecords | None) -> None:
    if plan.unread and not pacer.refusal:
        _map(run, plan, tracker, pacer, kept)
    if pacer.refusal:
        raise IbexError(f"{pacer.refusal}. {CONTINUE}; --host-patience sets how long it waits")


def _map(run: Run, plan: Plan, tracker: Tracker, pacer: Pacer, kept: KeptRecords | None) -> None:
    session = None if _stays_here(run.options.cluster, plan.unread) else run.connect(_modules_of(run.job))
    from ibex.engine.mapping.dispatch import Dispatcher, map_here
    from ibex.engine.mapping.mapper import Mapper

    job = run.job
    mapper = Mapper(
        job.extract,
        job.parts,
        frozenset([*job.kinds, "pdf"]),  # The shards give PDFs only if they are asked for.
        run.fingerprint,
        run.folder.parts,
        job.masks_addresses,
        job.finish,
        kept,
        run.eraser,
    )
    pieces = plan.pieces(max(session.slots, 1) if session else 1, run.options.host_connections)
    tracker.begin_reading([piece.shard.size for piece in pieces])
    if session is None:
        map_here(mapper, pieces, tracker, pacer, run.options.host_connections)
    else:
        dispatcher = Dispatcher(session, mapper, tracker, pacer, run.options.host_connections)
        # Loaded while the workers start, and on a thread, or they would run out of tasks meanwhile.
        with ThreadPoolExecutor(1) as loader:
            loader.submit(import_module, "ibex.engine.tables.reducing")
            dispatcher.run(pieces)


def _modules_of(job: Job) -> list[str]:
    """What every worker would import for itself. pyarrow loads pandas when it first makes an array."""
    home = getattr(job.extract, "func", job.extract).__module__
    return ["ibex.engine.mapping.dispatch", "pandas", *([home] if home.startswith("ibex.") else [])]


def _stays_here(cluster: Cluster, unread: list[Shard]) -> bool:
    if not is_local(cluster) or cluster.dashboard or (cluster.workers or 1) > 1:
        return False
    sizes = [SMALL_INPUT if shard.size is None else shard.size for shard in unread]
    return len(sizes) <= FEW_SHARDS and sum(sizes) < SMALL_INPUT


def _refuse_if_unreadable(entries: list[Done]) -> None:
    if any(entry.pages or entry.status != "failed" for entry in entries):
        return
    problems = [entry.problems[0] for entry in sorted(entries, key=lambda e: e.position) if entry.problems]
    raise UsageError(f"no input could be read: {first_problems(problems, len(problems))}")
