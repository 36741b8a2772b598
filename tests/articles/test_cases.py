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
        pytest.param("<div><code>if tide:<br>&nbsp;&nbsp;sail()</code></div>", "if tide:\n  sail()", id="br"),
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


def test_posts_in_json_inside_json_inside_an_attribute():
    topic = {"title": TITLE, "stream": {"posts": [{"cooked": f"<p>{text}</p>"} for text in PARAGRAPHS]}}
    data = json.dumps({"topic_7": json.dumps(topic)}).replace('"', "&quot;")
    assert (
        Extractor().extract(f'<title>{TITLE}</title><div data-preloaded="{data}"></div>')["content"] == WHOLE
    )
