import calendar
import gzip
import random
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ibex
from ibex.crawl.reading import sitemaps
from ibex.errors import PageRefused
from tests.crawl.servers import Answer, html_urls, page, redirect

XML = {"Content-Type": "application/xml"}
HOSTS = ["site.example", "www.site.example", "blog.site.example", "other.example"]


def sitemap(root, item, *urls):
    items = "".join(f"<{item}><loc> {url} </loc></{item}>" for url in urls)
    return (
        f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'
    )


@pytest.fixture
def web(pretend_web, dns):
    for host in HOSTS:
        dns[host] = ["93.184.216.34"]
        pretend_web.sites[host] = {"/": page(host, *(f"http://{other}/" for other in HOSTS))}
    return pretend_web


@pytest.mark.parametrize(("scope", "count"), [("site", 2), ("domain", 3), ("any", 4)])
def test_scopes(web, crawl, scope, count):
    crawl("http://site.example", scope=scope)
    assert {visit.headers["Host"] for visit in web.log} == set(HOSTS[:count])


def test_a_seed_that_has_moved_is_crawled_where_it_is_now(web, crawl):
    web.sites["other.example"] = {"/": redirect("http://site.example/", 301)}
    assert crawl("http://other.example").pages == 2


def test_a_passing_redirect_to_another_domain_does_not_open_it(web, crawl):
    web.sites["other.example"] = {"/": redirect("http://site.example/")}
    summary = crawl("http://other.example")
    assert (summary.pages, summary.exit_code) == (1, 3)
    assert "give it as a seed" in str(summary.warnings())


def test_parts_divide_domains_with_no_overlap(web, tmp_path):
    seeds = [f"http://{host}/" for host in HOSTS]
    for number in (1, 2):
        ibex.crawl.fetch(seeds, out=tmp_path / str(number), part=(number, 2), scope="any", delay=0)
    shares = [html_urls(tmp_path / str(number)) for number in (1, 2)]
    assert sorted(filter(None, shares), key=len) == [seeds[3:], sorted(seeds[:3])]


def test_filters_spare_the_seed_and_can_change_between_runs(serve, crawl):
    site = serve(
        {"/": page("home", "/docs/a", "/docs/old", "/shop", "/logo.PNG"), "*": lambda r: page(r.path)}
    )
    crawl(site.url, include="/docs/", exclude=["old$"])
    assert crawl.stored() == ["/", "/docs/a"]
    crawl(site.url)
    assert crawl.stored() == ["/", "/docs/a", "/docs/old", "/shop"]


def test_reads_sitemaps_named_by_robots(serve, crawl):
    site = serve({"/": page("home"), "/hidden?a=1&b=2": page("hidden"), "/listed": page("listed")})
    urls = sitemap("urlset", "url", f"{site.url}/hidden?a=1&b=2", "http://other.example/")
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
        "/index.xml": Answer(
            sitemap("sitemapindex", "sitemap", "/a.xml.gz", "/b.txt", "/index.xml"), headers=XML
        ),
        "/a.xml.gz": Answer(gzip.compress(urls.encode()), headers={"Content-Type": "application/gzip"}),
        "/b.txt": Answer(f"{site.url}/listed\r\n", headers={"Content-Type": "text/plain"}),
    }
    assert crawl(site.url).pages == 3
    assert crawl.stored() == ["/", "/hidden?a=1&b=2", "/listed"]


@pytest.mark.parametrize("seed", ["/", "/sitemap.xml"])
def test_finds_the_usual_sitemap_and_takes_one_as_a_seed(serve, crawl, seed):
    site = serve({"/": page("home"), "/hidden": page("hidden")})
    site.routes["/sitemap.xml"] = Answer(sitemap("urlset", "url", site.url, "/hidden"), headers=XML)
    crawl(site.url + seed)
    assert crawl.stored() == ["/", "/hidden"]


