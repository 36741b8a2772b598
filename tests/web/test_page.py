import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibex.errors import PageRefused
from ibex.web import Page, letters, registrable_domain
from ibex.web.model.lenient_json import parse_json
from ibex.web.people import clean_person
from ibex.web.titles import without_site_name
from ibex.web.tree import parse_html


def tree(source):
    return Page.from_text(source).tree


def text_of(element):
    return " ".join(element.xpath(".//text()[not(ancestor::script or ancestor::head)]"))


@pytest.mark.parametrize(
    ("source", "text"),
    [
        pytest.param("<table><tr><td>1</td><td>2</td></tr></table>", "1 2", id="cells"),
        pytest.param("<p>a<b>b</b><script>x</script>c<!-- y -->d</p>", "a b cd", id="inline"),
        pytest.param("<body><p>a</p></body>b<p>c</p></html>d<p>e</p>", "a b c d e", id="after-the-end"),
        pytest.param("<p>a</p>\0<p>b</p>", "a b", id="nul"),
        pytest.param("<div>" * 2000 + "a", "a", id="deep"),
        pytest.param("", "", id="empty"),
    ],
)
def test_the_body_holds_all_visible_text(source, text):
    root = tree(source)
    assert text_of(root) == text
    assert not text or text_of(root.find("body")) == text


def test_nothing_is_lost_after_a_huge_text_or_an_invalid_byte():
    assert text_of(
        Page("", b"<p>" + b"x" * 11_000_000 + b"\xff<p>end", "text/html; charset=utf-8").tree
    ).endswith(" end")


def test_a_page_too_deep_to_parse_whole_is_refused():
    with pytest.raises(PageRefused, match="2048"):
        tree("<div>" * 3000 + "a")


TEXTS = st.text('a"\\/*,}]\né', max_size=8)


@given(st.dictionaries(TEXTS, TEXTS | st.lists(TEXTS, max_size=3), min_size=1, max_size=3))
def test_damage_around_json_changes_nothing(value):
    assert parse_json(f"//<![CDATA[\n{json.dumps(value)[:-1]}, /* note */}};\n//]]>") == value


@pytest.mark.parametrize(
    ("url", "domain"),
    [
        ("https://ann:pw@Shop.Example.co.uk.:8080/a", "example.co.uk"),
        ("http://ann.github.io/", "ann.github.io"),
        ("http://192.0.2.1/", "192.0.2.1"),
        ("http://[::1]:80/", "[::1]"),
        ("http://[broken/", "[broken"),
        ("urn:uuid:1", ""),
    ],
)
def test_registrable_domains(url, domain):
    assert registrable_domain(url) == domain


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Oak - Ash | Corner Store", "Oak - Ash"),
        ("cornerstore.example: Oak", "Oak"),
        ("Corner Store", "Corner Store"),
    ],
)
def test_titles_lose_the_name_of_the_site(title, expected):
    assert without_site_name(title, "https://www.cornerstore.example/") == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Prof. Dr. med. Anna van der Berg, MD", "Anna van der Berg"),
        ("Smith, John A.", "John A. Smith"),
        ("Email us", None),
        ("News.com Troy Smith", None),
        ("von Acme", None),
    ],
)
def test_people(text, name):
    assert clean_person(text) == name


def test_spellings_share_a_key_but_vowel_signs_count():
    assert letters("The Salt-Road!") == letters("ＴＨＥ salt road") == "thesaltroad"
    assert letters("किताब") != letters("कतब")


@pytest.mark.parametrize("end", ["", "<p>three"])
def test_sections_right_after_the_title_are_in_the_body(end):
    tree = parse_html(f"<title>Name</title><nav>one</nav><main><h1>two</h1></main>{end}".encode())
    assert (tree.findtext("head/title"), text_of(tree).split()) == (
        "Name",
        ["one", "two", *["three"] * bool(end)],
    )
