import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibex.articles import Extractor
from ibex.articles.fields.names import names_in
from ibex.web import Page
from ibex.web.dates import day_of, days_in
from tests.articles.pages import PARAGRAPHS, TITLE, article, paragraphs

extractor = Extractor()
extract = extractor.extract


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def json_ld(*graph):
    return f'<script type="application/ld+json">{json.dumps({"@graph": graph})}</script>'


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Ann Lee and Bo Ek, Staff Writers | 3 May", ["Ann Lee", "Bo Ek"]),
        ("Written by Ann Lee, Tom Ray & Eva Kern on May 3, 2024", ["Ann Lee", "Tom Ray", "Eva Kern"]),
        ("Ann Lee May 3, 2024", ["Ann Lee"]),
        ("Ann Lee, Trial Attorney", ["Ann Lee"]),
        ("Senior Reporter Ann Lee", ["Ann Lee"]),
        ("Ann Lee Science Editor", ["Ann Lee"]),
        ("Dr. Ann Lee, PhD", ["Ann Lee"]),
        ("Lee, Ann", ["Ann Lee"]),
        ("Tom Ray, Jr.", ["Tom Ray Jr."]),
        ("Von Ursula von Arx und Jörg Maß", ["Ursula von Arx", "Jörg Maß"]),
        ("Par Jean-Luc Le Gall le 3 mai 2024", ["Jean-Luc Le Gall"]),
        ("Por María del Río y José Peña", ["María del Río", "José Peña"]),
        ("作者：王小明、李华", ["王小明", "李华"]),
        ("김민수 기자", ["김민수"]),
        ("Ann Lee (ann@courier.example)", ["Ann Lee"]),
        ("happyface313", ["happyface313"]),
        *((text, []) for text in ("admin", "Posted by Admin", "By", "Science Editor", "Staff Writer")),
        *((text, []) for text in ("https://social.example/ann", "ann@courier.example", "{{author}}")),
    ],
)
def test_names_in_a_byline(byline, names):
    assert names_in(byline) == names


@pytest.mark.parametrize(
    ("page", "authors"),
    [
        pytest.param({"byline": "<p>By Ann Lee</p>"}, ["Ann Lee"], id="plain"),
        pytest.param({"byline": "<p>By Xolo Qwabe</p>"}, ["Xolo Qwabe"], id="rare-name"),
        pytest.param({"head": meta("author", "Ann Lee")}, ["Ann Lee"], id="meta"),
        pytest.param(
            {"byline": '<p class="byline">By Ann Lee</p>', "head": meta("author", "Tom Ray")},
            ["Ann Lee"],
            id="byline-beats-default",
        ),
        pytest.param(
            {"byline": "<p>By Ann Lee</p>", "head": meta("author", "Coast Courier")},
            ["Ann Lee"],
            id="byline-beats-site",
        ),
        pytest.param(
            {"byline": '<p>By <a href="/author/a">Ann Lee</a> and <a href="/author/t">Tom Ray</a></p>'},
            ["Ann Lee", "Tom Ray"],
            id="two",
        ),
        pytest.param(
            {"byline": '<div class="author"><b>Ann Lee</b><span>Harbour Affairs</span></div>'},
            ["Ann Lee"],
            id="beat-in-its-own-element",
        ),
        pytest.param({"byline": "<p>By Ann Lee</p><p>Photos by Tom Ray</p>"}, ["Ann Lee"], id="photographer"),
        pytest.param({"byline": "<p>作者：王小明</p>"}, ["王小明"], id="chinese"),
        pytest.param({"byline": "<p>Автор: Иван Петров</p>"}, ["Иван Петров"], id="russian"),
        pytest.param(
            {
                "head": json_ld(
                    {"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Ann Lee"}
                )
            },
            ["Ann Lee"],
            id="reference",
        ),
        pytest.param(
            {"byline": '<p class="byline">By admin</p>', "head": meta("author", "admin")}, [], id="admin"
        ),
        pytest.param({}, [], id="only-commenters"),
        pytest.param({"byline": "<p>By staying calm, they won.</p>"}, [], id="sentence"),
    ],
)
def test_authors(page, authors):
    found = extract(article(**page))
    assert found["authors"] == authors
    assert 0 < found["author_confidence"] <= 1 if authors else found["author_confidence"] is None


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-05", "2024/3/5", "March 5, 2024", "Mar. 5th, 2024", "Tuesday, 5 March 2024", "05.03.2024"),
        *(
            "5.3.24",
            "5. März 2024",
            "5 mars 2024",
            "5 de marzo de 2024",
            "5 de março de 2024",
            "5 marzo 2024",
        ),
        *("5 maart 2024", "5 marca 2024", "5 марта 2024 г.", "5 Mart 2024", "2024年3月5日", "2024년 3월 5일"),
        *("5 मार्च 2024", "٥ مارس ٢٠٢٤", "5 มีนาคม 2567", "ngày 5 tháng 3 năm 2024", "2024. március 5."),
        *("05-Mar-24", "Mar 5, '24", "5 মার্চ 2024", "5 Μαρ 2024", "5 มี.ค. 2567", "5 במרץ 2024", "5 آذار 2024"),
        *("5 مارس، 2024", "5 de març de 2024", "令和6年3月5日", "民國113年3月5日"),
    ],
)
def test_spellings_of_a_day(text):
    assert [day.iso for day in days_in(text)] == ["2024-03-05"]
    assert extract(article(byline=f"<p>{text}</p>"))["date"] == "2024-03-05"


