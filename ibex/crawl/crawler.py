"""One run of a crawl: take up what the last one left, fetch, and write the tables."""

import asyncio
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from aiohttp import ThreadedResolver

from ibex.crawl.fetching.client import Client, proxy_url
from ibex.crawl.fetching.hosts import Hosts
from ibex.crawl.fetching.private_addresses import AddressGuard
from ibex.crawl.fetching.scheduler import Scheduler
from ibex.crawl.fetching.visitor import Visitor
from ibex.crawl.frontier.queue import Frontier, Stage
from ibex.crawl.frontier.scope import Scope
from ibex.crawl.frontier.seeds import BadSeed
from ibex.crawl.frontier.urls import Entry, Kind, origin_of
from ibex.crawl.settings import Settings
from ibex.crawl.storage.recorder import Recorder
from ibex.crawl.storage.state import State
from ibex.crawl.storage.tables import write_tables
from ibex.crawl.storage.warc import Archives
from ibex.crawl.summary import CrawlSummary
from ibex.engine import Progress
from ibex.engine.signals import INTERRUPTED, why_stopped

_TICK = 0.1
_RECORD_SECONDS = 2


class Stopped(Exception):
    """The caller asked the crawl to stop."""


class Crawler:
    """Make it within the event loop that runs it."""

    def __init__(self, out: Path, state: State, settings: Settings, stop: threading.Event) -> None:
        self._out = out
        self._state = state
        self._settings = settings
        self._stop = stop
        self._started = time.monotonic()
        self._scope = Scope(state.db, settings)
        self._frontier = Frontier(state, self._scope, depth_matters=settings.depth is not None)
        self._archives = Archives(out / "archives", state, settings)
        self._recorder = Recorder(state, self._scope, self._frontier, self._archives)
        proxy = proxy_url(settings.proxy)
        self._guard = AddressGuard(state.db, ThreadedResolver(), proxy.raw_host if proxy else None)

    async def run(self, seeds: Iterable[str | BadSeed], progress: bool) -> CrawlSummary:
        try:
            return await self._run(seeds, progress)
        except Exception as error:
            with suppress(Exception):  # A second failure must not hide the first.
                self._state.db.set_progress_handler(None, 0)
                self._summary().save(self._state, INTERRUPTED if self._stop.is_set() else why_stopped(error))
            raise

    async def _run(self, seeds: Iterable[str | BadSeed], progress: bool) -> CrawlSummary:
        state, settings = self._state, self._settings
        # Each request may need a thread for its DNS look-up.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(settings.concurrency))
        interrupted = bool(state.facts.get("running"))
        self._summary().save(state)
        with state.transaction():
            self._recorder.forget(self._archives.forget_lost_records())
        self._archives.finish()
        with state.transaction():
            self._prepare(self._counted(seeds, progress), interrupted)

        client = Client(settings, self._guard)
        hosts = Hosts(state.db, settings, interrupted)
        visitor = Visitor(
            settings, state, self._scope, self._frontier, self._recorder, hosts, self._guard, client
        )
        try:
            await self._watch(asyncio.create_task(Scheduler(visitor, self._archives).run()), progress)
        finally:
            await client.close()
            self._archives.finish()
        state.db.set_progress_handler(self._stop.is_set, 10_000)  # The tables of a large crawl take minutes.
        summary = self._summary(**write_tables(state.db, self._out))
        summary.save(state)
        with state.transaction():
            state.facts.update(running=False, refreshing=False)
        return summary

    def _prepare(self, seeds: Iterable[str | BadSeed], interrupted: bool) -> None:
        db, facts = self._state.db, self._state.facts
        db.execute("DELETE FROM problems WHERE kind IN ('host', 'seed')")
        self._frontier.settle()
        self._frontier.add(self._seed_entries(seeds))
        if self._settings.refresh and not facts.get("refreshing"):
            self._state.counters.clear()
            self._try_again("state != ?", Stage.OUT_OF_SCOPE)
            db.execute("DELETE FROM robots")
            facts["refreshing"] = True
        elif not interrupted:
            lost_seeds = db.execute("SELECT url FROM problems WHERE is_seed AND kind = 'robots'").fetchall()
            db.executemany(
                "DELETE FROM robots WHERE origin = ?", [(origin_of(url),) for (url,) in lost_seeds]
            )
            self._try_again(
                "url IN (SELECT url FROM problems WHERE kind IN ('unreachable', 'robots', 'private') "
                "OR (is_seed AND kind = 'http') OR (kind = 'limit' AND ?)) AND (state > ? OR kind = ?)",
                self._settings.max_size > facts.get("max_size", 0),
                Stage.FETCHED,
                Kind.SEED,
            )
        self._frontier.rescope()
        facts.update(running=True, max_size=self._settings.max_size)

    def _try_again(self, condition: str, *values: object) -> None:
        self._frontier.requeue(condition, *values)
        self._state.db.execute(
            "DELETE FROM problems WHERE (SELECT state FROM urls WHERE url = problems.url) <= ?",
            (Stage.OUT_OF_SCOPE,),
        )

    def _counted(self, seeds: Iterable[str | BadSeed], show_progress: bool) -> Iterator[str | BadSeed]:
        with Progress("Reading seeds", enabled=show_progress) as progress:
            for count, seed in enumerate(seeds):
                if count % 1000 == 0:
                    progress.update(0, note=f"{count:,} so far")
                    if self._stop.is_set():
                        raise Stopped
                yield seed

    def _seed_entries(self, seeds: Iterable[str | BadSeed]) -> Iterator[Entry]:
        last_origin = None
        for seed in seeds:
            if isinstance(seed, BadSeed):
                self._state.report(seed.args[0], "seed", seed.args[1], is_seed=True)
            elif self._scope.is_ours(seed):
                if (origin := origin_of(seed)) != last_origin:
                    self._scope.add_site(seed)
                    self._guard.add_seed(seed)
                    last_origin = origin
                yield Entry(self._frontier.spelling(seed), Kind.SEED, depth=0, cash=1.0)

    async def _watch(self, crawling: asyncio.Task[None], show_progress: bool) -> None:
        counters, record_due = self._state.counters, 0.0
        earlier = (counters["pages"], counters["pages"])
        with Progress(
            "Crawling", enabled=show_progress, total=self._settings.max_pages, initial=earlier
        ) as progress:
            try:
                while not self._stop.is_set() and not crawling.done():
                    await asyncio.wait([crawling], timeout=_TICK)
                    note = f"{counters['waiting']:,} waiting"
                    progress.update(counters["pages"], counters["pages"], note)
                    if (now := time.monotonic()) > record_due:
                        self._summary().save(self._state)
                        # Counting very many problems takes a while.
                        record_due = now + max(_RECORD_SECONDS, 100 * (time.monotonic() - now))
            finally:
                crawling.cancel()
                await asyncio.wait([crawling])
        if crawling.cancelled():
            raise Stopped
        if error := crawling.exception():
            raise error.exceptions[0] if isinstance(error, ExceptionGroup) else error

    def _summary(self, **rows: int) -> CrawlSummary:
        return CrawlSummary.of(self._state, self._out, rows, time.monotonic() - self._started)
