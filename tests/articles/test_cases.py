"""Faults that the users of other extractors have reported, and others of their kinds."""

import json
from pathlib import Path

import pytest

from ibex.articles import Extractor
from tests.articles.pages import PARAGRAPHS, TEASER, TITLE, paragraphs
from tests.articles.test_body import WHOLE, between

CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_reported_fault(case):
    found, expected = Extractor().extract(case["html"]), case["expect"]
    assert [text for text in expected.get("contains", ()) if text not in found["content"]] == []
    assert [text for text in expected.get("omits", ()) if text in found["content"]] == []
    assert found["date"] == expected.get("date", found["date"])


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("3×10<sup>4</sup>", "3×10⁴"),
        ("10<sup>−3</sup> m<sup>2</sup>", "10⁻³ m²"),
        ("2<sup>n-1</sup> on the 21<sup>st</sup>", "2^(n-1) on the 21st"),
        ("<math><mfrac><mn>1</mn><msqrt><mn>2</mn></msqrt></mfrac></math>", r"\frac{1}{\sqrt{2}}"),
        ("<math><msup><mn>10</mn><mn>4</mn></msup></math>", "10^{4}"),
        (
            '<span><span style="display: none"><math alttext="{\\displaystyle x^{2}}"><mi>x</mi></math>'
            '</span><img aria-hidden="true" alt="x^{2}"></span>',
            "x^{2}",
        ),
        ('<script type="math/tex">a_1</script>', "a_1"),
        ('<img class="latex" alt="e^x">', "e^x"),
        (
            "2<sup>1024</sup>, 10<sup>1/2</sup>, 101<sub>2</sub>, H<sub>2</sub>O",
            "2¹⁰²⁴, 10^(1/2), 101_2, H2O",
        ),
        ("<math><msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup></math>", "{a+b}^{2}"),
        ('<math><mfenced open="|" close="|"><mi>x</mi></mfenced><mo>%</mo></math>', r"|x|\%"),
        (
            "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>",
            "{}_{6}^{14}C",
        ),
        ('<span class="MathJax_Preview">x2</span><script type="math/tex">x^2</script>', "x^2"),
        (r'<span class="math notranslate">\(a_1\)</span>', "a_1"),
        ("<code><span>System</span><span>.</span><span>Console</span></code>", "System.Console"),
        ("<span>sp</span><span>lit</span>", "split"),
        ("<span>size</span><span>3.</span><span>5</span><span>Metres</span>", "size 3.5 Metres"),
    ],
)
def test_a_formula_keeps_its_value(html, text):
    sentence = "The drift that we measured over the winter was {} in all, which is too much."
    assert between(f"<p>{sentence.format(html)}</p>") == sentence.format(text)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        pytest.param(
            '<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>if tide:\n    sail()</pre></table>',
            "if tide:\n    sail()",
            id="numbers-in-a-column",
        ),
        pytest.param(
            '<pre><span class="mi">1</span> + 1\n<span class="mi">2</span> + 2</pre>',
            "1 + 1\n2 + 2",
            id="numbers-that-are-code",
        ),
        pytest.param("<pre><div>if tide:</div>\n<div>  sail()</div></pre>", "if tide:\n  sail()", id="boxes"),
        pytest.param("<div><code>if tide:<br>&nbsp;&nbsp;sail()</code></div>", "if tide:\n  sail()", id="br"),
        pytest.param(
            '<table class="highlight">'
            + "".join(
                f'<tr><td class="blob-num js-line-number" data-line-number="{number}"></td>'
                f'<td class="blob-code">{line}</td></tr>'
                for number, line in enumerate(["<span>if</span> tide:", "\n", "    <span>sail</span>()"], 1)
            )
            + "</table>",
            "if tide:\n\n    sail()",
            id="a-row-for-each-line",
        ),
        pytest.param(
            '<table><tr><td class="gutter"><div>1</div><div>2</div><td class="code">'
            "<div><code>if tide:</code></div><div><code>&nbsp;&nbsp;</code><code>sail()</code></div></table>",
            "if tide:\n  sail()",
            id="a-cell-for-all-lines",
        ),
    ],
)
def test_code_keeps_its_lines(html, text):
    assert between(html) == text


def shell(data):
    return f"<title>{TITLE} | Courier</title><script>window.state = {json.dumps(data)}</script>"


def test_an_embedded_body_is_that_of_the_page_and_not_of_a_teaser():
    other = {"title": "Bakery wins a prize", "body": paragraphs([TEASER] * 20)}
    found = Extractor().extract(
        shell({"post": {"title": TITLE, "body": paragraphs(PARAGRAPHS), "next": other}})
    )
    assert (found["content"], found["page_type"]) == (WHOLE, "article")
    assert Extractor().extract(shell({"post": other}))["content"] == ""


def test_a_body_in_a_flat_list_of_values():
    values = [["ShallowReactive", 1], {"post": 2, "next": 5, "root": 0}, {"title": 3, "body": 4, "again": 2}]
    values += [
        TITLE,
        paragraphs(PARAGRAPHS),
        {"title": 6, "body": 7},
        "Bakery wins",
        paragraphs([TEASER] * 20),
    ]
    page = f'<title>{TITLE}</title><script type="application/json">{json.dumps(values)}</script>'
    assert Extractor().extract(page)["content"] == WHOLE


def element(tag, *children, **properties):
    return ["$", tag, None, {"children": children, **properties}]


BODY = paragraphs(PARAGRAPHS).replace("terns", "térns")
TEXT_ROW = f"a:T{len(BODY.encode()):x},{BODY}"
NOTICE = element("p", TEASER * 20)


