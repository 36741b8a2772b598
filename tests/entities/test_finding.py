"""Where identifiers are found, and where they are not."""

import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibex.web import Page
from tests.entities.pages import found, read

ISBN, EAN, GTIN = "9781856524681", "4006381333931", "04006381333931"
PRINTED = {
    "978-1-85652-468-1": ISBN,
    "ISBN 1-85652-468-X": ISBN,
    f"EAN: {EAN}": GTIN,
    "CAS 7732-18-5": "7732-18-5",
    "10.4617/geo.2010.04": "10.4617/geo.2010.04",
    "ines.calder@school.example": "ines.calder@school.example",
}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param(f"<small>{ISBN}</small><strong>319 Kč</strong>", [ISBN], id="touches-a-price"),
        pytest.param("<p>978-1-85652-468-1<sup>2</sup></p>", [ISBN], id="touches-a-footnote"),
        pytest.param(
            "<p>10.4617/e.150765<span>external icon</span>", ["10.4617/e.150765"], id="touches-a-word"
        ),
        pytest.param("<p>10.4617/e.150<mark>765</mark>", ["10.4617/e.150765"], id="highlighted-end"),
        pytest.param("<p>10.4617/0956797611417<wbr>632", ["10.4617/0956797611417632"], id="long-and-parted"),
        pytest.param("<p>10.4617/dryad.12.Data", ["10.4617/dryad.12.data"], id="ends-in-a-word"),
        pytest.param(f"<template><p>{ISBN}</p><script></script></template>", [], id="unseen-beside-a-script"),
        pytest.param("<p>See 10.4617/e.150765.The rest", ["10.4617/e.150765"], id="touches-a-sentence"),
        pytest.param("<p>10.4617/e.150765–see below", ["10.4617/e.150765"], id="touches-a-dash"),
        pytest.param(
            "<p>doi:10.4617/3411764 <a href=/doi/10.4617/3411764.3445220>Next</a>",
            ["10.4617/3411764", "10.4617/3411764.3445220"],
            id="paper-of-a-volume",
        ),
        pytest.param("<p>in 2-phenoxyethanol [122-99-6] or", ["122-99-6"], id="cas-in-brackets"),
        pytest.param("<p>Water [<a href=/w>7732-18-5</a>]", ["7732-18-5"], id="linked-cas-in-brackets"),
        pytest.param("<p>Posted [2019-03-6] by", [], id="date-in-brackets"),
        pytest.param(
            "<li>Isopropyl ether (108-20-3)<li>Part no. 50-00-0<p>CAS numbers are in brackets.",
            ["108-20-3"],
            id="cas-announced-elsewhere",
        ),
        pytest.param("<li>Isopropyl ether (108-20-3)", [], id="cas-not-announced"),
        pytest.param("<a class=cas href=/p/1>108-20-3</a>", ["108-20-3"], id="cas-as-unquoted-class"),
        pytest.param(
            "<sup>1</sup>ann@uni.example, <sup>b</sup>li@uni.example",
            ["ann@uni.example", "li@uni.example"],
            id="after-a-footnote",
        ),
        pytest.param(
            "<strong>CAS Number</strong><span>108-20-3</span>", ["108-20-3"], id="label-touches-value"
        ),
        pytest.param(
            f"<p>EAN by colour:<p>White: {EAN}<br>Green: 036000291452",
            ["00036000291452", GTIN],
            id="line-after-line",
        ),
        pytest.param(f"<p>EAN: none<p>Order number: {EAN}<br>Stock: 036000291453", [], id="one-line-only"),
        pytest.param("<p>ann@uni.example<sup>1</sup>", ["ann@uni.example"], id="before-a-footnote"),
        pytest.param(
            "<iframe src='//ads.example/q?v=1&asins=185652468X'></iframe>", [ISBN], id="shop-widget"
        ),
        pytest.param("<img src=//img.example/images/P/185652468X.01.L.jpg>", [ISBN], id="shop-cover"),
        pytest.param("<p>Thionyl chloride cas 7719-09-7", ["7719-09-7"], id="cas-in-lower-case"),
        pytest.param("<a href=/thionyl-chloride-cas-7719-09-7.html>x</a>", ["7719-09-7"], id="cas-in-a-path"),
        pytest.param(
            "<table><tr><th colspan=3>Substance<th rowspan=2>Batch<tr><th>Name<th>Lot<th>CAS No."
            "<tr><td>Water<td>50-00-0<td>7732-18-5<td>58-08-2</table>",
            ["7732-18-5"],
            id="second-row-of-headers",
        ),
        pytest.param(
            "<table><tr><th rowspan=2>Title<th colspan=2>ISBN<tr><th>Print<th>Online"
            "<tr><td>Canals<td>none<td>185652468X</table>",
            [ISBN],
            id="label-above-two-columns",
        ),
        pytest.param(
            "<table><tr><td>Formula<td>CuSO4<tr><td>CAS Number<td><ul><li>7758-98-7 (anhydrous)"
            "<li>7758-99-8 (pentahydrate)</ul></table>",
            ["7758-98-7", "7758-99-8"],
            id="list-in-the-cell-after-a-label",
        ),
        pytest.param(f"<shop-button ean={EAN}></shop-button>", [GTIN], id="attribute-called-ean"),
        pytest.param(f'<template><script>{{"ean": "{EAN}"}}</script></template>', [GTIN], id="in-a-template"),
        pytest.param(f"<a href=/de/tee/104-kessel-2-{EAN}.html>x</a>", [GTIN], id="page-of-a-shop"),
        pytest.param(f"<a href=/news/104-kessel-{EAN}/>x</a><a href=/a-{EAN}.html>", [], id="other-page"),
        pytest.param(f"<p>{EAN} (EAN)</p>", [GTIN], id="label-after"),
        pytest.param(f"<p>EAN: 5901234123457, {EAN}</p>", ["05901234123457", GTIN], id="list-after-label"),
        pytest.param("<p>EAN: 4 006381 333931</p>", [GTIN], id="as-under-the-bars"),
        pytest.param(f"<dl><dt>EAN</dt><dd></dd><dt>Item no.</dt><dd>{EAN}</dd></dl>", [], id="empty-field"),
        pytest.param(f"<p>EAN: n/a. Phone: {EAN}</p>", [], id="another-label-between"),
        pytest.param(f"<p>Jean and the ocean {EAN}</p>", [], id="label-inside-a-word"),
        pytest.param(f'<div data-product-ean="{EAN}">x</div>', [GTIN], id="data-attribute"),
        pytest.param(f'<meta property="product:ean" content="{EAN}">', [GTIN], id="meta"),
        pytest.param(f'<script>x={{"productEan":{EAN}}}</script>', [GTIN], id="unquoted-camel-case"),
        pytest.param(f'<script>x=[{{"name":"EAN","value":"{EAN}"}}]</script>', [GTIN], id="name-and-value"),
        pytest.param(f'<script>x={{"barcode":null,"id":{EAN}}}</script>', [], id="row-number"),
        pytest.param(
            f'<script>x={{"id":"{ISBN}"}}</script><a href="/p?variant={ISBN}">x</a>', [], id="row-number-978"
        ),
        pytest.param("<a href=mailto:Info@a.example>x</a>", ["info@a.example"], id="role-alone"),
        pytest.param("<!-- <a href=mailto:info@a.example>x</a> -->", [], id="role-in-a-comment"),
        pytest.param(
            "<a href=mailto:info@a.example>x</a><p>press&#64;a.example",
            ["info@a.example", "press@a.example"],
            id="role-beside-a-printed-one",
        ),
        pytest.param(
            "<a href=mailto:info@a.example>x</a><p><b>ann</b>@a.example",
            ["ann@a.example", "info@a.example"],
            id="role-beside-a-parted-one",
        ),
        pytest.param(f"<!-- ISBN {ISBN} --><style>/* a@b.example */</style>", [], id="comment-and-style"),
        pytest.param("<script>/*! (c) Ann <ann@lib.example> */</script>", [], id="library-author"),
        pytest.param('<meta name="fediverse:creator" content="@ann@social.example">', [], id="handle"),
        pytest.param("<p>git clone git@code.example:ann/tool.git</p>", [], id="login"),
        pytest.param("<p>e.g. yourname@gmail.com or ann@example.com</p>", [], id="placeholders"),
        pytest.param(
            "<span>Ann Lee</span><span>al@uni.example</span>", ["al@uni.example"], id="touching-spans"
        ),
        pytest.param("<p>doi:10.4617/a.1<a href=/>Crossref</a></p>", ["10.4617/a.1"], id="touching-link"),
        pytest.param("<p>doi:10.4617/geo.20…</p>", [], id="cut-short"),
        pytest.param(
            '<p>10.4617/a1</p><a href="/doi/10.4617/a1/77/x">y</a>', ["10.4617/a1"], id="longer-path"
        ),
        pytest.param("<p>10.1007/978-1-85652-468-1_3</p>", ["10.1007/978-1-85652-468-1_3"], id="chapter"),
        pytest.param("<p><b>Email</b>ann@uni.example", ["ann@uni.example"], id="touching-label"),
        pytest.param("<p>doi:10.4617/a.1<span>Abstract</span>", ["10.4617/a.1"], id="touching-word"),
        pytest.param("<p>doi:10.4617/a.1<sup>12</sup>", ["10.4617/a.1"], id="footnote"),
        pytest.param(
            "<span>ann.</span><span>roe@uni.example</span>", ["ann.roe@uni.example"], id="two-spans"
        ),
        pytest.param("<p>10.4617/a.1;10.4617/b.2", ["10.4617/a.1", "10.4617/b.2"], id="two-dois"),
        pytest.param(
            '<p>10.4617/b4 <a href="/chapter/10.4617/b4_28">x</a>',
            ["10.4617/b4", "10.4617/b4_28"],
            id="book-and-chapter",
        ),
        pytest.param(f'<script>s.replace(/"/g,"");o={{isbn:"{ISBN}"}}</script>', [ISBN], id="after-a-regex"),
        pytest.param(f'<script>track("ean","{EAN}")</script>', [GTIN], id="arguments"),
        pytest.param(f'<script>x["ean"] = "{EAN}"</script>', [GTIN], id="subscript"),
        pytest.param(
            """<script>write("<a href='mailto:a@b.example'>x</a>")</script>""", ["a@b.example"], id="written"
        ),
        pytest.param(
            f'<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>ISBN {ISBN}', [ISBN], id="xhtml"
        ),
        pytest.param(f"""<x-p :product='{{"ean":"{EAN}"}}'>x</x-p>""", [GTIN], id="json-in-any-attribute"),
        pytest.param(
            f"<script>x={{a:'Use {{\"x\"}} and EAN {EAN}'}}</script>", [GTIN], id="text-with-braces"
        ),
        pytest.param(f'<script type="text/template"><p>EAN {EAN}</p></script>', [GTIN], id="template-script"),
        pytest.param(
            "<frameset></frameset><noframes><p>a@b.example</p></noframes>", ["a@b.example"], id="noframes"
        ),
        pytest.param(f'<span property="gtin13" content="{EAN}"></span>', [GTIN], id="property-alone"),
        pytest.param(f'<script>x={{"ean":[["{EAN}"]]}}</script>', [GTIN], id="nested-list"),
        pytest.param(
            f"<table><tr><th>Kind<th>Name<th>EAN<tr><td rowspan=2>a<td>b<td>-<tr><td>c<td>{EAN}",
            [GTIN],
            id="rowspan",
        ),
        pytest.param("<p>See 10.1117/12.237862.</p>", ["10.1117/12.237862"], id="decimal-suffix"),
        pytest.param("<p>doi:10.1063/1.88</p>", ["10.1063/1.88"], id="short-decimal-under-a-label"),
        pytest.param("<p>192.168.10.1000/24 scored 10.2500/20</p>", [], id="score"),
        pytest.param("<p>doi:10.1016/S0140-6736(05 )67394-1</p>", [], id="broken-in-brackets"),
        pytest.param("<p>doi:10.1038/s41598- 020-1</p>", [], id="broken-at-a-hyphen"),
        pytest.param("<p>doi:10.1002/(SICI)1099-7741(199703)14:3 211</p>", [], id="half-a-sici"),
        pytest.param("<p>doi:10.5555/educa\ufffd\ufffdo.4</p>", [], id="undecodable"),
        pytest.param(f"<p>doi:10.5555/{'ab' * 200}</p>", [], id="too-long"),
        pytest.param(
            '<a href="https://doi.org/10.4617/geo.2010.04">10.4617/geo.20 10.04</a>',
            ["10.4617/geo.2010.04"],
            id="broken-within-its-link",
        ),
        pytest.param('<a href="/get?doi=10.4617/a1&print">x</a>', ["10.4617/a1"], id="next-parameter"),
        pytest.param("<p>müller@uni.example</p>", ["müller@uni.example"], id="accent"),
        pytest.param('<input placeholder="ann@uni.example">', [], id="example-in-a-form"),
        pytest.param("<p onclick=\"go('mailto:ann@uni.example')\">x", ["ann@uni.example"], id="in-a-handler"),
        pytest.param('<script>// x = "ann@uni.example"</script>', [], id="in-a-script-comment"),
        pytest.param('<a href="https://amazon.example/dp/185652468X">x</a>', [ISBN], id="shop-link"),
        pytest.param(f'<a href="https://id.example/01/{GTIN}/10/K4">x</a>', [GTIN], id="digital-link"),
        pytest.param(f'<img src="/covers/{ISBN}.jpg">', [ISBN], id="cover"),
        pytest.param(f'<script>x={{"{ISBN}":{{"pages":3}}}}</script>', [ISBN], id="as-a-key"),
        pytest.param(f'<script>x={{"gtins":{{"89":"{EAN}"}}}}</script>', [GTIN], id="under-a-labelled-key"),
        pytest.param(
            f'<script>x={{"a":undefined,"b":null,"ean":"{EAN}"}}</script>', [GTIN], id="not-quite-json"
        ),
    ],
)
def test_context_decides(source, expected):
    assert found(source) == sorted(expected)


