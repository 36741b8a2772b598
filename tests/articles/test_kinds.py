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


def test_a_shop_page_with_a_long_description_is_no_article():
    body = paragraphs(f"{PARAGRAPHS[n % 4]} {n}" for n in range(40))
    assert extract(article(body=body), URL)["kind"] == "article"
    assert extract(article(byline="<button>Add to cart</button>", body=body), URL)["kind"] == "other"


@pytest.mark.parametrize(
    ("byline", "kind"),
    [
        ('<p>Price: $9.99</p><input type="image" alt="Add to Shopping Cart">', "other"),
        ('<p>12,90 €</p><input type="submit" value="In den Warenkorb">', "other"),
        ('<p>$9.99</p><a href="/buy"><img alt="Add this book to your basket"></a>', "other"),
        pytest.param('<img alt="Add to cart">', "article", id="no-price"),
        pytest.param('<p>$9.99</p><img alt="A cart on the pier">', "article", id="no-button"),
    ],
)
def test_a_buy_button_may_be_a_picture(byline, kind):
    assert extract(article(byline=byline), URL)["kind"] == kind
