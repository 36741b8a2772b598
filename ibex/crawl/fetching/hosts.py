"""Whose turn it is: each host gets its pauses, and the crawl its limit of open requests."""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from ibex.archive.remote.robots import Robots
from ibex.crawl.settings import Settings

MAX_WAIT = 600  # A host that asks for a longer pause is left to a later run.
_MAX_SLEEP = 5  # A longer pause is spent in the frontier, so that other hosts get the place.
_MAX_BACKOFF = 60
_MAX_FAILED_IN_A_ROW = 5
_REMEMBERED_HOSTS = 2000


class Resting(Exception):
    """The host may not be asked for a while. The URL goes on waiting."""

    def __init__(self, until: float) -> None:
        self.until = until


class Host:
    def __init__(self, name: str, ready_at: float, settings: Settings) -> None:
        self.name = name
        self.ready_at = ready_at
        self.robots: dict[str, Robots] = {}
        self.unreachable: dict[str, str] = {}  # Origins whose robots.txt could not be had, with the cause.
        self.robots_lock = asyncio.Lock()
        self.pause = settings.delay
        self.failed_in_a_row = 0
        self.last_request: float | None = None  # When it ended, or when an earlier run's may have.
        self.lanes = asyncio.Semaphore(settings.per_host)

    def rest(self, seconds: float) -> None:
        self.ready_at = max(self.ready_at, time.time() + seconds)

    def obey(self, origin: str, robots: Robots) -> None:
        self.robots[origin] = robots
        self.pause = max(self.pause, robots.delay)
        if self.last_request is not None:
            self.ready_at = max(self.ready_at, self.last_request + self.pause)

    def back_off(self, earlier_tries: int) -> None:
        doubled = max(self.pause, 0.25) * 2 ** (1 + earlier_tries + self.failed_in_a_row)
        self.rest(min(doubled, _MAX_BACKOFF))

    @property
    def is_down(self) -> bool:
        return self.failed_in_a_row >= _MAX_FAILED_IN_A_ROW


class Hosts:
    def __init__(self, db: sqlite3.Connection, settings: Settings, after_interruption: bool) -> None:
        self._db = db
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.concurrency)
        # An interrupted run may have asked any host at its very last moment.
        self._unknown_request = time.time() if after_interruption else None
        self._in_use: WeakValueDictionary[str, Host] = WeakValueDictionary()
        self._recent: deque[Host] = deque(maxlen=_REMEMBERED_HOSTS)

    def get(self, name: str) -> Host:
        host = self._in_use.get(name)
        if host is None:
            row = self._db.execute("SELECT ready_at FROM hosts WHERE name = ?", (name,)).fetchone()
            host = self._in_use[name] = Host(name, row[0] if row else 0, self._settings)
            self._recent.append(host)
            if self._unknown_request:
                host.last_request = self._unknown_request
                host.ready_at = max(host.ready_at, self._unknown_request + host.pause)
        return host

    def save(self, host: Host, not_before: float = 0) -> None:
        self._db.execute(
            "INSERT INTO hosts (name, ready_at) VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET ready_at = excluded.ready_at",
            (host.name, max(host.ready_at, not_before)),
        )

    @asynccontextmanager
    async def turn(self, host: Host, midway: bool) -> AsyncIterator[None]:
        """Wait until a request may start. `midway` through redirects, giving up would lose the place."""
        async with host.lanes:
            while True:
                wait = host.ready_at - time.time()
                if wait > (MAX_WAIT if midway else _MAX_SLEEP):
                    raise Resting(host.ready_at)
                if wait > 0:
                    await asyncio.sleep(wait)
                    continue
                async with self._slots:
                    if host.ready_at > time.time():
                        continue  # Another lane was quicker.
                    host.rest(host.pause)
                    try:
                        yield
                    finally:
                        host.last_request = time.time()
                        host.rest(host.pause)
                    return