@pytest.mark.parametrize(
    "text", ["2024-02-30", "version 1.2.3", "192.168.10.12", "March 2024", "tel. 0123-45-67"]
)
def test_not_days(text):
    assert not list(days_in(text))


@given(
    st.dates(date(1991, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%Y-%m-%dT09:00Z", "%d.%m.%Y", "%b %d, %Y"]),
)
def test_any_day_is_read_back(day, spelling):
    assert day_of(day.strftime(spelling)) == day.isoformat()


PUBLISHED = meta("article:published_time", "2024-03-05T10:00:00Z")


@pytest.mark.parametrize(
    ("page", "day"),
    [
        pytest.param(
            {"head": PUBLISHED, "byline": "<p>Updated May 9, 2025</p>"}, "2024-03-05", id="shown-update"
        ),
        pytest.param(
            {"head": meta("article:modified_time", "2025-05-09") + PUBLISHED}, "2024-03-05", id="meta"
        ),
        pytest.param(
            {"byline": "<p>Updated 9 May 2025 | Published 5 March 2024</p>"}, "2024-03-05", id="both"
        ),
        pytest.param(
            {"byline": "<p>5. März 2024, aktualisiert am 9. Mai 2025</p>"}, "2024-03-05", id="german"
        ),
        pytest.param({"head": PUBLISHED, "byline": "<p>March 4, 2024</p>"}, "2024-03-04", id="local-day"),
        pytest.param({"byline": "<p>03/05/2024</p>", "lang": "en-US"}, "2024-03-05", id="month-first"),
        pytest.param({"byline": "<p>05/03/2024</p>", "lang": "fr"}, "2024-03-05", id="day-first"),
        pytest.param({"byline": '<time datetime="2024-03-05">Yesterday</time>'}, "2024-03-05", id="time"),
        pytest.param({}, None, id="only-comments"),
        pytest.param(
            {"body": paragraphs([f"{PARAGRAPHS[0]} It fell on 3 January 2021.", *PARAGRAPHS[1:]])},
            None,
            id="story",
        ),
    ],
)
def test_day_of_publication(page, day):
    found = extract(article(**page))
    assert (found["date"], found["date_is_update"]) == (day, False)


def test_a_lone_update_is_marked():
    found = extract(article(byline="<p>Last updated May 9, 2025</p>"))
    assert (found["date"], found["date_is_update"]) == ("2025-05-09", True)


def test_the_day_of_the_crawl_in_a_masthead_is_not_the_date():
    html = article().replace("<nav>", "<p>Sunday, 1 March 2026</p><nav>")
    page = Page("https://courier.example/pier", html.encode(), date="2026-03-01T12:00:00Z")
    assert extractor.extract_page(page)["date"] is None


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(article(), id="heading"),
        pytest.param(article().replace(f"<h1>{TITLE}</h1>", ""), id="only-title-tag"),
        pytest.param(
            article().replace('<a href="/">Coast Courier</a>', "<h1>Coast Courier</h1>"), id="logo-h1"
        ),
        pytest.param(article(head=meta("og:title", f"Coast Courier - {TITLE}")), id="site-first"),
    ],
)
def test_title_without_the_site(page):
    assert extract(page)["title"] == TITLE


def test_keywords_from_tags_and_markup_each_once():
    page = article(
        head=meta("keywords", "harbour, Piers") + json_ld({"@type": "Article", "keywords": ["storms"]}),
        tail='<p>Tags: <a href="/tag/piers">Piers</a>, <a rel="tag" href="/t/2">#boats</a></p>',
    ).replace("<h3>Related</h3>", '<a href="/tag/football">Football</a>')
    assert extract(page)["keywords"] == ["Piers", "boats", "storms", "harbour"]


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Sarah Read", ["Sarah Read"]),
        ("By Ann Lee, Associated Press", ["Ann Lee"]),
        ("By Ann Lee in Paris and Tom Ray in Rome", ["Ann Lee", "Tom Ray"]),
        ("Auteur(s) : Marie Curie", ["Marie Curie"]),
        ("كتب: أحمد حسن", ["أحمد حسن"]),
        ("מאת יוסי כהן", ["יוסי כהן"]),
        ("โดย สมชาย ใจดี", ["สมชาย ใจดี"]),
        ("Tác giả: Nguyễn Văn An", ["Nguyễn Văn An"]),
        ("김민수 기자", ["김민수"]),
        ("Szerző: Kovács Anna", ["Kovács Anna"]),
        ("Press Room", []),
    ],
)
def test_bylines_on_a_page(byline, names):
    assert extract(article(byline=f"<p>{byline}</p>"))["authors"] == names


