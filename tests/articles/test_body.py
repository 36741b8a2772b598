import json
import re

import pytest

from ibex.articles import Extractor
from tests.articles.pages import PARAGRAPHS, TEASER, TITLE, article, paragraphs, site, teasers

extract = Extractor().extract
WHOLE = "\n\n".join(PARAGRAPHS)


def between(html):
    """The text that the HTML becomes in the middle of an article."""
    content = extract(article(body=paragraphs(PARAGRAPHS[:2]) + html + paragraphs(PARAGRAPHS[2:])))["content"]
    return content.partition(PARAGRAPHS[1] + "\n\n")[2].partition("\n\n" + PARAGRAPHS[2])[0]


def test_keeps_the_article_and_drops_notices_menus_teasers_and_comments():
    assert extract(article())["content"] == WHOLE


CODE = "x" * 300
LINKS = '<a href="/a">Another section of the paper, with a long name</a>' * 8


@pytest.mark.parametrize(
    "html",
    [
        pytest.param(
            f"<script>{CODE}</script><style>{CODE}</style><svg><text>{CODE}</text></svg>", id="code"
        ),
        pytest.param(f"<nav>{LINKS}</nav>", id="menu"),
        pytest.param(f"<!-- <br><script>{CODE} -->", id="opened-in-a-comment"),
        pytest.param(f'<input title="paste a <script> here" value="{CODE}">', id="opened-in-an-attribute"),
        pytest.param(f"<script>{CODE}</SCRIPT >", id="closed-in-another-spelling"),
        pytest.param(f'<svg class="{CODE}"/>', id="self-closed"),
    ],
)
def test_code_and_menus_inside_the_body_cost_no_text(html):
    body = paragraphs(PARAGRAPHS[:2]) + html + paragraphs(PARAGRAPHS[2:])
    assert extract(article(body=body, tail="<script>1</script><svg></svg>"))["content"] == WHOLE


def test_a_short_article_is_not_outweighed_by_its_comments():
    page = article(body=paragraphs(PARAGRAPHS[:2]), comments=40)
    assert extract(page)["content"] == "\n\n".join(PARAGRAPHS[:2])


def test_works_without_class_names():
    assert extract(re.sub(r' (class|id)="[^"]*"', "", article(comments=0)))["content"].endswith(WHOLE)


def test_a_page_of_nothing_but_paragraphs():
    assert extract(paragraphs(PARAGRAPHS))["content"] == WHOLE


def test_a_page_laid_out_in_a_table():
    menu = "<br>".join(f'<a href="/{n}">Page {n}</a>' for n in range(8))
    page = f"<table><tr><td>{menu}</td><td>{'<br><br>'.join(PARAGRAPHS)}</td></tr></table>"
    assert extract(page)["content"] == "\n".join(PARAGRAPHS)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        pytest.param("<h2>What it costs</h2>", "What it costs", id="heading"),
        pytest.param(
            "<ul><li>Oak decking<li>Steel rails<li>Lamps</ul>", "Oak decking\nSteel rails\nLamps", id="list"
        ),
        pytest.param(
            "<table><tr><th><th>Cost<th>Weeks<tr><td>Deck<td>400<td>30<tr><td>Rails<td><td>8</table>",
            "\tCost\tWeeks\nDeck\t400\t30\nRails\t\t8",
            id="table-with-empty-cells",
        ),
        pytest.param(
            "<pre><code><b>def</b> cost(n):\n    return n  *  4<br>\n\nprint(cost(2))\n</code></pre>",
            "def cost(n):\n    return n  *  4\n\n\nprint(cost(2))",
            id="code",
        ),
        pytest.param(
            "<p>The tide came in,<br>the tide went out.</p>", "The tide came in,\nthe tide went out.", id="br"
        ),
        pytest.param(
            '<p>It is <em>very</em> old, says <a href="/x">the survey</a>,<script>x()</script> and weak.</p>',
            "It is very old, says the survey, and weak.",
            id="inline",
        ),
        pytest.param(
            "<p>The cafe\u0301 is be\xadyond repair.</p>", "The café is beyond repair.", id="spelling"
        ),
        pytest.param(f'<div style="display: none"><p>{TEASER}</p></div>', "", id="invisible"),
        pytest.param(
            "<picture><source srcset=a><img src=a></picture><p>The pier opened in the year 1894.</p>",
            "The pier opened in the year 1894.",
            id="after-a-picture",
        ),
    ],
)
def test_keeps_structure(html, text):
    assert between(html) == text if text else TEASER not in between(html)


def test_a_copy_for_small_screens_is_given_once():
    copy = f"<div>{paragraphs(PARAGRAPHS)}</div>"
    assert extract(article(body=copy * 2))["content"] == WHOLE


def test_a_body_that_only_the_markup_holds():
    item = {"@type": "NewsArticle", "articleBody": paragraphs(PARAGRAPHS)}
    found = extract(f'<script type="application/ld+json">{json.dumps(item)}</script><div id="app"></div>')
    assert (found["content"], found["is_article"]) == (WHOLE, True)


