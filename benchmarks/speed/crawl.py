"""Crawl speed beside Scrapy, and speed and memory with a frontier of millions.

Both crawl Debian's python3-doc from an nginx that the benchmark starts on loopback.
"""

import json
import statistics
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
import pandas as pd

from benchmarks.measure import IBEX, Check, Measured, report, run
from tests.crawl.servers import REAL_SITE, nginx

CONCURRENCY = 16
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
# Scrapy stores nothing here, while ibex writes archives, its state and the link graph.
SPIDER = f"""
import sys
from urllib.parse import urlsplit
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

hosts = [urlsplit(url).hostname for url in sys.argv[1:]]
pages = []

class Site(CrawlSpider):
    name, start_urls, allowed_domains = "site", sys.argv[1:], hosts
    rules = [Rule(LinkExtractor(allow=r"^http://127\\.0\\.0\\."), callback="count", follow=True)]

    def count(self, response):
        if isinstance(response, HtmlResponse):
            pages.append(response.url)

process = CrawlerProcess(dict(
    CONCURRENT_REQUESTS={CONCURRENCY}, CONCURRENT_REQUESTS_PER_DOMAIN={CONCURRENCY}, DOWNLOAD_DELAY=0,
    ROBOTSTXT_OBEY=True, COOKIES_ENABLED=False, HTTPPROXY_ENABLED=False, TELNETCONSOLE_ENABLED=False,
    REMOTE_CONTROL_ENABLED=False, LOG_LEVEL="ERROR", CLOSESPIDER_TIMEOUT=900, CLOSESPIDER_PAGECOUNT=100_000,
))
process.crawl(Site)
process.start()
print(len(pages))
"""


def crawl(out: Path, *words: object) -> tuple[Measured, dict[str, int]]:
    measured = run([IBEX, "crawl", *words, "--out", out, *NO_DELAY])
    return measured, json.loads((out / "run.json").read_text())["counters"]


def html_pages(out: Path) -> int:
    return len(pd.read_parquet(out / "pages").query("outcome == 'stored' and media_type == 'text/html'"))


def against_scrapy(scratch: Path, sites: int, repeats: int) -> Iterator[Check]:
    ours, theirs = [], []
    with nginx(REAL_SITE, sites, DISTINCT_PAGES) as server:
        seeds = [f"{url}/index.html" for url in server.urls]
        for repeat in range(repeats):
            measured, _ = crawl(scratch / f"sites-{repeat}", *seeds, "--max-pages", 100_000)
            ours.append(html_pages(scratch / f"sites-{repeat}") / measured.seconds)
            measured = run([sys.executable, "-c", SPIDER, *seeds])
            theirs.append(int(measured.stdout) / measured.seconds)
    yield Check("HTML pages stored by ibex", html_pages(scratch / "sites-0"))
    yield Check("HTML pages seen by Scrapy", int(measured.stdout))
    yield Check("ibex, pages a second", statistics.median(ours))
    yield Check("Scrapy, pages a second", statistics.median(theirs))
    yield Check("Times Scrapy's speed", statistics.median(ours) / statistics.median(theirs), 2)


def copied_urls(hosts: list[str], count: int) -> Iterable[str]:
    """The real site's pages under many prefixes: all can be fetched, and all link into the frontier."""
    paths = sorted(path.relative_to(REAL_SITE).as_posix() for path in REAL_SITE.rglob("*.html"))
    for number in range(count):
        copy, place = divmod(number, len(paths))
        name = "".join(chr(ord("a") + int(digit)) for digit in str(copy))
        yield f"{hosts[copy % len(hosts)]}/copy-{name}/{paths[place]}"


def spread_urls(hosts: list[str], count: int) -> Iterable[str]:
    each = count // len(hosts)
    return (f"{host}/{number * 16**6 // each:06x}" for host in hosts for number in range(each))


def large_frontier(scratch: Path, kind: str, size: int, pages: int, repeats: int) -> Iterator[Check]:
    directives, urls, target = {
        "Real pages": (COPIES, copied_urls, 0.8),
        "Worst case": (SCATTERED, spread_urls, None),
    }[kind]
    sizes = {"small": 2 * pages * repeats, "large": size}
    rates: dict[str, list[float]] = {name: [] for name in sizes}
    peaks = []
    with nginx(REAL_SITE, 20, directives) as server:
        for name, count in sizes.items():
            seeds = scratch / f"{name}.txt"
            with seeds.open("w") as file:
                file.writelines(f"{url}\n" for url in urls(server.urls, count))
            loading, counters = crawl(scratch / name, "--seeds", seeds, "--max-pages", 1)
            peaks.append(loading.peak_mb)
        for repeat in range(1, repeats + 1):
            for name in sizes:
                measured, _ = crawl(scratch / name, "--max-pages", 1 + repeat * pages)
                rates[name].append(pages / measured.seconds)
                peaks.append(measured.peak_mb)
    small, large = (statistics.median(rates[name]) for name in sizes)
    yield Check(f"{kind}: URLs in the large frontier", counters["waiting"])
    yield Check(f"{kind}: seconds to load it", loading.seconds)
    yield Check(f"{kind}: state on disk, MB", (scratch / "large/state/crawl.sqlite").stat().st_size / 1e6)
    yield Check(f"{kind}: peak memory, MB", max(peaks), 500, at_least=False)
    yield Check(f"{kind}: pages a second, small frontier", small)
    yield Check(f"{kind}: pages a second, large frontier", large)
    yield Check(f"{kind}: share of the small one's speed", large / small, target)


@click.command()
@click.option("--sites", default=10, help="Copies of the site in the comparison with Scrapy; 0 skips it.")
@click.option("--frontier", default=5_000_000, help="URLs in the large frontier; 0 skips it.")
@click.option("--pages", default=5000, help="Pages fetched in each run on a frontier.")
@click.option("--repeats", default=3, help="Runs of each kind, in turn. The median counts.")
def main(sites: int, frontier: int, pages: int, repeats: int) -> None:
    """Time whole `ibex crawl` processes."""
    checks: list[Check] = []
    if sites:
        with tempfile.TemporaryDirectory() as scratch:
            checks += against_scrapy(Path(scratch), sites, repeats)
    for kind in ("Real pages", "Worst case") if frontier else ():
        with tempfile.TemporaryDirectory() as scratch:
            checks += large_frontier(Path(scratch), kind, frontier, pages, repeats)
    report(checks)


if __name__ == "__main__":
    main()
