import gzip
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ibex
from ibex.crawl import sitemaps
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


TRAPS = {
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
    monkeypatch.setattr("ibex.crawl.traps._MAX_CHAIN", 50)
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
    monkeypatch.setattr("ibex.crawl.traps._MAX_NUMBERED", 5)
    site = serve({f"/p/{n}": page(f"Table {n}", f"/p/{n + 1}") for n in range(30)})
    assert crawl(f"{site.url}/p/0", max_pages=budget).pages == pages
