import time

import pytest

import ibex
from ibex.archive.remote.robots import Robots
from tests.crawl.servers import Answer, in_turn, page, redirect

PAGES = {"/": page("home", "/a", "/secret/b"), "/a": page("a"), "/secret/b": page("b")}
PLAIN = {"Content-Type": "text/plain"}


def robots(text, status=200):
    return {"/robots.txt": Answer(text, status, PLAIN)}


def test_defaults_pause_a_second_and_obey_robots(serve, crawl):
    site = serve(PAGES | robots("User-agent: *\nDisallow: /secret"))
    summary = ibex.crawl.fetch(site.url, out=crawl.out)
    assert sorted(site.paths) == ["/", "/a", "/robots.txt", "/sitemap.xml"]
    assert min(site.gaps()) >= 1
    assert summary.exit_code == 0
    assert crawl.problems() == {"/secret/b": ("robots", "forbidden by robots.txt")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffUser-agent: *\r\nDisallow: /secret/", ["/", "/a"]),
        ("User-agent: *\nDisallow: /\n\nUser-agent: LabBot\nDisallow: /a$", ["/", "/secret/b"]),
        ("User-agent: *\nDisallow: /*/\nAllow: /secret/b", ["/", "/a", "/secret/b"]),
        ("User-agent: lab.example\nDisallow: /", ["/", "/a", "/secret/b"]),
        ("User-agent: *\nDisallow: /a\n" + "# padding\n" * 200_000, ["/", "/secret/b"]),
        ("User-agent: Lab\nAllow: /\n\nUser-agent: *\nDisallow: /a", ["/", "/secret/b"]),
        ("User-agent: *\rAllow: /\r\rUser-agent: labbot/1.0 # old\rDisallow: /a", ["/", "/secret/b"]),
        ("User-agent: *\nDisallow: /a".encode("utf-16"), ["/", "/secret/b"]),
    ],
    ids=[
        "bom",
        "own-group",
        "longest-match",
        "contact-is-no-name",
        "huge",
        "part-of-name",
        "version",
        "utf-16",
    ],
)
def test_robots_rules(serve, crawl, text, expected):
    site = serve(PAGES | robots(text))
    crawl(site.url, agent="LabBot/2.0", contact="https://lab.example")
    assert crawl.stored() == expected
    assert site.log[0].headers["User-Agent"] == "LabBot/2.0 (+https://lab.example)"


@pytest.mark.parametrize(
    "line", ["Foo: bar", "Crawl-delay: 3", "Sitemap: /s.xml", "Request-rate: 1/3", "junk"]
)
def test_only_a_rule_ends_a_run_of_user_agent_lines(line):
    rules = Robots(f"User-agent: ibex\n{line}\nUser-agent: *\nDisallow: /", "ibex", 0)
    assert not rules.allows("http://site.example/a")


@pytest.mark.parametrize(
    ("text", "allowed", "delay"),
    [
        ("User-agent: ibex\nFoo: bar\nUser-agent: other\nCrawl-delay: 3\nDisallow: /", False, 3),
        ("User-agent: ibex\nDisallow:\nUser-agent: *\nCrawl-delay: 3\nDisallow: /", True, 0),
        ("User-agent: other\nCrawl-delay: 900\n\nUser-agent: *\nDisallow: /", False, 0),
    ],
)
def test_a_delay_is_for_the_agents_above_it(text, allowed, delay):
    rules = Robots(text, "ibex", 0)
    assert (rules.allows("http://site.example/a"), rules.delay) == (allowed, delay)


def test_an_allowed_index_page_does_not_allow_its_folder():
    rules = Robots("User-agent: *\nDisallow: /docs/\nAllow: /docs/index.html", "ibex", 0)
    assert rules.allows("http://site.example/docs/index.html")
    assert not rules.allows("http://site.example/docs/")


@pytest.mark.parametrize("status", [401, 403, 404])
def test_robots_4xx_allows_everything(serve, crawl, status):
    crawl(serve(PAGES | robots("User-agent: *\nDisallow: /", status)).url)
    assert crawl.stored() == sorted(PAGES)


def test_robots_5xx_forbids_everything_until_it_answers(serve, crawl):
    site = serve(PAGES | robots("", 503))
    with pytest.raises(ibex.UsageError, match=r"robots.txt could not be read \(HTTP 503\)"):
        crawl(site.url, site.url + "/a")
    assert site.paths == ["/robots.txt"] * 3
    site.routes |= robots("")
    assert crawl(site.url).exit_code == 0
    assert crawl.stored() == sorted(PAGES)


def test_robots_is_followed_through_redirects_and_rules_the_targets_of_redirects(serve, crawl):
    rules = Answer("User-agent: *\nDisallow: /secret", headers=PLAIN)
    site = serve(PAGES | {"/robots.txt": redirect("/rules"), "/rules": rules, "/a": redirect("/secret/c")})
    crawl(site.url)
    assert not [path for path in site.paths if "secret" in path]


