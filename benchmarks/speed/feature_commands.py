"""Each feature as a command, as a call in Python, and as its peer does it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.measure import IBEX, call
from benchmarks.speed import peers
from benchmarks.speed.crawl import CONCURRENCY, NO_DELAY
from benchmarks.speed.harvest import peer
from benchmarks.speed.samples import Sample
from benchmarks.speed.serving import start_and_ask
from ibex.stats import REPORTS
from tests.crawl.servers import nginx


@dataclass(frozen=True)
class Ways:
    cli: Sequence[object]
    python: Sequence[object]
    peer: Sequence[object] = ()


@dataclass(frozen=True)
class Feature:
    name: str
    small: int
    usual: int
    unit: str
    peer: str | None
    ways: Callable[[Sample, Path], AbstractContextManager[Ways]]
    may_repeat: bool  # Not if it remembers words, class names or templates from page to page.


FEATURES: list[Feature] = []


def feature(
    name: str,
    usual: int,
    peer: str | None = None,
    unit: str = "pages",
    small: int = 40,
    may_repeat: bool = True,
) -> Callable:
    def add(ways: Callable[[Sample, Path], Iterator[Ways]]) -> None:
        FEATURES.append(Feature(name, small, usual, unit, peer, contextmanager(ways), may_repeat))

    return add


# Ten times as many are nearly all that the data has.
on_distinct_pages = partial(feature, usual=500, may_repeat=False)


def python(code: str, *values: object) -> list[object]:
    """A program that imports ibex and runs `code`, with the values in place of each {}."""
    given = (repr(str(value) if isinstance(value, Path) else value) for value in values)
    return [sys.executable, "-c", f"import ibex\n{code.format(*given)}"]


def page_job(sample: Sample, out: Path, words: list[object], function: str, more: str = "") -> list[list]:
    workers = sample.bench.workers
    # A small input is left to choose, as it then needs no workers.
    flags, keyword = (["--workers", workers], f", workers={workers}") if sample.size > 100 else ([], "")
    cli = [IBEX, *words, sample.crawl, "--out", out, *flags]
    return [cli, python(f"{function}({{}}, out={{}}{keyword}{more})", sample.crawl, out)]


@feature("crawl", 500, "Scrapy")
def crawl(sample: Sample, out: Path) -> Iterator[Ways]:
    with nginx(sample.site) as server:
        seed, pace = f"{server.url}/index.html", f"delay=0, concurrency={CONCURRENCY}, per_host={CONCURRENCY}"
        yield Ways(
            [IBEX, "crawl", seed, "--out", out, "--depth", 1, *NO_DELAY],
            python(f"ibex.crawl.fetch({{}}, out={{}}, depth=1, {pace})", [seed], out),
            call(peers.scrapy, [seed], CONCURRENCY, 1),
        )


@feature("harvest", 20_000, "scan")
def harvest(sample: Sample, out: Path) -> Iterator[Ways]:
    yield Ways(*page_job(sample, out, ["harvest"], "ibex.harvest"), peer(sample.bench, "scan", sample.crawl))


@feature("merge", 20_000)
def merge(sample: Sample, out: Path) -> Iterator[Ways]:
    halves = list(map(str, sample.halves))
    yield Ways([IBEX, "merge", *halves, "--out", out], python("ibex.merge({}, out={})", halves, out))


@feature("status", 20_000)
def status(sample: Sample, out: Path) -> Iterator[Ways]:
    yield Ways([IBEX, "status", sample.harvest], python("print(ibex.status({}))", sample.harvest))


@feature("explain", 20_000)
def explain(sample: Sample, out: Path) -> Iterator[Ways]:
    given = sample.harvest, sample.entities.sort_values("pages")["id"].iloc[-1]
    yield Ways([IBEX, "explain", *given], python("print(ibex.explain({}, {}))", *given))


@feature("evaluate", 20_000)
def evaluate(sample: Sample, out: Path) -> Iterator[Ways]:
    given = sample.harvest, sample.gold
    yield Ways([IBEX, "evaluate", *given], python("print(ibex.evaluate({}, {}))", *given))


@feature("stats", 200_000, unit="entities", small=1000)
def stats(sample: Sample, out: Path) -> Iterator[Ways]:
    code = "for name in ibex.stats.REPORTS: print(ibex.stats.report({}, name))"
    yield Ways([IBEX, "stats", sample.invented, *REPORTS], python(code, sample.invented))


@feature("stats --html", 200_000, unit="entities", small=1000)
def html_report(sample: Sample, out: Path) -> Iterator[Ways]:
    given = sample.invented, sample.folder / "report.html"
    yield Ways([IBEX, "stats", given[0], "--html", given[1]], python("ibex.stats.write_html({}, {})", *given))


@feature("lookup", 200_000, "pandas", unit="entities", small=1000)
def lookup(sample: Sample, out: Path) -> Iterator[Ways]:
    given = sample.invented, sample.product
    code = "print(ibex.lookup({}, [{}]))"
    yield Ways([IBEX, "lookup", *given], python(code, *given), call(peers.pandas_lookup, *given))


@feature("export", 200_000, "pandas", unit="entities", small=1000)
def export(sample: Sample, out: Path) -> Iterator[Ways]:
    harvest, file = sample.invented, sample.folder / "ibex.csv"
    yield Ways(
        [IBEX, "export", harvest, "--out", file],
        python("ibex.export({}, {})", harvest, file),
        call(peers.pandas_export, harvest, sample.folder / "pandas.csv"),
    )


@on_distinct_pages("articles", peer="trafilatura")
def articles(sample: Sample, out: Path) -> Iterator[Ways]:
    theirs = call(peers.trafilatura, sample.crawl, sample.bench.workers)
    yield Ways(*page_job(sample, out, ["articles"], "ibex.articles.extract"), theirs)


@on_distinct_pages("attributes learn")
def learn(sample: Sample, out: Path) -> Iterator[Ways]:
    """The ten labelled pages come after the crawl's."""
    (archive, labels), model = sample.seed, sample.folder / "learnt.json"
    inputs = [str(sample.crawl), str(archive)]
    yield Ways(
        [IBEX, "attributes", "learn", *inputs, "--labels", labels, "--model", model],
        python("ibex.attributes.learn({}, labels={}, model={})", inputs, labels, model),
    )


