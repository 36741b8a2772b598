"""Whether a crawl is complete, survives kills, is polite and puts the important pages first.

It crawls Debian's python3-doc from an nginx that the benchmark starts on loopback.
"""

import contextlib
import json
import random
import subprocess
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
import pandas as pd

import ibex
from benchmarks.measure import IBEX, Check, report, run
from tests.crawl.servers import REAL_SITE, Site, html_urls, nginx, page

LANES = 8
QUICK = ["--delay", "0", "--per-host", str(LANES), "--max-pages", "5000"]
FORBIDDEN = ("/bugs", "/genindex", "/py-modindex", "/copyright", "/library/")


def none(name: str, count: int) -> Check:
    return Check(name, count, 0, at_least=False)


def html_paths(out: Path) -> list[str]:
    return [url.split("/", 3)[3] for url in html_urls(out)]


def against_wget(scratch: Path, seed: str) -> Iterator[Check]:
    limits = ["--no-proxy", "--max-redirect=0", "--quota=500m"]
    # wget's exit code is 8 when any link is broken.
    subprocess.run(
        ["wget", "-q", "-r", "-l", "inf", "-nH", *limits, "-P", scratch / "wget", seed], timeout=300
    )
    theirs = {path.relative_to(scratch / "wget").as_posix() for path in (scratch / "wget").rglob("*.html")}
    ours = set(html_paths(scratch / "whole"))
    yield Check("HTML pages that wget reaches", len(theirs), 400)
    yield none("Pages that only one of the two has", len(ours ^ theirs))
    for command in ("harvest", "articles"):
        run([IBEX, command, scratch / "whole", "--out", scratch / command])
        pages = json.loads((scratch / command / "run.json").read_text())["pages"]
        yield Check(f"Pages read by {command}", pages, len(theirs))


def killed_crawl(scratch: Path, expected: list[str], number: int) -> tuple[int, bool, int, float]:
    """Kill a crawl and its first resumption at random moments, and let the next one finish.

    Return the kills, whether the pages differ, the faulty archives, and the requests repeated for a kill.
    """
    out, moments, kills = scratch / f"killed-{number}", random.Random(number), 0
    with nginx(REAL_SITE) as server:
        command = [IBEX, "crawl", f"{server.url}/index.html", "--out", out, *QUICK, "--archive-size", "1"]
        # Moments are counted in requests, so that they lie within the crawl however busy the machine is.
        for count in sorted(moments.sample(range(len(expected)), 2)):
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and server.requests() < count:
                    time.sleep(0.01)
                time.sleep(moments.uniform(0, 0.1))
                process.kill()
            kills += process.returncode < 0
        run(command)
        requests = Counter(path for *_, path in server.log())
    files = list((out / "archives").iterdir())
    invalid = subprocess.run([IBEX.with_name("warcio"), "check", *files]).returncode
    invalid += sum(path.suffix != ".gz" for path in files)
    return kills, html_paths(out) != expected, invalid, (requests.total() - len(requests)) / max(kills, 1)


def killed(scratch: Path, crawls: int) -> Iterator[Check]:
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(partial(killed_crawl, scratch, html_paths(scratch / "whole")), range(crawls))
        kills, different, invalid, repeated = zip(*results, strict=True)
    yield Check(f"Kills in {crawls} crawls", sum(kills), crawls)
    yield none("Crawls with another set of pages", sum(different))
    yield none("Invalid or unfinished archives", sum(invalid))
    yield Check("Most requests repeated for a kill", max(repeated), LANES, at_least=False)


