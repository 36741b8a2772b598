"""`fetch`, the function behind `ibex crawl`."""

import asyncio
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ibex.crawl.crawler import Crawler
from ibex.crawl.fetching.client import proxy_url
from ibex.crawl.frontier.seeds import BadSeed, read_seeds
from ibex.crawl.settings import Settings
from ibex.crawl.storage.folder import open_folder, state_path
from ibex.crawl.summary import CrawlSummary
from ibex.engine.reporting.summary import first_problems
from ibex.engine.signals import stopping_on_sigterm
from ibex.engine.store import Store
from ibex.errors import UsageError
from ibex.support.cycle_collector import rare_collections

_SEEDS_TRIED = 1000  # A file without one address among so many lines is no list of seeds.


def fetch(
    seeds: str | Iterable[str] = (),
    *,
    out: str | os.PathLike[str],
    seeds_file: str | os.PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> CrawlSummary:
    """Crawl from `seeds` into the folder `out`, or continue the crawl that is there.

    The other keywords are the fields of `Settings`, such as `depth`, `max_pages` and `delay`.
    Raises UsageError when not one page could be fetched.
    """
    chosen = Settings(**settings)
    proxy_url(chosen.proxy)  # Refuses a bad one before anything is written.
    if "://" in str(out):
        raise UsageError("--out must be a local folder for a crawl; copy its archives elsewhere afterwards")
    folder = Path(Store.at(out).root)
    urls = _checked(read_seeds([seeds] if isinstance(seeds, str) else seeds, seeds_file), folder, seeds_file)
    stop = threading.Event()

    async def crawl() -> CrawlSummary:
        with open_folder(folder) as state:
            return await Crawler(folder, state, chosen, stop).run(urls, progress)

    # On a thread of its own the crawl can run beside a notebook's event loop, and Ctrl-C cannot
    # strike in the middle of a write.
    with stopping_on_sigterm(), rare_collections(), ThreadPoolExecutor(1) as thread:
        try:
            summary = thread.submit(lambda: asyncio.run(crawl())).result()
        finally:
            stop.set()
    if not summary.pages and summary.problems:
        raise UsageError(
            f"no page could be fetched: {first_problems(summary.problems, summary.problem_count)}"
        )
    return summary


def _checked(seeds: Iterator[str | BadSeed], folder: Path, seeds_file: object) -> Iterator[str | BadSeed]:
    first = list(islice(seeds, _SEEDS_TRIED))
    if not first and seeds_file:
        raise UsageError(f"{seeds_file}: holds no address")
    if not first and not state_path(folder).exists():
        raise UsageError("no seeds; give a URL, or a file of them with --seeds")
    bad = [seed for seed in first if isinstance(seed, BadSeed)]
    if bad and len(bad) == len(first):
        raise UsageError(": ".join(bad[0].args))
    return chain(first, seeds)
