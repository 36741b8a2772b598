"""Every test here runs on a fake resolver and a connector that cannot open a connection."""

import base64

import pytest

import ibex
from tests.crawl.servers import Answer, page, records, redirect

PUBLIC = "93.184.216.34"
PRIVATE = [
    "127.0.0.1",
    "2130706433",
    "0.0.0.0",
    "10.1.2.3",
    "100.64.0.1",
    "169.254.1.1",
    "192.168.0.1",
    "224.0.0.1",
    "[::1]",
    "[::ffff:10.1.2.3]",
    "[64:ff9b::10.1.2.3]",
    "[2002:a01:203::]",
    "[fd00::1]",
    "inside.example",
]


@pytest.fixture(autouse=True)
def web(pretend_web, dns):
    dns |= {"site.example": [PUBLIC], "other.example": [PUBLIC], "inside.example": ["10.9.9.9"]}
    return pretend_web


def test_links_redirects_and_sitemaps_never_lead_to_private_addresses(web, crawl):
    web.sites["site.example"] = {
        "/robots.txt": "Sitemap: http://10.0.0.7/map.xml",
        "/": page("home", "/away", "http://other.example/", *(f"http://{host}/" for host in PRIVATE)),
        "/away": redirect("http://172.16.0.1/"),
    }
    web.sites["other.example"] = {"/robots.txt": redirect("http://10.0.0.8/robots.txt")}
    assert crawl("http://site.example/", scope="any").pages == 1
    assert set(web.dialled) == {PUBLIC}
    # Two of the spellings are one address; the sitemap, the redirect and the other site come on top.
    assert list(crawl.table("problems").kind) == ["private"] * (len(PRIVATE) - 1 + 3)


def test_a_public_seed_cannot_redirect_inwards(web, crawl):
    web.sites["site.example"] = {"/": redirect("http://inside.example/", 301)}
    with pytest.raises(ibex.UsageError, match="private or loopback"):
        crawl("http://site.example/")
    assert set(web.dialled) == {PUBLIC}


def test_a_public_seed_cannot_turn_private(web, dns, crawl):
    web.sites["site.example"] = {"/": page("home", "/a"), "/a": page("a")}
    dns["site.example"] = ["10.9.9.9", PUBLIC]
    crawl("http://site.example/", max_pages=1)
    dns["site.example"] = ["10.9.9.9"]
    crawl("http://site.example/")
    assert set(web.dialled) == {PUBLIC}
    assert crawl.problems()["/a"][0] == "private"


def test_a_private_seed_is_allowed_but_opens_nothing_else(web, crawl):
    web.sites["inside.example"] = {"/": page("inside", "/a", "http://inside.example:81/b"), "/a": page("a")}
    web.sites["site.example"] = {
        "/": page("public", "http://inside.example/admin", "/away"),
        "/away": redirect("http://inside.example/reset"),
    }
    crawl("http://site.example/", "http://inside.example/", scope="any", sitemaps=False)
    inside = [visit.path for visit in web.log if visit.headers["Host"] != "site.example"]
    assert inside == ["/robots.txt", "/", "/a"]


@pytest.mark.parametrize("robots_moves", [False, True])
def test_a_private_seed_may_move_to_another_port_of_its_host(web, crawl, robots_moves):
    moved = ["/", "/robots.txt"] if robots_moves else ["/"]
    web.sites["inside.example"] = {path: redirect(f"http://inside.example:81{path}") for path in moved}
    web.sites["inside.example:81"] = {
        "/": page("home", "/a", "/away", "http://inside.example:82/"),
        "/a": page("a"),
        "/away": redirect("http://inside.example:83/"),
    }
    assert crawl("http://inside.example/", scope="any").exit_code == 0
    assert crawl.stored() == ["/", "/a"]
    assert {visit.headers["Host"] for visit in web.log} == {"inside.example", "inside.example:81"}


def test_a_refused_redirect_of_robots_txt_is_named(web, crawl):
    web.sites["inside.example"] = {"/robots.txt": redirect("http://10.0.0.8/robots.txt")}
    with pytest.raises(ibex.UsageError, match=r"address \(http://10.0.0.8/robots.txt\)"):
        crawl("http://inside.example/")
    assert set(web.dialled) == {"10.9.9.9"}


def test_a_public_page_cannot_lead_to_a_seed_that_resolves_late(web, dns, crawl):
    web.sites["site.example"] = {"/": page("public", "http://late.example/admin")}
    web.sites["late.example"] = {"/": page("inside")}
    crawl("http://site.example/", "http://late.example/")
    dns["late.example"] = ["10.9.9.9"]
    assert crawl().pages == 2
    assert "/admin" not in [visit.path for visit in web.log]


def test_a_proxy_is_not_sent_private_addresses_and_its_password_is_not_kept(web, dns, crawl, capsys):
    dns["proxy.example"] = ["10.0.0.2"]
    home = page(
        "home", "http://inside.example/", "http://10.1.2.3/", "http://proxy.example/", "https://other.example"
    )
    web.sites["site.example"] = {"http://site.example/": home}
    summary = crawl(
        "http://site.example/", scope="any", proxy="http://me:hunter2@proxy.example:3128", progress=True
    )
    assert {visit.headers["Host"] for visit in web.log} == {"site.example"}
    token = base64.b64encode(b"me:hunter2").decode()
    assert web.log[0].headers["Proxy-Authorization"] == f"Basic {token}"
    assert "the proxy answered HTTP 501" in str(summary.warnings())
    written = [str(vars(record)) for record in records(crawl.out)] + [str(summary), *capsys.readouterr()]
    written += [path.read_text("latin-1") for path in crawl.out.rglob("*") if path.is_file()]
    assert not [text for text in written if "hunter2" in text or token in text]


def test_an_unknown_name_is_reported(web, crawl):
    web.sites["site.example"] = {"/": Answer(page("home"))}
    summary = crawl("nowhere.example", "http://site.example/")
    assert summary.exit_code == 3
    assert summary.warnings() == [
        "https://nowhere.example/: unreachable: the name nowhere.example was not found in the DNS"
    ]
