"""Pages a second on one core, with all fields, beside trafilatura.

Both get each page's bytes once, in turns, and are timed by CPU time, after a warm-up on other pages.
"""

import gc
import time
from collections.abc import Callable, Iterator

from benchmarks.crawls import Response, distinct_pages
from benchmarks.measure import Check
from benchmarks.quality.articles import peer_fields
from benchmarks.speed.bench import Bench
from ibex.articles import Extractor

SETS = {"news": "articles/news", "blogs": "articles/blogs", "general": "general"}
TARGETS = {"news": 6, "general": 6}
WARM_UP = 60
TURN = 25  # Pages in a row: enough that neither runs on a processor cache that the other emptied.


def seconds(extract: Callable[[bytes, str], object], pages: list[Response]) -> float:
    gc.collect()  # So that neither pays for what the other, or the reading of the pages, has left.
    start = time.process_time()
    for page in pages:
        extract(page.body, page.url)
    return time.process_time() - start


def beside_trafilatura(bench: Bench) -> Iterator[Check]:
    seen: set[str | bytes] = set()

    def pages_of(folder: str, most: int | None = None) -> list[Response]:
        """The sets share a few pages, whose class names would be remembered."""
        pages = distinct_pages(bench.sets(folder))
        pages = [page for page in pages if page.url not in seen and page.body not in seen][:most]
        seen.update(each for page in pages for each in (page.url, page.body))
        return pages

    tools, warm_up = {"ibex": Extractor().extract, "trafilatura": peer_fields}, pages_of("web", WARM_UP)
    for extract in tools.values():
        seconds(extract, warm_up)
    for name, folder in SETS.items():
        pages, spent = pages_of(folder), dict.fromkeys(tools, 0.0)
        pages = pages[: bench.scaled(len(pages))]
        for start in range(0, len(pages), TURN):
            for tool, extract in tools.items():
                spent[tool] += seconds(extract, pages[start : start + TURN])
        yield from (Check(f"{name}: {tool}, pages a second", len(pages) / spent[tool]) for tool in tools)
        yield Check(f"{name}: times as fast", spent["trafilatura"] / spent["ibex"], TARGETS.get(name))
