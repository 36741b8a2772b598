import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibex.web import Page
from ibex.web.links import Link, links_of, normalize_url

BASE = "https://site.example/a/b.html?x=1"
TOKEN = "0123456789abcdef0123456789abcdef"


def links(html, url=BASE):
    return links_of(Page.from_text(html).document, url)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("HTTP://Site.EXAMPLE:80/a/./b/../c#top", "http://site.example/a/c"),
        ("https://site.example", "https://site.example/"),
        ("/%7euser/%c3%a9%2f?", "https://site.example/~user/%C3%A9%2F"),
        (" ../é f.html\n", "https://site.example/%C3%A9%20f.html"),
        ("/100%", "https://site.example/100%25"),
        ("//bücher.example\\x", "https://xn--bcher-kva.example/x"),
        ("http://user:secret@site.example/a@b", "http://site.example/a@b"),
        ("?q=1&utm_source=x&&PHPSESSID=1&a=2", "https://site.example/a/b.html?q=1&a=2"),
        (f"/cart;jsessionid={TOKEN}?sid={TOKEN}", "https://site.example/cart"),
        (f"/(S({TOKEN}))/home.aspx", "https://site.example/home.aspx"),
        ("/story?sid=1204&session=keynote", "https://site.example/story?sid=1204&session=keynote"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("mailto:a@site.example", None),
        ("javascript:void(0)", None),
        ("http://[broken/", None),
        ("/" + "a" * 5000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_normalize_url(address, expected):
    assert normalize_url(address, BASE) == expected


ADDRESSES = st.lists(
    st.sampled_from(
        [
            *"/\\?#&%=;:.@ é",
            "..",
            "%2e",
            "%41",
            "a",
            "http:",
            "https:",
            "https://a.b",
            "xn--",
            "1",
            ";sid=1",
            "utm_x=",
        ]
    ),
    max_size=8,
).map("".join)


@given(ADDRESSES)
def test_normalising_twice_changes_nothing(address):
    url = normalize_url(address, BASE)
    assert url is None or normalize_url(url) == url


@given(ADDRESSES)
def test_a_link_resolves_against_its_own_page(address):
    for base in (BASE, "https://site.example/a/c.html"):
        expected = {normalize_url(address, base)} - {None, base}
        assert {
            link.url for link in links(f'<a href="{address.replace("&", "&amp;")}">x</a>', base)
        } == expected


def spelt(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=5).map("".join)


@settings(max_examples=300, derandomize=True)
@given(
    st.sampled_from(["", "a.b", "http://a.example", "https://xn--a.example", "http://1.0x7f", "http://A.b"]),
    spelt(*"///.~,+:=-_aZ1", ".."),
    spelt(*"???&&=;@!$()*#a", "%2F", "%2f", "%2E", "%C3", "utm_x=", f"sid={TOKEN}"),
)
def test_plain_addresses_resolve_as_all_others_do(start, path, query):
    address = f"{start}/{path}{query}"
    found = {link.url for link in links(f'<a href="{address.replace("&", "&amp;")}">x</a>')}
    assert found == {normalize_url(address, BASE)} - {None}


def test_frames_and_drawings_link_too():
    assert links("<frameset><frame src=/left title=Left></frameset>") == [
        Link("https://site.example/left", "Left")
    ]
    assert links("<svg><a href=/north><text>North</text></a></svg>") == [
        Link("https://site.example/north", "North")
    ]


def test_an_unclosed_anchor_does_not_take_the_text_of_later_ones():
    html = "<a href=/1>One<table><tr><td>More <a href=/2>Two</a></table>"
    assert [link.text for link in links(html)] == ["One", "Two"]


def test_finds_links_to_pages_with_their_text():
    html = """<head><base href="/docs/"><link rel=stylesheet href=s.css><link rel=next href=2 title="Part 2">
        <meta http-equiv=Refresh content="0; URL='moved'"></head>
        <a href="x#1"> The <b>first</b>\n one</a><a href="x#2">The first one</a><a href=x>Again</a>
        <a href=y rel="ugc NoFollow"><img alt="A logo"></a><iframe src=frame></iframe>
        <map><area href=north alt=North></map><a href="#top">Up</a><!-- <a href=no> --><img src=i.png>"""
    docs = "https://site.example/docs/"
    assert links(html) == [
        Link(docs + "2", "Part 2"),
        Link(docs + "moved"),
        Link(docs + "x", "The first one"),
        Link(docs + "x", "Again"),
        Link(docs + "y", "A logo", nofollow=True),
        Link(docs + "north", "North"),
        Link(docs + "frame"),
    ]
