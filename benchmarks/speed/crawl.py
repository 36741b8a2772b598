"""Crawl speed beside Scrapy, and speed and memory with a frontier of millions.

Both crawl Debian's python3-doc from an nginx that the benchmark starts on loopback.
"""

import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from benchmarks.measure import IBEX, Check, Measured, call, run
from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from ibex.crawl.storage.folder import state_path
from tests.crawl.servers import REAL_SITE, nginx

CONCURRENCY = 16
SMALL = 20_000  # Gives every host a whole copy of the site, so both frontiers yield the same mix of pages.
NO_DELAY = ("--delay", 0, "--concurrency", CONCURRENCY, "--per-host", CONCURRENCY)
# Each page names its own address, so that no crawler can skip it as a duplicate.
DISTINCT_PAGES = "sub_filter '<head>' '<head><!-- $server_addr$request_uri -->';"
COPIES = f"{DISTINCT_PAGES} rewrite ^/copy-[a-z]+(/.*) $1;"
# The worst case for a frontier on disk: pages that cost nothing to read, with links that land anywhere in it.
SCATTERED = (
    "location ~ ^/[0-9a-f]+$ { default_type text/html; "
    + "".join(f'if ($request_id ~ "^.{{{n}}}(.{{6}})") {{ set $link{n} $1; }}' for n in range(20))
    + f"return 200 '$request_id{''.join(f'<a href=/$link{n}>link</a>' for n in range(20))}'; }}"
)


def crawl(out: Path, *words: object) -> tuple[Measured, dict[str, int]]:
    measured = run([IBEX, "crawl", *words, "--out", out, *NO_DELAY])
    return measured, json.loads((out / "run.json").read_text())["counters"]


def html_pages(out: Path) -> int:
    return len(pd.read_parquet(out / "pages").query("outcome == 'stored' and media_type == 'text/html'"))


def beside_scrapy(bench: Bench) -> Iterator[Check]:
    out = bench.out()
    with nginx(REAL_SITE, bench.scaled(3), DISTINCT_PAGES) as server:
        seeds = [f"{url}/index.html" for url in server.urls]
        ours, _ = crawl(out, *seeds, "--max-pages", 100_000)
        theirs = run(call(peers.scrapy, seeds, CONCURRENCY))
    stored, seen = html_pages(out), int(theirs.stdout)
    yield Check("HTML pages stored by ibex", stored)
    yield Check("HTML pages seen by Scrapy", seen)
    yield Check("ibex, pages a second", stored / ours.seconds)
    yield Check("Scrapy, pages a second", seen / theirs.seconds)
    yield Check("Times Scrapy's speed", stored / ours.seconds / (seen / theirs.seconds), 2)


def copied_urls(hosts: list[str], count: int) -> Iterable[str]:
    """The real site's pages under many prefixes: all can be fetched, and all link into the frontier."""
    paths = sorted(path.relative_to(REAL_SITE).as_posix() for path in REAL_SITE.rglob("*.html"))
    for copy, start in enumerate(range(0, count, len(paths))):
        name = "".join(chr(ord("a") + int(digit)) for digit in str(copy))
        yield from (f"{hosts[copy % len(hosts)]}/copy-{name}/{path}" for path in paths[: count - start])


def spread_urls(hosts: list[str], count: int) -> Iterable[str]:
    each = count // len(hosts)
    return (f"{host}/{number * 16**6 // each:06x}" for host in hosts for number in range(each))


def load(out: Path, urls: Iterable[str]) -> tuple[Measured, dict[str, int]]:
    seeds = out.with_suffix(".txt")
    with seeds.open("w") as file:
        file.writelines(f"{url}\n" for url in urls)
    return crawl(out, "--seeds", seeds, "--max-pages", 1)


def large_frontiers(bench: Bench) -> Iterator[Check]:
    scratch, size, pages = bench.scratch, bench.scaled(5_000_000), bench.scaled(2500)
    kinds = {"Real pages": (COPIES, copied_urls, pages), "Worst case": (SCATTERED, spread_urls, 4 * pages)}
    with ExitStack() as servers:
        loads = {}
        with ThreadPoolExecutor() as pool:  # Loading has no target of speed, so all load at once.
            for kind, (directives, urls, _) in kinds.items():
                hosts = servers.enter_context(nginx(REAL_SITE, 20, directives)).urls
                for name, count in (("small", SMALL), ("large", size)):
                    loads[kind, name] = pool.submit(load, scratch / f"{kind} {name}", urls(hosts, count))
        os.sync()  # Or the crawls would wait for the disk to take the seed lists.
        for kind, (*_, budget) in kinds.items():
            _, (loading, counters) = (loads[kind, name].result() for name in ("small", "large"))
            folders = [scratch / f"{kind} {name}" for name in ("small", "large")]
            small, large = (crawl(folder, "--max-pages", 1 + budget)[0] for folder in folders)
            yield Check(f"{kind}: URLs in the large frontier", counters["waiting"])
            yield Check(f"{kind}: seconds to load it", loading.seconds)
            yield Check(f"{kind}: state on disk, MB", state_path(folders[1]).stat().st_size / 1e6)
            yield Check(f"{kind}: peak memory, MB", max(loading.peak_mb, large.peak_mb), 500, at_least=False)
            yield Check(f"{kind}: pages a second, small frontier", budget / small.seconds)
            yield Check(f"{kind}: pages a second, large frontier", budget / large.seconds)
            yield Check(f"{kind}: share of the small one's speed", small.seconds / large.seconds, 0.8)
