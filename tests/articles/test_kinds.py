import pytest

from ibex.articles import Extractor
from tests.articles.pages import PARAGRAPHS, article, paragraphs, site, teasers

extract = Extractor().extract
URL = "https://courier.example/local"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Oops!", "<p>Sorry, the page you are looking for does not exist.</p>"),
        ("Fehler", "<p>Die angeforderte Seite wurde leider nicht gefunden.</p>"),
        ("الصفحة غير موجودة", ""),
        ("404 Sidan hittades inte", ""),
        pytest.param("Page not found", teasers(8), id="with-suggestions"),
    ],
)
def test_error_pages(title, text):
    found = extract(site(f"<h1>{title}</h1>{text}", title=title), URL)
    assert found["kind"] == "error"
    assert "cookies" not in found["content"]


@pytest.mark.parametrize(
    "row",
    [
        '<li><a href="/s{n}">Another story from the town, number {n}</a> May 5, 2024</li>',
        '<div><div><a href="/s{n}">Another story, number {n}</a></div><p>{text} {n}</p>By Ann Lee</div>',
        '<div><h2>Another story, number {n}</h2><p>{text} {n}</p><a href="/s{n}">Read more</a></div>',
    ],
    ids=["index", "no-headings", "read-more"],
)
def test_listings_without_linked_headings(row):
    rows = "".join(row.format(n=n, text=PARAGRAPHS[n % 4]) for n in range(12))
    found = extract(site(f"<h1>Local</h1>{rows}", title="Local"), URL)
    assert (found["kind"], found["authors"], found["date"]) == ("listing", [], None)


def test_an_article_that_lists_other_sites_is_no_listing():
    item = '<h2>Boat {n}</h2><p>{text} {n}</p><p><a href="https://shop.example/{n}">See the price</a></p>'
    body = "".join(item.format(n=n, text=PARAGRAPHS[n % 4]) for n in range(12))
    assert extract(article(body=body), URL)["kind"] == "article"


def test_an_article_about_an_error_is_no_error_page():
    assert (
        extract(article(title="Error 404: how to fix it", body=paragraphs(PARAGRAPHS)))["kind"] == "article"
    )


def test_an_error_page_of_a_site_that_calls_every_page_an_article():
    head, main = '<meta property="og:type" content="article">', paragraphs(PARAGRAPHS[:2])
    assert (
        extract(site(f"<h1>Page not found</h1>{main}", title="Page not found", head=head))["kind"] == "error"
    )


def test_a_rank_in_a_list_is_no_title():
    row = '<tr><td class="title">{0}.<td class="title"><a href="/s{0}">Another story from the town, {0}</a>'
    row += "<tr><td><td>3 hours ago"
    page = f"<table>{''.join(map(row.format, range(1, 20)))}</table>"
    assert extract(page)["title"] == "Another story from the town, 1"


def test_a_count_below_the_headline_is_no_status_code():
    assert extract(site(f"<h1>Free tickets</h1><p>503</p>{paragraphs(PARAGRAPHS[:2])}"))["kind"] != "error"


SHOP = "<h1>Oak bench</h1><p>£240</p><button>Add to basket</button>"
CARD = (
    '<li><a href="/p/{n}"><img src=a><h3>Bench model {n}</h3></a> £{n}.50 <button>Add to basket</button></li>'
)
POST = (
    '<div class="post"><div class="user"><a href="/u/{n}">sailor{n}</a><br>Posts: {n}7</div>'
    '<div class="message"><p>{text} Answer {n}.</p></div><a href="/r/{n}">Reply</a></div>'
)


def many(form, count):
    return "".join(form.format(n=n, text=PARAGRAPHS[n % 4]) for n in range(count))


def test_a_shop_page_with_a_long_description_is_no_article():
    found = extract(site(SHOP + many("<p>{text} {n}</p>", 40), title="Oak bench"), URL)
    assert (found["page_type"], found["kind"], found["is_article"]) == ("product", "other", False)
    assert found["content"].endswith(f"{PARAGRAPHS[3]} 39")


@pytest.mark.parametrize("count", [6, 300])
def test_every_post_of_a_thread_is_content(count):
    found = extract(site(f"<h1>Which anchor?</h1>{many(POST, count)}", title="Which anchor?"), URL)
    assert (found["page_type"], found["content"].count("Answer")) == ("forum", count)
    assert "cookies" not in found["content"] and "Reply" not in found["content"]


@pytest.mark.parametrize("count", [12, 200])
def test_every_item_of_a_collection_is_content(count):
    found = extract(site(f"<h1>Benches</h1><ul>{many(CARD, count)}</ul>", title="Benches"), URL)
    assert (found["page_type"], found["kind"]) == ("collection", "listing")
    assert found["content"].count("Bench model") == count


def test_the_notice_of_a_page_that_a_script_fills_is_no_content():
    shell = '<script src="/app.js"></script><noscript>You need to enable JavaScript.</noscript>'
    assert extract(shell, URL)["content"] == ""


def test_the_language_is_that_of_the_text_and_not_of_the_template():
    text = "Der Gemeinderat hat am Montag beschlossen, die alte Fähre noch zwei Jahre fahren zu lassen."
    pytest.importorskip("pycld2")
    assert extract(article(body=paragraphs([text] * 4), lang="en"))["language"] == "de"