@settings(max_examples=300)
@given(
    printed=st.sampled_from(sorted(PRINTED)),
    cut=st.integers(1, 12),
    tags=st.sampled_from([("<wbr>", ""), ("<b>", "</b>"), ('<span class="hit">', "</span>"), ("&shy;", "")]),
    padding=st.integers(0, 200),
)
def test_an_identifier_is_found_wherever_a_tag_splits_it(printed, cut, tags, padding):
    label, _, value = printed.rpartition(" ")
    cut = min(cut, len(value) - 1)
    filler = "<p>Some other text.</p>" * padding
    source = f"{filler}<p>{label} {value[:cut]}{tags[0]}{value[cut:]}{tags[1]} here</p>{filler}"
    assert found(source) == [PRINTED[printed]]
    # The link alone would spare the page its walk.
    role = "info@school.example"
    assert found(f'<a href="mailto:{role}">Write</a>{source}') == sorted([role, PRINTED[printed]])


@pytest.mark.parametrize("printed", PRINTED)
@pytest.mark.parametrize("spell", ["&#{:d};", "&#x{:X};"])
def test_entities_are_decoded(printed, spell):
    assert list(read("<p>" + "".join(spell.format(ord(each)) for each in printed))) == [PRINTED[printed]]


@pytest.mark.parametrize("charset", ["utf-16", "shift_jis", "iso-2022-jp", "gb18030"])
def test_any_charset_passes_the_gate(charset):
    source = f"<title>灯台の手紙</title><h1>灯台の手紙</h1><p>ISBN {ISBN}</p>"
    page = Page("https://site.example/", source.encode(charset), f"text/html; charset={charset}")
    assert read(page) == {ISBN: "灯台の手紙"}


