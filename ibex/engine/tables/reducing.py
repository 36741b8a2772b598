"""Runs a job's reductions, on the cluster or in this process."""

from __future__ import annotations

import uuid
from functools import partial
from typing import TYPE_CHECKING, Any

import dask
import dask.dataframe as dd
import dask.threaded

from ibex.engine.cluster.waiting import fetch, first_done
from ibex.engine.folder import JobFolder
from ibex.engine.job import Job
from ibex.engine.reporting.tracker import Tracker
from ibex.engine.store import Store
from ibex.engine.tables.frames import values_of
from ibex.engine.tables.parts import Failures, Parts
from ibex.engine.tables.writing import write_tables
from ibex.errors import IbexError

if TYPE_CHECKING:
    from ibex.engine.cluster import Session


def build_tables(
    job: Job, folder: JobFolder, staging: Store, tracker: Tracker, session: Session | None
) -> tuple[dict[str, dict[str, int]], list[dict[str, Any]]]:
    """Returns the number of rows by table and partition value, and the problems that were met."""
    failures = Failures(folder.scratch / uuid.uuid4().hex)
    # Without this, Dask turns every column of lists into text.
    settings: dict[str, Any] = {"dataframe.convert-string": False}
    if session is None:
        # By its name, Dask would load `distributed`, and warn in a notebook that has a client of its own.
        settings |= {"scheduler": dask.threaded.get, "dataframe.shuffle.method": "tasks"}
        compute = partial(_compute_here, tracker)
    else:
        compute = partial(_compute_on_cluster, session, tracker)
    # Rows are masked as they are stored, but a merge may bring those of an earlier release.
    masks = job.masks_addresses * any(
        job.masks_addresses & ~entry.masks_addresses for entry in tracker.entries
    )
    with dask.config.set(settings):
        tables = job.reduce(
            Parts(job.parts, tracker.entries, folder.parts, folder.scratch, compute, failures, masks)
        )
        if set(tables) != set(job.table_names):
            raise ValueError(f"job {job.name!r} made {list(tables)}, but Job.tables says {job.table_names}")
        return write_tables(tables, staging, folder.scratch, compute), failures.problems()


def _compute_here(tracker: Tracker, frames: list[dd.DataFrame]) -> list[list[Any]]:
    from dask.callbacks import Callback

    with Callback(posttask=lambda *_: tracker.tick()):
        return [values_of(result) for result in dask.compute(*frames)]


def _compute_on_cluster(session: Session, tracker: Tracker, frames: list[dd.DataFrame]) -> list[list[Any]]:
    from distributed import KilledWorker

    def watch() -> None:
        session.check()
        tracker.tick(session.note())

    futures = [fetch(task) for task in session.client.compute(frames)]
    try:
        return [values_of(first_done([future], watch).pop().result()) for future in futures]
    except KilledWorker as error:
        raise IbexError(
            "workers kept dying while the tables were built, probably for lack of memory. "
            "No shard has to be read again: give each worker more memory, and run the same command"
        ) from error