def test_a_missing_sitemap_that_redirects_does_not_cost_the_page(serve, crawl):
    routes = {"/": page("home", *"abc"), "/c": page("c", "/help"), "/help": page("help")}
    crawl(serve(routes | {"/sitemap.xml": redirect("/help")}).url, top=1)
    assert crawl.stored() == ["/", "/c", "/help"]


def test_a_sitemap_cannot_read_files_or_unzip_without_end(tmp_path):
    (tmp_path / "secret").write_text("secret")
    body = f'<!DOCTYPE u [<!ENTITY e SYSTEM "file://{tmp_path}/secret">]><urlset><url><loc>/a&e;</loc></url></urlset>'
    assert list(sitemaps.addresses_in(body.encode())) == [("/a", False)]
    with pytest.raises(PageRefused, match="larger than 50 MB"):
        list(sitemaps.addresses_in(gzip.compress(b" " * (sitemaps.MAX_BYTES + 1), 1)))


@given(st.integers(0, 200), st.binary(max_size=8))
def test_a_damaged_sitemap_gives_addresses_or_a_refusal(place, noise):
    body = sitemap("urlset", "url", "http://site.example/a", "http://site.example/b").encode()
    try:
        found = list(sitemaps.addresses_in(body[:place] + noise))
    except PageRefused:
        found = []
    assert (("http://site.example/a", False) in found) or place < body.index(b"</url>") + 6


def endless(make_page):
    def route(request):
        digits = "".join(filter(str.isdigit, request.path.rpartition("=")[2]))
        return make_page(request.path, int(digits or 0))

    return {"/robots.txt": Answer(status=404), "/sitemap.xml": Answer(status=404), "*": route}


def month(path, number):
    name = ["January", "February", "March", "April"][number % 4]
    days = " ".join(map(str, range(1, 28 + number % 4)))
    return page(f"{name} {number} {days}", f"/events?month={number + 1}", f"/events?month={number + 7}")


def token():
    return f"{random.getrandbits(128):032x}"


def month_grid(path, number):
    year, month = divmod(2026 * 12 + number, 12)
    weeks = calendar.Calendar().monthdatescalendar(year, month + 1)
    rows = ([week[0].isocalendar().week, *(day.day for day in week)] for week in weeks)
    grid = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return page(
        f"{calendar.month_name[month + 1]} {year}<table>{grid}</table>", f"/events?month={number + 1}"
    )


def empty_day(path, _):
    day = date.fromisoformat(path[5:]) if path != "/" else date(2026, 1, 1)
    return page(
        f"{day:%A, %B %d, %Y} ({day:%d.%m.%y}): no events. Call 555 0100", f"/day/{day + timedelta(1)}"
    )