@pytest.mark.parametrize(
    ("first", "tree"),
    [
        pytest.param(TEXT_ROW, element("$L1", post={"title": TITLE, "body": "$a"}), id="data"),
        pytest.param(TEXT_ROW, element("div", dangerouslySetInnerHTML={"__html": "$a"}), id="html"),
        pytest.param(
            f"b:{json.dumps(element('p', PARAGRAPHS[3].replace('terns', 'térns')))}\n",
            element(
                "$L1",
                element("article", element("h1", TITLE), *(element("p", p) for p in PARAGRAPHS[:3]), "$Lb"),
                element("footer", NOTICE),
                notFound=element("div", NOTICE),
            ),
            id="elements",
        ),
        pytest.param(
            "",
            element(
                "article",
                *(element("section", element("p", p.replace("terns", "térns"))) for p in PARAGRAPHS),
            ),
            id="sections",
        ),
    ],
)
def test_a_body_that_server_components_send(first, tree):
    stream = f'1:I[57,["app.js"],"Page"]\n:HL["/a.css","style"]\n{first}0:{json.dumps(tree)}\n'
    pieces = (json.dumps([1, stream[start : start + 400]]) for start in range(0, len(stream), 400))
    scripts = "".join(f"<script>self.__next_f.push({piece})</script>" for piece in pieces)
    assert Extractor().extract(f"<title>{TITLE}</title>{scripts}")["content"] == WHOLE.replace(
        "terns", "térns"
    )


STORY = '<td><a href="/s{0}">Another story from the town, number {0}</a>'
DAYS = "<tr>" + '<td><a href="/day">12</a>' * 3


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><th>More stories" + "".join(f"<tr>{STORY.format(n)}" for n in range(5)),
        "<table><tr><th>More" + "".join(f"<tr><th>{n}{STORY.format(n)}" for n in range(5)),
        f'<div class="widget"><table><caption>May</caption><tr><th>M<th>T<th>W{DAYS * 5}',
    ],
    ids=["stories", "stories-in-groups", "calendar"],
)
def test_a_table_that_leads_to_other_stories_is_no_content(table):
    found = Extractor().extract(f"<h1>{TITLE}</h1><div>{paragraphs(PARAGRAPHS)}</div>{table}")["content"]
    assert WHOLE in found and "Another story" not in found and "12" not in found


def test_a_numbered_table_of_codes_is_no_source_code():
    rows = "".join(f'<tr><td class="num">{n}<td class="code">PX-{n}0' for n in (1, 2))
    assert between(f"<table><tr><th>Berth<th>Code{rows}</table>") == "Berth\tCode\n1\tPX-10\n2\tPX-20"


@pytest.mark.parametrize("caption", ["", "Moorings"])
def test_a_table_of_links_with_a_header_is_content(caption):
    rows = "".join(f'<tr><td><a href="/b{n}">boat{n}</a><td><a href="/q{n}">quay{n}</a>' for n in range(30))
    text = "".join(f"\nboat{n}\tquay{n}" for n in range(30))
    found = between(f"<table><caption>{caption}</caption><tr><th>Boat<th>Berth{rows}</table>")
    assert found == f"{caption}\n\nBoat\tBerth{text}".lstrip()


@pytest.mark.parametrize(
    "facts",
    [
        '<div class="fn">Mary Somerville</div><p>Born in Jedburgh',
        '<table class="infobox"><tr><th>Author<td>Ann Lee<tr><th>Published<td>5 May 1999</table>',
    ],
    ids=["person", "book"],
)
def test_the_subject_of_an_entry_is_not_its_author(facts):
    page = f"<title>Mary Somerville - Lexicon</title><h1>Mary Somerville</h1>{facts}{paragraphs(PARAGRAPHS)}"
    found = Extractor().extract(page)
    assert (found["authors"], found["date"]) == ([], None)


def test_spans_of_rich_text_make_paragraphs():
    def paragraph(text):
        first, link, rest = text[:4], text[4:11], text[11:]
        return {"children": [{"text": first}, {"type": "link", "children": [{"text": link}]}, {"text": rest}]}

    assert (
        Extractor().extract(shell({"title": TITLE, "body": list(map(paragraph, PARAGRAPHS))}))["content"]
        == WHOLE
    )


def test_a_tall_cell_keeps_the_columns_below_it_aligned():
    table = "<table><tr><td rowspan=2>France<td>62<td>67<tr><td>63<td>68</table>"
    assert between(table) == "France\t62\t67\n\t63\t68"


def test_the_day_on_which_a_member_joined_is_no_date():
    post = '<div class="post"><dl><dd>Joined: Mon Jan 04, 2010</dl>'
    post += '<p class="author">by ann » Mar 01, 2021</p><p>{}</div>'
    assert (
        Extractor().extract(f"<h1>{TITLE}</h1>{''.join(map(post.format, PARAGRAPHS))}")["date"]
        == "2021-03-01"
    )


def test_a_quotation_does_not_change_the_language():
    pytest.importorskip("pycld2")
    text = "Der Gemeinderat hat am Montag beschlossen, die alte Fähre noch zwei Jahre fahren zu lassen. " * 9
    assert (
        Extractor().extract(paragraphs([text, *PARAGRAPHS[:2], text.replace("zwei", "drei")]))["language"]
        == "de"
    )


def test_posts_in_json_inside_json_inside_an_attribute():
    topic = {"title": TITLE, "stream": {"posts": [{"cooked": f"<p>{text}</p>"} for text in PARAGRAPHS]}}
    data = json.dumps({"topic_7": json.dumps(topic)}).replace('"', "&quot;")
    assert (
        Extractor().extract(f'<title>{TITLE}</title><div data-preloaded="{data}"></div>')["content"] == WHOLE
    )