SENTENCES = {
    "zh": (
        "港务局决定重建北码头",
        "港务局周二投票决定重建北码头，该码头自冬季风暴以来一直关闭。桥桩仍然坚固。",
    ),
    "ja": (
        "北桟橋の再建が決まる",
        "港湾委員会は火曜日、嵐で閉鎖中の北桟橋の再建を決めた。工事は春に始まる予定だ。",
    ),
    "ko": (
        "북쪽 부두 재건 결정",
        "항만 위원회는 겨울 폭풍으로 폐쇄된 북쪽 부두를 재건하기로 결정했다. 곧 시작된다.",
    ),
    "th": (
        "ท่าเรือจะสร้างใหม่",
        "คณะกรรมการท่าเรือลงมติเมื่อวันอังคารให้สร้างท่าเทียบเรือด้านเหนือขึ้นใหม่ หลังจากปิดมาตั้งแต่พายุฤดูหนาว",
    ),
    "hi": (
        "घाट फिर से बनेगा",
        "बंदरगाह बोर्ड ने मंगलवार को उत्तरी घाट को फिर से बनाने का फैसला किया, जो तूफान के बाद से बंद है।",
    ),
    "ar": (
        "إعادة بناء الرصيف",
        "صوت مجلس الميناء يوم الثلاثاء على إعادة بناء الرصيف الشمالي، المغلق منذ عاصفة الشتاء الماضي.",
    ),
    "ru": (
        "Причал восстановят",
        "Совет порта во вторник решил восстановить северный причал, закрытый после зимнего шторма.",
    ),
}


@pytest.mark.parametrize("lang", SENTENCES)
def test_any_script(lang):
    title, sentence = SENTENCES[lang]
    texts = [f"{n} {sentence}" for n in range(4)]
    found = extract(article(title=title, body=paragraphs(texts), lang=lang))
    assert (found["title"], found["content"], found["kind"]) == (title, "\n\n".join(texts), "article")


SHOP = f"<h1>Oak bench</h1><p>£240</p><button>Add to basket</button>{paragraphs(PARAGRAPHS[:2])}"
WHOLE_POSTS = "".join(
    f'<article><h2><a href="/{n}">Post number {n}</a></h2>'
    f"{paragraphs(f'{n} {text}' for text in PARAGRAPHS)}</article>"
    for n in range(5)
)
LINKED_SECTIONS = paragraphs(PARAGRAPHS) + "".join(
    f'<h2><a href="#part-{n}">Part {n}</a></h2><p>{n} {PARAGRAPHS[n]}</p>' for n in range(4)
)


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        pytest.param(article(), "article", id="article"),
        pytest.param(article(title="How to fix error 404 on your site"), "article", id="about-errors"),
        pytest.param(article(body=LINKED_SECTIONS), "article", id="headings-that-link-to-themselves"),
        pytest.param(site(f"<h1>Town news</h1>{teasers(10)}", title="Town news"), "listing", id="teasers"),
        pytest.param(site(WHOLE_POSTS, title="Blog"), "listing", id="whole-posts"),
        pytest.param(
            site("<h1>Page not found</h1><p>Try the search.</p>", title="Oops"), "error", id="missing"
        ),
        pytest.param(site("<p>Hier ist nichts.</p>", title="Seite nicht gefunden"), "error", id="german"),
        pytest.param("<title>503 Service Unavailable</title><h1>503</h1>", "error", id="server"),
        pytest.param(site(SHOP, title="Oak bench"), "other", id="product"),
        pytest.param(site("<h1>Log in</h1><form>Name <input></form>", title="Log in"), "other", id="form"),
        pytest.param("", "other", id="empty"),
    ],
)
def test_kind_of_page(page, kind):
    found = extract(page, "https://courier.example/some-page")
    assert (found["kind"], found["is_article"]) == (kind, kind == "article")


def test_code_with_a_box_for_each_line():
    code = "<pre><div>if tide:</div><div>    sail()</div></pre>"
    html = article(body=paragraphs(PARAGRAPHS[:2]) + code + paragraphs(PARAGRAPHS[2:]))
    assert "\n\nif tide:\n    sail()\n\n" in Extractor().extract(html)["content"]


@pytest.mark.parametrize(
    "heading",
    [
        pytest.param('{}<a class="headerlink" href="#own" title="Link to this heading">¶</a>', id="sphinx"),
        pytest.param('{}<a class="headerlink" href="#own">&#xf0c1;</a>', id="icon-font"),
        pytest.param('{}<a href="#own" class="hash-link">&#8203;</a>', id="docusaurus"),
        pytest.param('<a class="header-anchor" href="#own">#</a> {}', id="before"),
        pytest.param('<a href="#own">§</a>{}', id="section-sign"),
        pytest.param('{} <a href="/pier#own"> <span>🔗</span> </a>', id="nested-with-a-path"),
        pytest.param('<a href="#own">{}</a>', id="the-whole-heading-stays"),
    ],
)
def test_headings_lose_their_permalink_signs(heading):
    title, section = heading.format(TITLE), heading.format("Notes on C#")
    body = f'{paragraphs(PARAGRAPHS[:2])}<h2 id="own">{section}</h2>{paragraphs(PARAGRAPHS[2:])}'
    found = extract(f"<title>{TITLE}</title><article><h1>{title}</h1>{body}</article>")
    assert found["title"] == TITLE
    assert "Notes on C#" in found["content"].splitlines()


def test_a_linked_sign_in_a_sentence_stays():
    html = '<p>The harbour board relies on <a href="#law">§</a> 12 of the act, as it did last year.</p>'
    assert "relies on § 12 of" in between(html)
