import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibex.attributes.extraction.markup import stated_by
from ibex.attributes.learning.label_search import PageIndex, as_shown
from ibex.attributes.templates.flattening import nodes_of
from ibex.attributes.templates.values import plain_cut, split_list
from ibex.web import Page, letters
from tests.attributes.sites import Site, book, site

LINKS = "<a href=/>Ann</a>" * 12


def outline(html):
    return nodes_of(Page.from_text(html), {})


@pytest.mark.parametrize(
    ("html", "texts"),
    [
        ("<p>a1 <b>b1</b> c1<script>x</script>d1</p>", ["a1", "b1", "c1", "d1"]),
        ("<p><i>$</i><b>12</b><i>.99</i></p>", ["$12.99"]),
        ("<table><tr><th>Ht<th>Wt<tr><td>6-7<td>220</table>", ["Ht", "6-7", "Wt", "220"]),
        pytest.param(f"<nav>{LINKS}</nav>{'<p>after' * 20}", ["after"] * 20, id="long-menu"),
        pytest.param(
            f"<aside><ul>{LINKS}</ul></aside>{'<p>Bo' * 20}", ["Ann"] * 12 + ["Bo"] * 20, id="infobox"
        ),
        pytest.param("<p>Price: <!-- -->12<!-- --> <!-- -->EUR", ["Price: 12 EUR"], id="comments"),
        pytest.param("<pre>Size: L\nAge:   3</pre>", ["Size: L Age: 3"], id="preformatted"),
        pytest.param("<p>Size<select><option>Large</select>", ["Size"], id="choices"),
        pytest.param(
            "<table><thead><tr><th>Ht<th><th>Wt<tbody><tr><td><td>G1<td>220</table>",
            ["Ht", "G1", "Wt", "220"],
            id="empty-cells",
        ),
        pytest.param("<nav><a>Books</a><a>Crime</a></nav>", ["Books", "Crime"], id="breadcrumb-trail"),
        pytest.param(f"<ul class=cast>{LINKS}</ul>", ["Ann"] * 12, id="long-list"),
        pytest.param(f"<div class=has-menu>{LINKS}<p>Emma", ["Ann"] * 12 + ["Emma"], id="page-wrapper"),
        ("<div>" * 1500 + "deep", ["deep"]),
    ],
)
def test_outline(html, texts):
    assert outline(html).texts[1:] == texts


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["ISBN: 123", "ISBN: 456"], ["123", "456"]),
        (["by Ann Lee", "by Bo Wu"], ["Ann Lee", "Bo Wu"]),
        (["Emma | Shop", "Ulysses | Shop"], ["Emma", "Ulysses"]),
        (["Dune: Part One", "Emma: A Novel"], ["Dune: Part One", "Emma: A Novel"]),
        (["http://a.example", "http://b.example"], ["http://a.example", "http://b.example"]),
        (["10:30 am", "10:45 am"], ["10:30 am", "10:45 am"]),
        (["(Paperback)", "Emma (Vintage)"], ["Paperback", "Emma (Vintage)"]),
    ],
)
def test_only_the_template_is_cut_away(texts, values):
    assert list(map(plain_cut(texts).apply, texts)) == values


@pytest.mark.parametrize("separator", [", ", "; ", " and "])
@pytest.mark.parametrize(
    "items",
    [
        ["Ann Lee, Jr.", "Bo Wu, Ph.D.", "Cy Ray, MBA", "Di Fox, III", "Acme, Inc."],
        ["Sorbinsäure", "2,4-Hexadiensäure", "1,2,3-Propantriol", "Hexa-2,4-dienoic acid"],
        ["N,N-Dimethylformamide", "(2E,4E)-Hexadienal", "2',3'-Dideoxyinosine", "α,β-Trehalose"],
        ["12,5 %", "1,200,000 units", "7"],
        ["Compact Flash", "SD", "Memory Stick", "Pro"],
    ],
    ids=["suffixes", "locants", "letters-and-primes", "numbers", "short-items"],
)
def test_a_list_is_split_only_between_its_items(items, separator):
    assert split_list(separator.join(items)) == items


@pytest.mark.parametrize("text", ["Action,Sci-Fi", "38,40,42", "S,M,L", "2019,2020"])
def test_a_list_may_lack_spaces(text):
    assert split_list(text) == text.split(",")


