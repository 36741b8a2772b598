import random

import fastparquet
import numpy as np
import pandas as pd
import pytest

from ibex.web.opic import opic
from tests.crawl.servers import Answer, html_urls, in_turn, page, redirect


def test_opic_equals_pagerank_with_dead_ends_and_batches():
    random = np.random.default_rng(0)
    linked = random.random((40, 40)) < 0.08
    linked[:5] = False
    walk = np.where(linked.any(axis=1, keepdims=True), linked, 1.0)
    walk /= walk.sum(axis=1, keepdims=True)
    pagerank = np.linalg.solve(np.eye(40) - 0.85 * walk.T, np.full(40, 0.15 / 40))
    sources, targets = np.nonzero(linked)
    batches = [(sources[:30], targets[:30]), (sources[30:], targets[30:])]
    assert opic(40, batches) == pytest.approx(pagerank, rel=0.01)


def hub_site():
    """Breadth first, /z-hub would come after the six sections and /a's own leaf."""
    routes = {"/": page("home", *(f"/{name}" for name in "abcdef")), "/z-hub": page("hub")}
    for name in "abcdef":
        routes[f"/{name}"] = page(name, f"/{name}-leaf", "/z-hub")
        routes[f"/{name}-leaf"] = page(f"leaf of {name}")
    return routes


@pytest.mark.parametrize("settings", [{"max_pages": 6}, {"top": 1}], ids=str)
def test_the_page_with_most_links_comes_early(serve, crawl, settings):
    site = serve(hub_site())
    crawl(site.url, sitemaps=False, **settings)
    assert site.paths[:6] == ["/robots.txt", "/", "/a", "/b", "/c", "/z-hub"]


def test_a_budget_is_exact_and_can_be_raised(serve, crawl):
    site = serve(hub_site())
    summary = crawl(site.url, max_pages=5, per_host=8, top=100)
    assert (summary.pages, len(crawl.stored()), summary.exit_code) == (5, 5, 0)
    assert crawl(site.url, max_pages=5).pages == 5
    assert crawl(site.url).counters["waiting"] == 0
    assert crawl.stored() == sorted(hub_site())
    assert len(site.paths) == len(set(site.paths))


def test_depth_counts_the_shortest_path_even_when_it_is_found_late(serve, crawl):
    fillers = {f"/{name}": page(name, "/rich") for name in "abcdef"}
    site = serve(
        fillers
        | {
            "/": page("home", *fillers, "/z-poor"),
            "/rich": page("rich", "/target"),
            "/z-poor": page("poor", "/target"),
            "/target": page("target", "/child"),
            "/child": page("child", "/too-deep"),
            "/too-deep": page("deep"),
        }
    )
    crawl(site.url, depth=3, top=1)
    assert site.paths.index("/target") < site.paths.index("/z-poor")
    assert "/child" in crawl.stored() and "/too-deep" not in site.paths
    crawl(site.url, depth=4)
    assert "/too-deep" in crawl.stored()


def test_depth_zero_fetches_the_seeds_alone(serve, crawl):
    site = serve(hub_site())
    crawl(site.url, depth=0)
    assert site.paths == ["/robots.txt", "/"]


@pytest.mark.parametrize(
    "read", [pd.read_parquet, lambda path: fastparquet.ParquetFile(str(path)).to_pandas()]
)
def test_tables_hold_the_graph_and_the_scores(serve, crawl, read):
    home = '<a href="/old">The hub</a><a href="/a">A</a><a href="/ad" rel=nofollow>Ad</a>'
    site = serve({"/": home, "/old": redirect("/hub"), "/a": page("a", "/hub"), "/hub": page("hub")})
    crawl(site.url)
    pages, links = (read(crawl.out / name) for name in ("pages", "links"))
    assert {(s.removeprefix(site.url), t.removeprefix(site.url), *rest) for s, t, *rest in links.values} == {
        ("/", "/old", "The hub", False, False),
        ("/", "/a", "A", False, False),
        ("/", "/ad", "Ad", True, False),
        ("/old", "/hub", "", False, True),
        ("/a", "/hub", "link", False, False),
    }
    assert list(pages.outcome) == ["stored", "stored", "stored", "redirect"]
    histories = np.array([1, 1.425, 1 + 2 * 0.85 * 1.425, 1.425])
    assert list(pages.opic) == pytest.approx(histories / histories.sum())


@pytest.mark.parametrize("seed", range(6))
def test_every_schedule_reaches_exactly_the_pages_within_the_depth(serve, crawl, monkeypatch, seed):
    monkeypatch.setattr("ibex.crawl.fetching.hosts._MAX_BACKOFF", 0.02)
    chance = random.Random(seed)
    sites = [serve({}, f"127.0.0.{number}") for number in (1, 2, 3)]
    places = {f"{site.url}/{number}": (site, f"/{number}") for site in sites for number in range(40)}
    links = {url: chance.sample(list(places), 2) for url in places}
    for url, (site, path) in places.items():
        ways = [target + chance.choice(["", "", "-old"]) for target in links[url]]
        site.routes[path] = in_turn(*[Answer(status=503)] * (chance.random() < 0.1), page(url, *ways))
        site.routes[f"{path}-old"] = redirect(url)
    seeds = [f"{site.url}/0" for site in sites]
    reached = set(seeds)
    for _ in range(5):
        reached |= {target for url in reached for target in links[url]}
    settings = {
        "depth": 5,
        "top": chance.choice([None, 3]),
        "per_host": chance.choice([1, 4]),
        "concurrency": 2,
    }
    crawl(*seeds, max_pages=20, **settings)
    crawl(*seeds, delay=chance.choice([0, 0.002]), **settings)
    assert html_urls(crawl.out) == sorted(reached)


def test_links_that_are_held_back_for_a_large_frontier_are_all_followed(serve, crawl, monkeypatch):
    monkeypatch.setattr("ibex.crawl.fetching.scheduler._LARGE_FRONTIER", -1)
    monkeypatch.setattr("ibex.crawl.fetching.scheduler._WAITING_FOR_EACH_HELD", 0.001)
    site = serve({f"/{n}": page(f"page {n}", f"/{2 * n}", f"/{2 * n + 1}") for n in range(1, 32)})
    assert crawl(f"{site.url}/1").pages == 31
    assert len(site.paths) == len(set(site.paths)) == 63 + 2
