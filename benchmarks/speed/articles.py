"""Pages a second on one core, with all fields, beside trafilatura.

Both get each page's bytes once, in turns, and are timed by CPU time, after a warm-up on other pages.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator

from benchmarks.measure import Check
from benchmarks.quality.articles import SETS, peer_fields
from benchmarks.speed.bench import Bench
from ibex.articles import Extractor
from ibex.articles.training.examples import read_examples
from ibex.web import Page

WARM_UP = 30
TURN = 25  # Pages in a row: enough that neither runs on a processor cache that the other emptied.


def seconds(extract: Callable[[bytes, str], object], pages: list[Page]) -> float:
    start = time.process_time()
    for page in pages:
        extract(page.body, page.url)
    return time.process_time() - start


def beside_trafilatura(bench: Bench) -> Iterator[Check]:
    sets = {name: [each.page for each in read_examples(bench.data / path)] for name, path in SETS.items()}
    warm_up, sets["web"] = sets["web"][:WARM_UP], sets["web"][WARM_UP:]
    tools = {"ibex": Extractor().extract, "trafilatura": peer_fields}
    for extract in tools.values():
        seconds(extract, warm_up)
    totals: Counter[str] = Counter()
    for name, pages in sets.items():
        pages, spent = pages[: bench.scaled(len(pages))], dict.fromkeys(tools, 0.0)
        for start in range(0, len(pages), TURN):
            for tool, extract in tools.items():
                spent[tool] += seconds(extract, pages[start : start + TURN])
        yield from (Check(f"{name}: {tool}, pages a second", len(pages) / spent[tool]) for tool in tools)
        yield Check(f"{name}: times as fast", spent["trafilatura"] / spent["ibex"], 4)
        totals.update(spent)
    yield Check("all three: times as fast", totals["trafilatura"] / totals["ibex"], 4)
