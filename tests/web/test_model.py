"""The page model: blocks, tables, items and scripts."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibex.errors import PageRefused
from ibex.web import Page
from ibex.web.model.blocks import BOLD, ITALIC, LINK
from ibex.web.model.scripts import read_script


def document(source):
    return Page.from_text(source, "https://site.example/").document


def lines(source):
    blocks = document(source).blocks
    return [blocks.line(number) for number in range(len(blocks))]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param("<h1> A  b </h1>c<br>d<p>e", ["A b", "c", "d", "e"], id="breaks"),
        pytest.param("<table><tr><td>1<td>2</table>", ["1", "2"], id="cells"),
        pytest.param("<p>H<sub>2</sub>O (<a>link</a>)", ["H2O (link)"], id="inline"),
        pytest.param("<span>Ann</span><span>Lee</span>", ["Ann Lee"], id="touching-spans"),
        pytest.param("<ruby>灯台<rt>とうだい</rt></ruby>の猫", ["灯台の猫"], id="ruby"),
        pytest.param("<p>Licht&shy;haus", ["Lichthaus"], id="soft-hyphen"),
        pytest.param(
            "<title>t</title><style>a</style><script>b</script><svg>c</svg><!--d-->", [], id="unseen"
        ),
        pytest.param("<p>a</p></body></html><p>b", ["a", "b"], id="after-the-end"),
        pytest.param("<pre>a b    c\nd</pre>", ["a b", "c", "d"], id="preformatted"),
        pytest.param("", [], id="empty"),
    ],
)
def test_lines_are_what_a_reader_sees(source, expected):
    assert lines(source) == expected


def test_blocks_know_their_links_emphasis_images_and_menus():
    blocks = document(
        "<nav><a href=/>Home</a></nav><h2><a href=/b><i>Salt</i> Road</a></h2>"
        "<p><img alt=Cover><b>New</b> and <u>very</u> good</p><div class=site-footer>End</div>"
    ).blocks
    assert [(link.get("href"), blocks.text_of(link)) for link in blocks.links] == [
        ("/", "Home"),
        ("/b", "Salt Road"),
    ]
    styles = {part: owner.style for part, owner in zip(blocks.parts, blocks.owners, strict=True)}
    assert (styles["Salt"], styles["New"], styles[" good"]) == (LINK | ITALIC, BOLD, 0)
    assert [blocks.block_of(image.start) for image in blocks.images] == [2]
    assert [blocks.is_menu(blocks.box(number)) for number in range(4)] == [True, False, False, True]


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><th colspan=2>Item<th>EAN<tr><td>a<td><td>7</table>",
        "<table><caption>List</caption><tr><td>Title only<tr><td>Item<td>EAN<tr><td>a<td><p>7</table>",
        "<div><div><div>Item</div><div>EAN</div></div><div><div>a</div><div>7</div></div></div>",
        "<table><tr><td>a<td data-label=EAN>7</table>",
    ],
)
def test_a_cell_knows_its_header(table):
    page = document(table)
    assert page.tables.cell(len(page.blocks) - 1).header == "EAN"


def test_items_of_every_syntax_are_in_one_list_with_references_resolved():
    graph = [
        {"@type": "Product", "name": "Kettle", "offers": {"@id": "#o"}},
        {"@id": "#o", "@type": "Offer", "price": "9"},
    ]
    items = document(
        f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'
        '<script type="application/ld+json">{broken</script>'
        '<meta name=citation_reference content="citation_title=Silt; citation_doi=10.4617/a">'
        '<div itemscope itemtype="https://schema.org/Book"><a itemprop=name href=/>Salt <i>Road</i></a></div>'
        '<div typeof="schema:Person"><span property="schema:name" content="Ann"></span></div>'
    ).items
    assert [(item.type, item.text("name")) for item in items if item.text("name")] == [
        ("Product", "Kettle"),
        ("Book", "Salt Road"),
        ("Person", "Ann"),
    ]
    assert {item.parent.text("name") for item in items if item.text("price")} == {"Kettle"}
    assert (items[-1].text("title"), items[-1].text("doi")) == ("Silt", "10.4617/a")


def test_javascript_is_read_as_data():
    code = """// it's {not: 'this'}
        var shop = {name: 'Ann\\'s', open: true, items: [{"id": 1, "a": "}"}, {id: 2,}]}; init(shop)"""
    assert read_script(code) == {"shop": {"name": "Ann's", "items": [{"id": 1, "a": "}"}, {"id": "2"}]}}


VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text(max_size=4), VALUES, min_size=1, max_size=3))
def test_json_within_a_script_is_read_whole(value):
    assert read_script(f"window.data = {json.dumps(value)}; run()") == {"data": value}


PIECES = [
    "<p>",
    "</p>",
    "<a>",
    "</a>",
    "<span>",
    "</span>",
    "<pre>",
    "<td>",
    "<table>",
    "<br>",
    "<img>",
    "x",
    "y",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_no_text_is_lost_or_repeated(pieces):
    assert sorted("".join(lines("".join(pieces))).replace(" ", "")) == sorted(
        each for each in pieces if "<" not in each
    )


def test_thousands_of_unclosed_tags_are_read():
    assert lines("<font size=2>line<br>" * 5000 + "end")[-2:] == ["line", "end"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        pytest.param("<div>" * 100_000, "nested more than 10,000", id="deep"),
        pytest.param("<div>" * 15_000 + "</div>" * 15_000, "nested more than 10,000", id="deep-and-closed"),
        pytest.param("<div></b>" * 50_000, "nested more than 10,000", id="stray-end-tags"),
        pytest.param("".join(f"<p><font color={n}>x" for n in range(4000)), "formatting", id="reopened"),
        pytest.param("<br>" * 1_000_001, "more than 1,000,000", id="many"),
        pytest.param("<script>[" + "{}," * 1_000_001, "more than 1,000,000", id="much-data"),
    ],
)
def test_a_page_past_the_limits_is_refused(source, cause):
    with pytest.raises(PageRefused, match=cause):
        document(source)


def test_a_pages_own_control_characters_end_no_block():
    blocks = document("<p>Salt&#30;Road</p><p>Paperback</p><p>Paperback</p>").blocks
    assert blocks.texts == ["Salt Road", "Paperback", "Paperback"]
    assert blocks.repeats["Paperback"] == 2


def test_a_tag_without_content_stands_after_the_text_before_it():
    parsed = document("<div><p>Tent</p><p>Pegs</p><meta itemprop=gtin content=1><p>Rope</p></div>")
    element, part = parsed.blocks.place_of(parsed.with_attributes(["itemprop"])[0])
    assert (element.tag, parsed.blocks.parts[part]) == ("div", "Rope")