@on_distinct_pages("attributes extract", peer="parsing")
def extract(sample: Sample, out: Path) -> Iterator[Ways]:
    words, model = ["attributes", "extract", "--model", sample.model], f", model={str(sample.model)!r}"
    theirs = call(peers.parse, sample.crawl, sample.bench.workers)
    yield Ways(*page_job(sample, out, words, "ibex.attributes.extract", model), theirs)


@on_distinct_pages("index", peer="Resiliparse and bm25s")
def index(sample: Sample, out: Path) -> Iterator[Ways]:
    theirs = call(peers.bm25s_index_pages, sample.crawl, sample.bench.workers, out)
    yield Ways(*page_job(sample, out, ["index"], "ibex.search.build_index"), theirs)


@on_distinct_pages("search", peer="bm25s")
def search(sample: Sample, out: Path) -> Iterator[Ways]:
    query = next(iter(sample.titles.values()))
    yield Ways(
        [IBEX, "search", sample.index, query],
        python("print(ibex.search.open_index({}).search({}))", sample.index, query),
        call(peers.bm25s_search, sample.peer_index, [query]),
    )


@on_distinct_pages("serve")
def serve(sample: Sample, out: Path) -> Iterator[Ways]:
    """Start, answer the queries in turn, and stop."""
    code = "ibex.search.serve({}, port=0, on_ready=lambda url: print(url, flush=True))"
    servers = [IBEX, "serve", sample.index, "--port", 0], python(code, sample.index)
    yield Ways(*(call(start_and_ask, list(map(str, each)), list(sample.titles.values())) for each in servers))


@on_distinct_pages("train-ranker")
def train_ranker(sample: Sample, out: Path) -> Iterator[Ways]:
    queries, qrels = sample.judged
    yield Ways(
        [IBEX, "train-ranker", sample.index, "--queries", queries, "--qrels", qrels],
        python("ibex.search.train_ranker({}, queries={}, qrels={})", sample.index, queries, qrels),
    )