def test_a_forbidden_seed_is_reported_and_asked_for_again_by_the_next_run(serve, crawl):
    site = serve(PAGES | robots("User-agent: *\nDisallow: /"))
    with pytest.raises(ibex.UsageError, match=r"forbidden by robots\.txt"):
        crawl(site.url)
    site.routes |= robots("")
    assert crawl(site.url).pages == 3


def test_parameters_keep_the_order_that_robots_rules_expect(serve, crawl):
    home = page("home", "/find?q=1&a=2", "/list?z=1&b=2", "/list?b=2&z=1")
    site = serve({"/": home, "/list?z=1&b=2": page("list")} | robots("User-agent: *\nDisallow: /find?q="))
    crawl(site.url, sitemaps=False)
    assert site.paths == ["/robots.txt", "/", "/list?z=1&b=2"]


def test_crawl_delay_holds_across_lanes_and_runs(serve, crawl):
    site = serve(PAGES | robots("User-agent: *\nCrawl-delay: 0.3"))
    crawl(site.url, max_pages=1, sitemaps=False)
    crawl(site.url, per_host=4, sitemaps=False)
    starts = [visit.start for visit in site.log]
    assert len(starts) == 4
    assert min(site.gaps()[:2]) >= 0.3 and starts[3] - site.log[1].end >= 0.6


def test_one_request_at_a_time_to_a_host_while_other_hosts_go_on(serve, crawl):
    def after_the_other_site(request):
        deadline = time.monotonic() + 20
        while len(quick.log) < 5 and time.monotonic() < deadline:
            time.sleep(0.01)
        return page(f"slow {request.path}")

    quick = serve(PAGES, "127.0.0.2")
    slow = serve({"/robots.txt": Answer(status=404), "*": after_the_other_site})
    crawl(slow.url + "/1", slow.url + "/2", quick.url)
    assert quick.log[4].start < slow.log[1].end
    assert min(slow.gaps()) >= 0


def test_retry_after_and_backing_off(serve, crawl):
    busy = Answer(status=429, headers={"Retry-After": "1"})
    site = serve({"/": page("home", "/a"), "/a": in_turn(busy, Answer(status=503), page("a"))})
    assert crawl(site.url, sitemaps=False).exit_code == 0
    assert site.paths == ["/robots.txt", "/", "/a", "/a", "/a"]
    assert min(site.gaps()[2:]) >= 1
    assert crawl.stored() == ["/", "/a"]


@pytest.mark.parametrize("value", ["86400", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_a_long_retry_after_leaves_the_host_to_a_later_run(serve, crawl, value):
    site = serve(PAGES | {"/a": Answer(status=503, headers={"Retry-After": value})})
    for _ in range(2):
        summary = crawl(site.url, sitemaps=False)
        assert (summary.exit_code, summary.counters["waiting"]) == (3, 2)
        assert "asks for a pause until" in str(summary.warnings())
    assert site.paths == ["/robots.txt", "/", "/a"]


def test_a_host_that_keeps_failing_is_left(serve, crawl, monkeypatch):
    monkeypatch.setattr("ibex.crawl.fetching.hosts._MAX_BACKOFF", 0.01)
    site = serve({"/": page("home", *"abcdefgh"), "*": Answer(status=503)} | robots(""))
    summary = crawl(site.url, sitemaps=False)
    assert (len(site.log), summary.counters["waiting"], summary.exit_code) == (2 + 5 * 3, 3, 3)
    site.routes["*"] = lambda request: page(request.path)
    summary = crawl(site.url, sitemaps=False)
    assert (summary.pages, summary.exit_code) == (9, 0)


@pytest.mark.parametrize(
    ("head", "header", "expected"),
    [
        ('<meta name="ROBOTS" content="NOINDEX">', "", ["/", "/b"]),
        ('<meta name="robots" content="index, nofollow">', "", ["/", "/a"]),
        ('<meta name="ibex" content="none">', "", ["/"]),
        ('<meta name="otherbot" content="none">', "", ["/", "/a", "/b"]),
        ('<meta name="robots" content="max-image-preview:none">', "", ["/", "/a", "/b"]),
        ("", "max-snippet: 5, noindex", ["/", "/b"]),
        ("", "otherbot: noindex, nofollow", ["/", "/a", "/b"]),
        ("", "otherbot: noindex, ibex: nofollow", ["/", "/a"]),
    ],
)
def test_noindex_and_nofollow(serve, crawl, head, header, expected):
    marked = Answer(page("a", "/b", head=head), headers={"X-Robots-Tag": header})
    site = serve(
        {"/": '<a href="/a">a</a><a href="/ad" rel="nofollow">ad</a>', "/a": marked, "/b": page("b")}
    )
    crawl(site.url)
    assert crawl.stored() == expected
    assert "/ad" not in site.paths
