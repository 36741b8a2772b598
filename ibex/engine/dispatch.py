"""Feeds map tasks to a Dask cluster a few at a time, and finds the shards that kill their workers."""

from __future__ import annotations

import pickle
import queue
import time
import uuid
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

import cloudpickle

from ibex.engine.batching import TaskQueue
from ibex.engine.journal import Done
from ibex.engine.mapping import Mapper
from ibex.engine.plan import Piece
from ibex.engine.tracker import Tracker

if TYPE_CHECKING:
    from distributed import Future

    from ibex.engine.cluster import Session

TICK_SECONDS = 0.25


def map_here(mapper: Mapper, pieces: list[Piece], tracker: Tracker) -> None:
    def report(bytes_read: int, pages: int) -> None:
        tracker.live["here"] = bytes_read, pages
        tracker.tick()

    tasks = TaskQueue(pieces, workers=1, host_connections=1)
    while task := tasks.take():
        started = time.monotonic()
        entries = mapper.run(task, report)
        tasks.finish(task, entries, time.monotonic() - started)
        tracker.finish("here", task, entries)
        tracker.tick()


class Dispatcher:
    def __init__(self, session: Session, mapper: Mapper, tracker: Tracker, host_connections: int) -> None:
        self._session, self._mapper, self._tracker = session, mapper, tracker
        self._host_connections = host_connections
        self._payload = cloudpickle.dumps(mapper)
        self._topic = f"ibex-{uuid.uuid4().hex}"
        self._running: dict[str, tuple[Future, list[Piece]]] = {}
        self._finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self._reports: queue.SimpleQueue[tuple[float, list]] = queue.SimpleQueue()

    def run(self, pieces: list[Piece], meanwhile: Callable[[], object]) -> None:
        """Map all pieces. `meanwhile` is called once, when the workers have their first tasks."""
        self._session.client.subscribe_topic(self._topic, self._reports.put)
        suspects = self._round(pieces, meanwhile=meanwhile)
        # Dask blames every task that was on a dead worker, so only one that ran alone is known to be guilty.
        if len(suspects) > 2 * self._session.slots:
            suspects = self._round(suspects, singly=True)
        for piece in suspects:
            if self._round([piece]):
                cause = "its worker died each time it was read (out of memory, or a crash)"
                self._tracker.finish("", [piece], self._mapper.give_up(piece, cause))
        self._session.client.unsubscribe_topic(self._topic)

    def _round(
        self, pieces: list[Piece], *, singly: bool = False, meanwhile: Callable[[], object] | None = None
    ) -> list[Piece]:
        """Returns the pieces whose workers kept dying."""
        from distributed import KilledWorker

        tasks = TaskQueue(pieces, max(self._session.slots, 1), self._host_connections)
        suspects: list[Piece] = []
        while tasks or self._running:
            # One more than a worker can run, so that it never waits for the driver.
            while len(self._running) < 2 * max(self._session.slots, 1) and (
                task := tasks.take(singly=singly)
            ):
                self._submit(task)
            if meanwhile:
                meanwhile()
                meanwhile = None
            future = self._wait()
            _, task = self._running.pop(future.key)
            try:
                entries, seconds = future.result()
            except KilledWorker:
                entries, seconds = [], 0.0
                suspects += task
            tasks.finish(task, entries, seconds)
            self._tracker.finish(future.key, task if entries else [], entries)
        return suspects

    def _submit(self, task: list[Piece]) -> None:
        key = f"map-{uuid.uuid4().hex}"
        # As bytes, or Dask would search every piece for references to other tasks.
        future = self._session.client.submit(
            _map_task, self._payload, pickle.dumps(task), self._topic, key, key=key
        )
        self._running[key] = future, task
        future.add_done_callback(self._finished.put)

    def _wait(self) -> Future:
        while True:
            while not self._reports.empty():
                _, (key, bytes_read, pages) = self._reports.get()
                if key in self._running:
                    self._tracker.live[key] = bytes_read, pages
            self._session.check()
            self._tracker.tick(self._session.note())
            try:
                return self._finished.get(timeout=TICK_SECONDS)
            except queue.Empty:
                continue


@lru_cache(maxsize=1)
def _load_mapper(payload: bytes) -> Mapper:
    """Once for each worker, so that whatever the job builds on first use is kept."""
    return pickle.loads(payload)


def _map_task(payload: bytes, pieces: bytes, topic: str, key: str) -> tuple[list[Done], float]:
    from distributed import get_worker

    worker, mapper = get_worker(), _load_mapper(payload)
    started = time.monotonic()
    entries = mapper.run(pickle.loads(pieces), lambda *read: worker.log_event(topic, [key, *read]))
    return entries, time.monotonic() - started
