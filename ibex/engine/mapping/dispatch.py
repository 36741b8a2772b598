"""Feeds map tasks to a Dask cluster a few at a time, and finds the shards that kill their workers."""

from __future__ import annotations

import pickle
import queue
import time
import uuid
from concurrent.futures import Future
from functools import lru_cache
from typing import TYPE_CHECKING

import cloudpickle

from ibex.archive import Pacer, paced_by
from ibex.engine.cluster.waiting import fetch, first_done
from ibex.engine.mapping.batching import TaskQueue
from ibex.engine.mapping.mapper import Mapper
from ibex.engine.mapping.shared_pacing import pacing_through_driver, serving
from ibex.engine.reporting.tracker import Tracker
from ibex.engine.resume.journal import Done
from ibex.engine.resume.plan import Piece

if TYPE_CHECKING:
    from ibex.engine.cluster import Session


def map_here(mapper: Mapper, pieces: list[Piece], tracker: Tracker, pacer: Pacer, connections: int) -> None:
    def report(bytes_read: int, pages: int) -> None:
        tracker.live["here"] = bytes_read, pages
        tracker.tick()

    tasks = TaskQueue(pieces, workers=1, host_connections=connections)
    while not pacer.refusal and (task := tasks.take()):
        started = time.monotonic()
        entries = mapper.run(task, report)
        tasks.finish(task, entries, time.monotonic() - started)
        tracker.finish("here", task, entries)
        tracker.tick()


class Dispatcher:
    def __init__(
        self, session: Session, mapper: Mapper, tracker: Tracker, pacer: Pacer, host_connections: int
    ) -> None:
        self._session, self._mapper, self._tracker = session, mapper, tracker
        self._pacer, self._host_connections = pacer, host_connections
        self._payload = cloudpickle.dumps(mapper)
        self._topic = f"ibex-{uuid.uuid4().hex}"
        self._running: dict[Future[tuple[list[Done], float]], tuple[str, list[Piece]]] = {}
        self._is_capped = False
        self._reports: queue.SimpleQueue[tuple[float, list]] = queue.SimpleQueue()

    def run(self, pieces: list[Piece]) -> None:
        self._session.client.subscribe_topic(self._topic, self._reports.put)
        with serving(self._pacer, self._session.client, _pacing_topic(self._topic)):
            self._read(pieces)
        self._session.client.unsubscribe_topic(self._topic)

    def _read(self, pieces: list[Piece]) -> None:
        suspects = self._round(pieces)
        # Dask blames every task that was on a dead worker, so only one that ran alone is known to be guilty.
        before = float("inf")
        while 1 < len(suspects) < before / 2:
            before = len(suspects)
            suspects = self._round(suspects, singly=True)
        for piece in suspects:
            if self._round([piece]):
                cause = "its worker died each time it was read (out of memory, or a crash)"
                self._tracker.finish("", [piece], self._mapper.give_up(piece, cause))

    def _round(self, pieces: list[Piece], *, singly: bool = False) -> list[Piece]:
        """Returns the pieces whose workers kept dying."""
        from distributed import KilledWorker

        tasks = TaskQueue(pieces, max(self._session.slots, 1), self._host_connections)
        suspects: list[Piece] = []
        while (tasks and not self._pacer.refusal) or self._running:
            # Each worker has its next task at hand, so that it never waits for the driver.
            room = 0 if self._pacer.refusal else max(self._session.slots, 1) * (1 if singly else 2)
            while len(self._running) < room and (task := tasks.take(singly=singly)):
                self._submit(task)
            self._is_capped = bool(tasks) and len(self._running) < min(room, self._session.slots)
            for future in first_done(self._running, self._watch) if self._running else ():
                key, task = self._running.pop(future)
                try:
                    entries, seconds = future.result()
                except KilledWorker:
                    entries, seconds = [], 0.0
                    suspects += task
                tasks.finish(task, entries, seconds)
                self._tracker.finish(key, task if entries else [], entries)
        return suspects

    def _submit(self, task: list[Piece]) -> None:
        key = f"map-{uuid.uuid4().hex}"
        # As bytes, or Dask would search every piece for references to other tasks.
        arguments = self._payload, pickle.dumps(task), self._topic, key.encode()
        self._tracker.live[key] = 0, 0
        self._running[fetch(self._session.client.submit(_map_task, *arguments, key=key))] = key, task

    def _watch(self) -> None:
        while not self._reports.empty():
            _, (key, bytes_read, pages) = self._reports.get()
            if key in self._tracker.live:
                self._tracker.live[key] = bytes_read, pages
        self._session.check()
        capped = "some workers idle at the cap of --host-connections" if self._is_capped else ""
        self._tracker.tick(self._session.note() or capped)


def _pacing_topic(topic: str) -> str:
    return f"{topic}-pacing"


@lru_cache(maxsize=1)
def _load_mapper(payload: bytes) -> Mapper:
    """Once for each worker, so that whatever the job builds on first use is kept."""
    return pickle.loads(payload)


def _map_task(payload: bytes, pieces: bytes, topic: str, key: bytes) -> tuple[list[Done], float]:
    from distributed import get_worker

    worker, mapper = get_worker(), _load_mapper(payload)
    started = time.monotonic()
    with paced_by(pacing_through_driver(worker, _pacing_topic(topic))):
        entries = mapper.run(
            pickle.loads(pieces), lambda *read: worker.log_event(topic, [key.decode(), *read])
        )
    return entries, time.monotonic() - started
