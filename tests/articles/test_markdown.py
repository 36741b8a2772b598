"""Markdown is judged by what a real library renders from it."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ibex.articles import Extractor
from ibex.articles.body.markdown import as_markdown
from ibex.articles.body.measures import Measures
from ibex.articles.body.passages import passages_of
from ibex.articles.layout import lay_out
from ibex.web import Page
from tests.articles.pages import PARAGRAPHS, article, paragraphs

render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def rendered(source):
    page = Measures(lay_out(Page.from_text(source).document))
    markdown = as_markdown(page, passages_of(page, range(page.count)), "https://courier.example/a/b")
    return re.sub(r">\n+(?=<|$)", ">", render(markdown))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<h2>Notes on C#</h2><p>One<br>two</p>", "<h2>Notes on C#</h2><p>One<br />\ntwo</p>"),
        (
            "<p>A <b>firm</b> and <i>old</i> <code>a`b</code></p>",
            "<p>A <strong>firm</strong> and <em>old</em> <code>a`b</code></p>",
        ),
        (
            '<p>Look!<a href="c (1)#top">here</a></p>',
            '<p>Look!<a href="https://courier.example/a/c%20%281%29#top">here</a></p>',
        ),
        ('<p><a href="javascript:go()">Go</a></p>', "<p>Go</p>"),
        ('<p>The max is <script type="math/tex">x</script></p>', "<p>The max is $<code>x</code>$</p>"),
        (
            '<h2>Sum</h2><script type="math/tex; mode=display">x</script>',
            '<h2>Sum</h2><pre><code class="language-math">x\n</code></pre>',
        ),
        ("<p>\u1fefa\u1fef</p>", "<p>`a`</p>"),
        (
            "<table><td><pre>30</pre><td><pre>60</pre></table>",
            "<pre><code>30\n</code></pre><pre><code>60\n</code></pre>",
        ),
        ("<ul><li>Oak<li>Ash</ul>", "<ul><li>Oak</li><li>Ash</li></ul>"),
        (
            "<ol start=9><li>Oak<ul><li>Red</ul><li>Ash</ol>",
            '<ol start="9"><li>Oak\n<ul><li>Red</li></ul></li><li>Ash</li></ol>',
        ),
        ("<blockquote><p>One<p>Two</blockquote>", "<blockquote><p>One</p><p>Two</p></blockquote>"),
        (
            '<pre class="language-sh">```\n  a &lt; b</pre>',
            '<pre><code class="language-sh">```\n  a &lt; b\n</code></pre>',
        ),
        (
            "<ul><li>Run<pre>a\n\n b</pre></ul>",
            "<ul><li><p>Run</p><pre><code>a\n\n b\n</code></pre></li></ul>",
        ),
        ("<p>So <math alttext='a*b*c'><mi>a</mi></math>.</p>", "<p>So $<code>a*b*c</code>$.</p>"),
        (
            "<math display=block alttext='a<b'><mi>a</mi></math>",
            '<pre><code class="language-math">a&lt;b\n</code></pre>',
        ),
        (
            "<table><tr><th>Day<th>Time<tr><td><td><code>a|b</code></table>",
            "<table><thead><tr><th>Day</th><th>Time</th></tr></thead>"
            "<tbody><tr><td></td><td><code>a|b</code></td></tr></tbody></table>",
        ),
    ],
)
def test_structure_survives(source, expected):
    assert rendered(source) == expected


SIGNS = r"* ** _ ` ``` # > - + = 1. 2) [ ]( ) ! <b> &amp; &#35; & ; | ~~ \ $ : --- a é 字 http://x.example <"
TEXTS = st.lists(st.sampled_from([*SIGNS.split(), " "]), max_size=6).map("".join)
INLINE = st.sampled_from(["{}", "<b>{}</b>", "<i>{}</i>", "<code>{}</code>", '<a href="/x">{}</a>', "<br>{}"])
BOXES = {"<p>{}": "p", "<h2>{}</h2>": "h2", "<li>{}": "ul li", "<table><th>{}<th>b": "table thead tr th"}


@given(st.lists(st.tuples(INLINE, TEXTS), max_size=4), st.sampled_from(list(BOXES)))
def test_crawled_text_never_becomes_markup(runs, box):
    inner = "".join(form.format(html.escape(text)) for form, text in runs)
    source, result = box.format(inner), rendered(box.format(inner))
    made = {"strong": "b", "em": "i"}
    allowed = {*BOXES[box].split(), *re.findall(r"<(\w+)", source), "p", "pre"}
    assert {made.get(tag, tag) for tag in re.findall(r"<(\w+)", result)} <= allowed

    def shown(markup):
        return "".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())

    assert shown(result) == shown(source)


def test_the_markdown_holds_the_content():
    found = Extractor(markdown=True).extract(
        article(body=f"{paragraphs(PARAGRAPHS)}<h2>Costs</h2><p>{PARAGRAPHS[0]}")
    )
    assert found["markdown"] == found["content"].replace("Costs", "## Costs")