def test_a_person_beats_the_site_as_author():
    head = meta("author", "Coast Courier") + json_ld({"@type": "Article", "author": "Coast Courier"})
    byline = '<p class="author">By <a href="/author/c">Coast Courier</a></p><p>By Ann Lee</p>'
    assert extract(article(head=head, byline=byline))["authors"] == ["Ann Lee"]


@pytest.mark.parametrize(
    ("page", "url", "day"),
    [
        pytest.param({}, "/2024/mar/05/pier", "2024-03-05", id="month-name-in-address"),
        pytest.param({}, "/2024/3/5/pier", "2024-03-05", id="unpadded-address"),
        pytest.param({"byline": "<p>05/03/2024</p>"}, "/en-gb/pier", "2024-03-05", id="region-in-address"),
        pytest.param(
            {"byline": "<p>05/03/2024</p>", "tail": "<p>Updated 25/03/2024</p>"},
            "/pier",
            "2024-03-05",
            id="other-date-settles-order",
        ),
        pytest.param({"head": meta("pubdate", "1709640000")}, "/pier", "2024-03-05", id="unix-time"),
        pytest.param(
            {"head": json_ld({"@type": "Article", "dateCreated": "2024-03-05"})},
            "/pier",
            "2024-03-05",
            id="created",
        ),
        pytest.param(
            {"tail": '<div data-props="{&quot;datePublished&quot;:&quot;2024-03-05&quot;}"></div>'},
            "/pier",
            "2024-03-05",
            id="in-attribute",
        ),
        pytest.param({"head": meta("pubdate", "0001-01-01T00:00:00")}, "/pier", None, id="year-one"),
        pytest.param({"head": meta("pubdate", "1900-01-01")}, "/pier", None, id="unset"),
    ],
)
def test_days_outside_the_text(page, url, day):
    assert extract(article(**page), f"https://courier.example{url}")["date"] == day


def test_the_markup_settles_the_order_of_a_day_with_full_stops():
    page = article(head=meta("article:published_time", "2024-09-10"), byline="<p>09.10.2024</p>", comments=0)
    assert extract(page)["date"] == "2024-09-10"


def test_the_stamp_of_a_signed_page_is_its_date():
    head = json_ld({"@type": "WebPage", "datePublished": "2015-06-04"})
    assert extract(article(head=head, byline="<p>By Ann Lee</p>", comments=0))["date"] == "2015-06-04"


def test_a_footer_of_links_is_read_when_it_gives_the_date():
    links = "".join(f'<a href="/{number}">Section {number}</a> ' for number in range(10))
    page = article(
        comments=0, tail=f'</article><div id="footer"><p>Updated 5 May 2024</p>{links}</div><article>'
    )
    assert Extractor().extract(page)["date"] == "2024-05-05"


SCHOLARS = ["Kathleen A. Garrison", "Jan Willem van der Berg", "Ana María García Márquez"]


@pytest.mark.parametrize(
    "one",
    [
        pytest.param("{given} {family}<sup>a</sup>, ", id="letter"),
        pytest.param("{given} {family}<sup>1,*</sup>, ", id="number-and-star"),
        pytest.param('<a href="/author/{n}">{given} {family}</a><sup>a,b</sup>, ', id="linked"),
        pytest.param(
            '<span class="author"><span class="given-name">{given}</span> '
            '<span class="surname">{family}</span><span><sup>a</sup></span></span>, ',
            id="in-parts",
        ),
    ],
)
def test_scholars_come_out_whole_and_without_footnote_marks(one):
    names = [("Kathleen A.", "Garrison"), ("Dustin", "Scheinost"), ("Patrick D.", "Worhunsky")]
    byline = "".join(one.format(n=n, given=given, family=family) for n, (given, family) in enumerate(names))
    found = Extractor().extract(article(byline=f'<p class="authors">{byline}</p>'))
    assert found["authors"] == [" ".join(name) for name in names]


def test_every_citation_tag_gives_an_author():
    tags = ["Garrison, Kathleen A.", "van der Berg, Jan Willem", "García Márquez, Ana María"]
    others = [f"Ann Lee{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(80)]
    head = "".join(f'<meta name="citation_author" content="{name}">' for name in tags + others)
    assert Extractor().extract(article(head=head))["authors"] == SCHOLARS + others


@pytest.mark.parametrize(
    "head",
    [
        '<script type="application/ld+json">{"@type": "WebPage", "datePublished": "2015-06-04"}</script>',
        '<meta property="article:modified_time" content="2015-06-04">',
    ],
)
def test_a_stamp_that_no_reader_sees_is_no_date(head):
    assert Extractor().extract(article(head=head, comments=0))["date"] is None


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("令和元年10月3日", ["2019-10-03"]),
        ("昭和64年1月7日", ["1989-01-07"]),
        ("發布日期：113/05/14", ["2024-05-14"]),
        ("發布日期：113.05.14", ["2024-05-14"]),
        ("113-05-14", ["2024-05-14"]),
        ("113年5月14日", ["2024-05-14"]),
        ("Chrome 120.01.14, R4.3.1 and 10.113.05.14", []),
    ],
)
def test_japanese_and_taiwanese_years(text, days):
    assert [day.iso for day in days_in(text)] == days