PRODUCT = {"title": 'Kettle "Brindle" für Tee', "variants": [{"title": "Default Title", "barcode": EAN}]}


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(f"<script>var p = {json.dumps(PRODUCT)};</script>", id="script"),
        pytest.param(f"<script>push({json.dumps(json.dumps(PRODUCT))})</script>", id="escaped-in-a-string"),
        pytest.param(f'<div data-product="{html.escape(json.dumps(PRODUCT))}"></div>', id="attribute"),
        pytest.param(Page.from_text(json.dumps({"products": [PRODUCT]}), kind="json"), id="json"),
        pytest.param(
            Page.from_text(
                '<rss xmlns:g="urn:g"><title>Shop</title><item><title>'
                '<![CDATA[Kettle "Brindle" für Tee]]></title>'
                f"<g:gtin>{EAN}</g:gtin></item></rss>",
                kind="xml",
            ),
            id="feed",
        ),
        pytest.param(
            Page.from_text(f'Product\tEAN\nKettle "Brindle" für Tee\t{EAN}\n', kind="text"), id="text"
        ),
    ],
)
def test_data_names_what_it_holds(source):
    assert read(source) == {GTIN: PRODUCT["title"]}


def test_a_column_keeps_its_header_down_a_long_table():
    rows = "".join(f"<tr><td>Item {n}</td><td>none</td></tr>" for n in range(3000))
    source = (
        f"<table><tr><th>Product</th><th>EAN</th></tr>{rows}<tr><td>Oak Ladle</td><td>{EAN}</td></tr></table>"
    )
    assert read(source) == {GTIN: "Oak Ladle"}