TRAPS = {
    "month-grid": month_grid,
    "empty-day": empty_day,
    "calendar": month,
    "dated-path": lambda path, number: page(
        f"No events {number}", f"/on/{2000 + number // 100 % 1000 + 1}/01"
    ),
    "session-in-query": lambda path, _: page(
        f"You are {token()}", *(f"/{name}?v={token()}" for name in "abc")
    ),
    "session-in-path": lambda path, _: page("Welcome", *(f"/{token()}/{name}" for name in "abc")),
    "relative-link": lambda path, _: page(path, "more/"),
    "growing-query": lambda path, _: page(path, f"{path}{'&' if '?' in path else '?'}print=1"),
    "empty-results": lambda path, number: page("No results", f"/list?page={number + 1}"),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_traps_end_soon_and_are_reported(serve, crawl, trap):
    site = serve(endless(TRAPS[trap]))
    assert crawl(site.url).exit_code == 0
    assert len(site.log) < 100
    assert set(crawl.table("problems").kind) == {"trap"}


def test_a_page_that_answers_every_address_does_not_branch_without_end(serve, crawl):
    site = serve(endless(lambda path, _: page(f"No {path} here", "a/", "news/", "shop/", "help/", "jobs/")))
    crawl(site.url)
    assert len(site.log) < 600
    assert set(crawl.table("problems").kind) == {"trap"}


def test_a_page_about_sitemaps_is_a_page(serve, crawl):
    crawl(serve({"/": "<p>Start with <urlset > and go on"}).url)
    assert crawl.stored() == ["/"]


def test_an_endless_counter_ends_at_the_limit_on_chains(serve, crawl, monkeypatch):
    monkeypatch.setattr("ibex.crawl.reading.traps._MAX_CHAIN", 50)
    assert crawl(serve(endless(lambda path, number: page(path, f"/n/{number + 1}"))).url).pages == 53


def spelled(number):
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


@pytest.mark.parametrize(
    "make_page",
    [
        lambda _, n: page(f"Price: {n}", f"/item?id={min(n + 1, 120)}"),
        lambda _, n: page(f"Posts on {spelled(n)}", f"/blog?month={min(n + 1, 120)}"),
        lambda _, n: page(f"<img src=/{n}.jpg>", f"/photo?id={min(n + 1, 120)}"),
    ],
    ids=["numbered-items", "monthly-archive", "gallery"],
)
def test_long_chains_of_real_pages_are_no_traps(serve, crawl, make_page):
    assert crawl(serve(endless(make_page)).url).pages == 121


@pytest.mark.parametrize(
    "content",
    [
        lambda n: f"Rate: 1.{n:04}",
        lambda n: f"<table><tr><td>High<td>{n % 9 + 10}<td>Low<td>{n % 7}</table>",
        lambda n: f"Gold: {2100 + n}",
        lambda n: f"<img src=/strips/{n}.png>",
        lambda n: f"<a href=/files/{n}.pdf rel=nofollow>Download</a>",
        lambda n: f"Word of the day: mar{spelled(n)}",
    ],
    ids=["rates", "weather", "like-a-year", "pictures", "documents", "like-a-month"],
)
def test_dated_pages_with_content_of_their_own_are_no_calendar(serve, crawl, content):
    days = [date(2026, 1, 1) + timedelta(n) for n in range(61)]
    site = serve(
        {
            f"/on/{day}": page(f"{day:%d %B %Y} <p>{content(n)}", f"/on/{days[n + 1]}")
            for n, day in enumerate(days[:-1])
        }
    )
    assert crawl(f"{site.url}/on/{days[0]}").pages == 60


ATOM = 'xmlns="http://www.w3.org/2005/Atom"'


@pytest.mark.parametrize(
    "entry",
    [
        '<url><x:link xmlns:x="x" rel="alternate" hreflang="de" href="/de"/><loc>/page</loc></url>',
        '<url><i:loc xmlns:i="i">/photo</i:loc><loc>/page</loc></url>',
        f'<entry {ATOM}><link rel="replies" href="/talk"/><link href="/page"/></entry>',
        f'<entry {ATOM}><link type="application/pdf" href="/pdf"/><link href="/page"/></entry>',
        f'<item><link {ATOM} href="/hub"/><guid>http://a.example/?p=1</guid><link>/page</link></item>',
    ],
    ids=["translation", "picture", "atom", "atom-pdf", "rss"],
)
def test_the_page_of_an_entry_need_not_be_its_first_link(entry):
    assert list(sitemaps.addresses_in(f"<urlset>{entry}</urlset>".encode())) == [("/page", False)]


def setting_cookie(target):
    return Answer(status=302, headers={"Location": target, "Set-Cookie": "ok=1; Path=/"})


COOKIE_CHECKS = {
    "to-itself": lambda path: {"": setting_cookie(path)},
    "to-a-twin": lambda path: {"": setting_cookie(f"{path}?checked")},
    "by-another": lambda path: {"": redirect(f"/set?back={path}"), f"/set?back={path}": setting_cookie(path)},
    "then-a-check": lambda path: {
        "": setting_cookie(f"/set?back={path}"),
        f"/set?back={path}": redirect(path),
    },
}


@pytest.mark.parametrize("name", COOKIE_CHECKS)
def test_a_page_that_redirects_to_set_a_cookie_is_stored(serve, crawl, name):
    pages, routes = {"/": page("home", "/a", "/b"), "/a": "<p>a", "/b": "<p>b"}, {}
    for path, html in pages.items():
        others = COOKIE_CHECKS[name](path)
        without = others.pop("")
        routes |= others | dict.fromkeys(
            [path, f"{path}?checked"],
            lambda request, html=html, without=without: (
                html if request.headers["Cookie"] == "ok=1" else without
            ),
        )
    site = serve(routes)
    assert crawl(site.url).exit_code == 0
    assert [url.removesuffix("?checked") for url in crawl.stored()] == list(pages)
    summary = crawl(refresh=True)
    assert (summary.counters["unchanged"], summary.exit_code) == (3, 0)


def test_a_cookie_that_no_page_needs_does_not_change_the_crawl(serve, crawl):
    site = serve({"/": page("home", "/german", "/1"), "/german": setting_cookie("/")})
    site.routes |= {f"/{n}": page(n, f"/{n + 1}") for n in range(1, 5)}
    assert crawl(site.url).pages == 5
    assert not any(visit.headers["Cookie"] for visit in site.log)


@pytest.mark.parametrize("is_needed", [False, True])
def test_a_page_that_a_link_names_gets_a_cookie_only_if_it_needs_one(serve, crawl, is_needed):
    without = redirect("/set") if is_needed else "without"
    site = serve({"/": page("home", "/set", "/z"), "/set": setting_cookie("/z")})
    site.routes["/z"] = lambda request: "with" if request.headers["Cookie"] else without
    crawl(site.url, f"{site.url}/set", top=1)
    assert site.paths.index("/set") < site.paths.index("/z")
    assert [visit.headers["Cookie"] for visit in site.log if visit.path == "/z"] == [None] + [
        "ok=1"
    ] * is_needed
    assert crawl.stored() == ["/", "/z"]


def test_a_later_run_gets_the_cookie_anew(serve, crawl):
    site = serve({"/set": setting_cookie("/")})
    for path, html in {"/": page("home", "/a"), "/a": "<p>a"}.items():
        site.routes[path] = lambda request, html=html: html if request.headers["Cookie"] else redirect("/set")
    assert [crawl(site.url, max_pages=budget).pages for budget in (1, 2)] == [1, 2]


def test_a_loop_that_sets_ever_new_cookies_ends(serve, crawl):
    def to(target):
        return lambda _: Answer(status=302, headers={"Location": target, "Set-Cookie": f"t={token()}"})

    site = serve({"/": page("home", "/a", "/c"), "/a": to("/b"), "/b": to("/a"), "/c": to("/c")})
    assert crawl(site.url).problem_count == 2
    assert len(site.log) < 20


def test_a_redirect_that_only_adds_a_session_id_is_followed(serve, crawl):
    site = serve(
        {"/": redirect("/?PHPSESSID=abc"), "/?PHPSESSID=abc": page("home", "/a?PHPSESSID=d"), "/a": "a"}
    )
    crawl(site.url)
    assert crawl.stored() == ["/?PHPSESSID=abc", "/a"]


def test_a_query_is_sent_in_the_encoding_of_its_page(serve, crawl):
    headers = {"Content-Type": "text/html; charset=windows-1251"}
    site = serve({"/": Answer(page("home", "/я?q=я&n=1").encode("cp1251"), headers=headers)})
    crawl(site.url)
    assert "/%D1%8F?q=%FF&n=1" in site.paths


def test_a_doubled_content_type_is_still_html(serve, crawl):
    home = Answer(page("home", "/a"), headers={"Content-Type": "text/html, text/html"})
    assert crawl(serve({"/": home, "/a": "a"}).url).pages == 2


@pytest.mark.parametrize(("budget", "pages"), [(None, 6), (20, 20)])
def test_a_budget_lets_a_long_series_of_numbered_pages_through(serve, crawl, monkeypatch, budget, pages):
    monkeypatch.setattr("ibex.crawl.reading.traps._MAX_NUMBERED", 5)
    site = serve({f"/p/{n}": page(f"Table {n}", f"/p/{n + 1}") for n in range(30)})
    assert crawl(f"{site.url}/p/0", max_pages=budget).pages == pages