def polite(scratch: Path, pages: int, crawl_delay: int | None) -> list[Check]:
    rules = ["User-agent: *", *(f"Disallow: {path}" for path in FORBIDDEN)]
    text = "\n".join(rules + ([f"Crawl-delay: {crawl_delay}"] if crawl_delay else []))
    out = scratch / f"polite-{crawl_delay}"
    with nginx(REAL_SITE, more=f"location = /robots.txt {{ return 200 '{text}'; }}") as server:
        run([IBEX, "crawl", server.url, "--out", out, "--max-pages", pages])
        log = server.log()
    label = f"Crawl-delay {crawl_delay}" if crawl_delay else "Defaults"
    problems = pd.read_json(out / "problems" / "crawl.jsonl", lines=True)
    # The log counts in milliseconds.
    pause = min(round(later[0] - earlier[1], 3) for earlier, later in pairwise(log))
    return [
        Check(f"{label}: URLs refused", sum(problems.kind == "robots"), 1),
        none(f"{label}: forbidden requests", sum(path.startswith(FORBIDDEN) for *_, path in log)),
        Check(f"{label}: shortest pause, s", pause, crawl_delay or 1),
    ]


def pagerank(links: dict[str, list[str]]) -> pd.Series:
    """Solved as a linear system, so that it shares no code with OPIC."""
    numbers, count = {url: number for number, url in enumerate(links)}, len(links)
    walk = np.zeros((count, count))
    for source, targets in links.items():
        walk[numbers[source], [numbers[target] for target in targets if target != source]] = 1
    walk[~walk.any(axis=1)] = 1
    walk /= walk.sum(axis=1, keepdims=True)
    return pd.Series(
        np.linalg.solve(np.eye(count) - 0.85 * walk.T, np.full(count, 0.15 / count)), list(links)
    )


def breadth_first(links: dict[str, list[str]], start: str) -> list[str]:
    seen, queue = {start: None}, deque([start])
    while queue:
        new = dict.fromkeys(target for target in links[queue.popleft()] if target not in seen)
        seen |= new
        queue += new
    return list(seen)


def known_graph(scratch: Path, size: int) -> Iterator[Check]:
    """A random graph in which a few pages draw most links, as on the web."""
    chance = random.Random(0)
    urls = [f"/{number}" for number in chance.sample(range(size), size)]
    appeal = [1 / (rank + 1) ** 0.8 for rank in chance.sample(range(size), size)]
    links = {url: chance.choices(urls, appeal, k=chance.randrange(12)) for url in urls}
    for number in range(1, size):
        links[urls[chance.randrange(number)]].append(urls[number])  # So that every page can be reached.
    truth, budget = pagerank(links), size // 10
    with Site({url: page(url, *targets) for url, targets in links.items()}) as site:
        scores = {}
        for name, max_pages in (("all", size), ("tenth", budget)):
            ibex.crawl.fetch(site.url + urls[0], out=scratch / name, delay=0, max_pages=max_pages)
            table = pd.read_parquet(scratch / name / "pages")
            scores[name] = pd.Series(table.opic.values, table.url.str.removeprefix(site.url))
    yield Check("Pages of the known graph scored", len(scores["all"]), size)
    yield Check("Rank correlation of OPIC and PageRank", scores["all"].rank().corr(truth.rank()), 0.9)
    by_breadth = truth[breadth_first(links, urls[0])[:budget]].sum()
    yield Check("PageRank in a tenth of the pages: breadth first", by_breadth)
    yield Check("PageRank in a tenth of the pages: ibex", truth[scores["tenth"].index].sum(), by_breadth)
    yield Check("PageRank in a tenth of the pages: best possible", truth.nlargest(budget).sum())


@click.command()
@click.option("--kills", default=20, help="Crawls to kill and resume.")
@click.option("--polite-pages", default=20, help="Pages to fetch with the default pause.")
def main(kills: int, polite_pages: int) -> None:
    """Judge `ibex crawl` by wget, the server's log and PageRank."""
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(nginx(REAL_SITE))
        # Polite crawls mostly wait, so they run beside the rest.
        waiting = stack.enter_context(ThreadPoolExecutor(2))
        politeness = waiting.map(partial(polite, scratch, polite_pages), (None, 2))
        seed = f"{server.url}/index.html"
        run([IBEX, "crawl", seed, "--out", scratch / "whole", *QUICK])
        checks = [*against_wget(scratch, seed), *killed(scratch, kills), *known_graph(scratch, 2000)]
        checks += [check for each in politeness for check in each]
    report(checks)


if __name__ == "__main__":
    main()