def test_every_identifier_of_a_long_list_gets_its_own_name():
    expected = {
        f"10.4617/geo.{n}": f"Silt transport in stream number {n} of the uplands" for n in range(100, 5100)
    }
    assert read("".join(f"<h3>{name}</h3><p>DOI: {doi}</p>" for doi, name in expected.items())) == expected


PIECES = [
    *PRINTED,
    *"<>\"'{}&\\\0\x1e",
    "<script>",
    "</script>",
    "<!--",
    "-->",
    "<table>",
    "<tr>",
    "<td>",
    "</table>",
]
PIECES += [
    "<h1>",
    "</h1>",
    "<title>",
    '<a href="',
    '">',
    "</a>",
    '"name":"',
    "itemprop=isbn",
    "<p itemscope ",
    " ",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["html", "json", "xml", "text"]))
def test_broken_pages_give_only_canonical_identifiers(pieces, kind):
    source = "".join(pieces)
    for identifier in read(Page.from_text(source, "https://site.example/", kind)):
        assert identifier == identifier.lower().strip() and "<" not in identifier[:8]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        pytest.param("<p>Write to info@tide.example.</p>", ["info@tide.example"], id="in-a-sentence"),
        pytest.param("<p> info@tide.co<b>m</b> </p>", ["info@tide.com"], id="goes-on-in-a-tag"),
        pytest.param("<template><p> info@tide.example </p></template>", [], id="unseen"),
        pytest.param("<p><!-- info@tide.example --></p>", [], id="in-a-comment"),
        pytest.param(f"<p><!-- {'x ' * 900} info@tide.example {'x ' * 900}--></p>", [], id="long-comment"),
        pytest.param("<!-- <p> info@tide.example </p> --><p>Hello", [], id="comment-with-tags"),
        pytest.param("<!-- a > b info@tide.example --><p>Hello", [], id="comment-with-a-bracket"),
        pytest.param("<!-- <b> --><p>info@<!-- -->tide.example</p>", ["info@tide.example"], id="parted"),
        pytest.param("<!--><p> info@tide.example </p>", ["info@tide.example"], id="after-an-empty-comment"),
        pytest.param("<p>Hello<!-- <p> info@tide.example </p>", [], id="comment-never-closed"),
    ],
)
def test_an_address_that_needs_no_name_is_still_read_as_a_browser_would(source, expected):
    assert found(source) == expected
