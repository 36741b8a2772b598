"""Hands the best waiting URLs to the hosts, round after round, until none is left."""

import asyncio
import math
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ibex.crawl.fetching.hosts import MAX_WAIT, Host
from ibex.crawl.fetching.visitor import Visitor
from ibex.crawl.frontier.urls import Entry
from ibex.crawl.storage.warc import Archives
from ibex.web import host_of

_MAX_ROUND = 2000
_MAX_TURN = 256  # URLs of one host in one round.
_SMALL_BUDGET = 1000
_LOOKAHEAD = 1.0  # Hosts that are ready within this many seconds take part in a round.
_PLANNING_SHARE = 0.1  # Of the time, at most, while requests keep the crawl busy.
# Each link that lands in a large frontier rewrites a page of it, unless many are sorted and entered at once.
_LARGE_FRONTIER = 100_000
_WAITING_FOR_EACH_HELD = 500  # So few pages hardly change the order.
_MAX_HOLD_SECONDS = 10


@dataclass
class _Queue:
    host: Host
    entries: deque[Entry] = field(default_factory=deque)
    lanes: int = 0


class Scheduler:
    """Rounds overlap, so that a slow host holds up no other.

    With `top`, or a small budget, order matters more than speed: each round then takes the best URLs
    whatever their hosts, and ends before the next begins.
    """

    def __init__(self, visitor: Visitor, archives: Archives) -> None:
        self._visitor = visitor
        self._archives = archives
        self._settings = settings = visitor.settings
        self._state = visitor.state
        self._frontier = visitor.frontier
        self._top = settings.top
        if self._top is None and settings.max_pages and settings.max_pages <= _SMALL_BUDGET:
            self._top = math.ceil(settings.max_pages / 20)
        self._queues: dict[str, _Queue] = {}
        self._taken: set[str] = set()
        self._down: set[str] = set()
        self._wake = asyncio.Event()
        self._settled_at = time.monotonic()
        self._held = 0  # Visits whose links are not yet in the frontier.

    async def run(self) -> None:
        async with asyncio.TaskGroup() as lanes:
            while True:
                self._wake.clear()
                started = time.time()
                if not self._may_hold_links():
                    self._settle()
                horizon = time.time() + _LOOKAHEAD
                for entry in self._next_round(horizon):
                    self._enqueue(entry, lanes)
                if self._taken:
                    await self._wait(planning_seconds=time.time() - started)
                elif self._held:
                    self._settle()
                elif not await self._more_to_come(horizon):
                    return

    def _may_hold_links(self) -> bool:
        waiting = self._state.counters["waiting"]
        return (
            not self._top
            and waiting > _LARGE_FRONTIER
            and self._held < waiting / _WAITING_FOR_EACH_HELD
            and time.monotonic() - self._settled_at < _MAX_HOLD_SECONDS
        )

    def _settle(self) -> None:
        with self._state.transaction():
            self._frontier.settle()
        self._held, self._settled_at = 0, time.monotonic()

    def _budget_left(self) -> float:
        return (self._settings.max_pages or math.inf) - self._state.counters["pages"]

    def _next_round(self, horizon: float) -> list[Entry]:
        if self._top and self._taken:
            return []
        count = int(min(self._top or _MAX_ROUND, self._budget_left())) - len(self._taken)
        if count <= 0:
            return []
        # A strict round waits for the best hosts' ordinary pauses.
        horizon += min(self._settings.delay, 3) if self._top else 0
        return self._frontier.best(count, self._allowance, self._taken, horizon)

    def _allowance(self, name: str) -> int:
        if name in self._down or (name in self._queues and self._queues[name].entries):
            return 0
        if self._top:
            return self._top
        if self._settings.delay:
            return self._settings.per_host
        # Early rounds are short, while every page still changes the order.
        return max(self._settings.per_host, min(self._state.counters["pages"] // 8, _MAX_TURN))

    def _enqueue(self, entry: Entry, lanes: asyncio.TaskGroup) -> None:
        name = host_of(entry.url)
        if name not in self._queues:
            self._queues[name] = _Queue(self._visitor.hosts.get(name))
        queue = self._queues[name]
        queue.entries.append(entry)
        self._taken.add(entry.url)
        if queue.lanes < self._settings.per_host:
            queue.lanes += 1
            lanes.create_task(self._lane(queue))

    async def _lane(self, queue: _Queue) -> None:
        while queue.entries:
            entry = queue.entries.popleft()
            goes_on = await self._visitor.visit(entry, queue.host)
            self._held += 1
            self._archives.rotate()
            self._taken.remove(entry.url)
            if not goes_on:
                self._taken.difference_update(left.url for left in queue.entries)
                queue.entries.clear()
            if queue.host.is_down:
                self._down.add(queue.host.name)
        queue.lanes -= 1
        if not queue.lanes:
            del self._queues[queue.host.name]
        self._wake.set()

    async def _wait(self, planning_seconds: float) -> None:
        if len(self._taken) > self._settings.concurrency and len(self._queues) > 1:
            await asyncio.sleep(min(planning_seconds / _PLANNING_SHARE, _LOOKAHEAD))
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOOKAHEAD):
                await self._wake.wait()

    async def _more_to_come(self, horizon: float) -> bool:
        if self._budget_left() <= 0:
            return False
        with self._state.transaction():
            if self._frontier.rescope():
                return True
        for name, ready_at in self._frontier.resting_hosts(horizon):
            if name in self._down:
                continue
            if ready_at < time.time() + MAX_WAIT:
                await asyncio.sleep(ready_at - time.time() - _LOOKAHEAD / 2)
                return True
            until = datetime.fromtimestamp(min(ready_at, time.time() + 1e9), UTC)
            self._state.report(name, "host", f"asks for a pause until {until:%Y-%m-%d %H:%M} UTC")
        return False