@settings(derandomize=True)
@given(st.text("12,;-( )aN'", max_size=20))
def test_splitting_a_list_loses_no_letter_or_digit(text):
    assert letters("".join(split_list(text))) == letters(text)


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("2009-06-23", "June 23, 2009"),
        ("2009-06-23T10:00:00Z", "June 23, 2009"),
        ("23-Jun-09", "June 23, 2009"),
        ("23/06/2009", "June 23, 2009"),
        ("May-10", "May 2010"),
        ("1290", "$1,290.00"),
        ("12,5", "$12.50"),
        ("2009-06-24", "2009-06-24"),
    ],
)
def test_a_label_takes_the_spelling_of_its_page(label, shown):
    index = PageIndex(outline("<p>Out June 23, 2009<p>May 2010<p>$1,290.00<p>now $12.50"))
    assert as_shown(label, index) == shown


def marked_up(*items):
    block = json.dumps({"@context": "https://schema.org", "@graph": items})
    return Page.from_text(f"<title>Kettle | Shop</title><script type='application/ld+json'>{block}</script>")


def test_the_main_item_is_flattened():
    maker = {"@id": "#m", "@type": "Organization", "name": "Acme &amp; Co"}
    offer = {"@type": "Offer", "price": 19.5, "availability": "https://schema.org/InStock"}
    kettle = {
        "@type": "Product",
        "name": "Kettle",
        "brand": {"@id": "#m"},
        "offers": [offer],
        "image": "k.png",
    }
    other = {"@type": "Product", "name": "Toaster", "sku": "7", "color": "red", "size": "L", "mpn": "8"}
    assert stated_by(marked_up(maker, other, kettle)) == (
        "Product",
        {"name": ["Kettle"], "brand": ["Acme & Co"], "price": ["19.5"], "availability": ["InStock"]},
    )


def test_microdata_is_read():
    page = Page.from_text(
        "<div itemscope itemtype='https://schema.org/Book'><h1 itemprop=name>Emma</h1>"
        "<a itemprop=author>Ann</a><a itemprop=author>Bo</a><meta itemprop=datePublished content=1815></div>"
    )
    assert stated_by(page) == ("Book", {"name": ["Emma"], "author": ["Ann", "Bo"], "date": ["1815"]})


@pytest.mark.parametrize(
    "items",
    [
        pytest.param([{"@type": "Product", "name": name} for name in ("Pan", "Pot")], id="a-list"),
        pytest.param([{"@type": "Organization", "name": "Shop"}], id="the-owner"),
    ],
)
def test_a_page_about_no_one_item_states_nothing(items):
    assert stated_by(marked_up(*items)) == ("", {})


KEYS = st.sampled_from(
    ["@type", "@id", "name", "offers", "value", "address", "mainEntity", "additionalProperty"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.just("Product"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
)


@given(st.dictionaries(KEYS, JSON))
def test_any_markup_gives_one_line_values(item):
    _, stated = stated_by(marked_up({"@type": "Product", **item}))
    assert all(value and "\n" not in value for values in stated.values() for value in values)


PIECES = [
    "<h1>",
    "<p>",
    "<b>",
    "</b>",
    "<th>",
    "<table>",
    "<title>",
    "Author:",
    ":",
    "(",
    "$",
    "9",
    ", ",
    "Ann Lee",
    "İ",
]
PAGE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
SEED = site(book, "a.example", "table", count=3)


@settings(max_examples=60, deadline=None)
@given(st.lists(PAGE, min_size=1, max_size=4))
def test_any_pages_can_be_read(carry, htmls):
    target = Site([(f"https://b.example/{number}", html) for number, html in enumerate(htmls)], [])
    found, _ = carry(SEED, target)
    assert all(value == value.strip() != "" for page in found.values() for x in page.values() for value in x)


@pytest.mark.parametrize(
    ("name", "text", "is_read"),
    [
        ("product unavailable", "Ann Lee", True),
        ("colour-navy", "Acme", True),
        ("menu-items", "£4.50", True),
        ("footer", "Phone: 555 0100", True),
        ("menu", "Leek soup with rye bread and butter. " * 6 + "Served daily", True),
        ("mainNav", "Sections", False),
        ("navbar", "Sections", False),
    ],
)
def test_only_real_menus_are_skipped(name, text, is_read):
    links = "".join(f'<li><a href="/{number}">Section {number}</a></li>' for number in range(12))
    page = Page.from_text(
        f'<div class="{name}"><div>{text}</div><ul>{links}</ul></div>' + "<p>Text" * 40, "https://a.example/"
    )
    assert (text in nodes_of(page, {}).texts) == is_read
