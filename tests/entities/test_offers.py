import json
import shutil
from html import escape

import pandas as pd
import pytest
from babel.numbers import format_currency
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import ibex
from ibex.entities.offers.gate import may_sell
from ibex.entities.offers.money import amount
from ibex.entities.offers.table import OFFERS
from ibex.entities.offers.view import View
from ibex.errors import UsageError
from ibex.web import Page
from ibex_cli.main import main
from tests.warcs import write_warc

pytestmark = pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")  # About fastparquet.
SMALL, LARGE = "04006381333931", "05012345678900"
URL = "https://shop.example/products/kettle"
LOCALES = ["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "pl_PL", "pt_BR", "nl_NL", "sv_SE"]
BUTTON = '<form><input name="quantity" value="1"><button>Add to cart</button></form>'


def page(body="", data=None, title="Otter Kettle"):
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>' if data else ""
    return f"<title>{title} | Shop</title>{script}<main><h1>{title}</h1>{body}</main>"


def product(offers, **fields):
    return {"@type": "Product", "name": "Otter Kettle", "offers": offers, **fields}


def offer(price, **fields):
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR", **fields}


def sizes(small=20, large=30):
    variants = [
        product(
            offer(small, availability="https://schema.org/InStock"), name="Kettle S", gtin13=SMALL, sku="K-S"
        ),
        product(
            offer(large, availability="https://schema.org/SoldOut"), name="Kettle L", gtin13=LARGE, sku="K-L"
        ),
    ]
    group = {
        "@type": "ProductGroup",
        "name": "Otter Kettle",
        "brand": {"name": "Otter"},
        "hasVariant": variants,
    }
    return page(data=group)


def read(html, *fields, url=URL):
    return [tuple(getattr(each, field) for field in fields) for each in ibex.page_offers(html, url)]


def printed(html, url=URL):
    return [(each.value, each.currency) for each in View(Page.from_text(html, url)).prices]


@pytest.mark.parametrize(
    ("html", "ending", "expected"),
    [
        ("1.299,00 €", "de", (1299, "EUR")),
        ("1 299,- kr", "no", (1299, "NOK")),
        ("1 299 kr", "se", (1299, "SEK")),
        ("CHF 1'299.50", "ch", (1299.5, "CHF")),
        ("₹1,29,999", "in", (129999, "INR")),
        ("Rs. 499", "in", (499, "INR")),
        ("$24.990", "cl", (24990, "CLP")),
        ("$5", "com.au", (5, "AUD")),
        ("US $5", "com.au", (5, "USD")),
        ("$5 CAD", "com", (5, "CAD")),
        ("R$ 1.234,56", "com", (1234.56, "BRL")),
        ("199,500 DT", "tn", (199.5, "TND")),
        ("2,200円（税込）", "jp", (2200, "JPY")),
        ("١٢٣٫٥٠ ر.س", "sa", (123.5, "SAR")),
        ("$12<sup>99</sup>", "com", (12.99, "USD")),
        ("<span>1.299</span><span>95</span> €", "de", (1299.95, "EUR")),
    ],
)
def test_national_spellings(html, ending, expected):
    assert printed(f"<p>{html}</p>", f"https://shop.{ending}/") == [expected]


def test_other_numbers_are_no_prices():
    assert printed("<p>TOP 10 of 12 ft, from 01.02.2026, PHP 8</p>") == []
    assert amount("01.02.2026") is None


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(1, 10**9), st.sampled_from(LOCALES))
def test_reads_what_babel_writes(cents, locale):
    assert printed(format_currency(cents / 100, "EUR", locale=locale)) == [(cents / 100, "EUR")]


def test_each_variant_has_its_own_price_and_identifier():
    assert read(sizes(), "main", "id", "sku", "brand", "price", "availability") == [
        (True, SMALL, "K-S", "Otter", 20, "in_stock"),
        (False, LARGE, "K-L", "Otter", 30, "out_of_stock"),
    ]


def specified(price, kind=None):
    return {"@type": "UnitPriceSpecification", "price": price, "priceCurrency": "EUR", "priceType": kind}


@pytest.mark.parametrize(
    "terms",
    [
        offer(15, priceSpecification=specified(20, "https://schema.org/StrikethroughPrice")),
        offer(20, priceSpecification=specified("15,00", "https://schema.org/SalePrice")),
        offer(20, priceSpecification=[specified(20, "ListPrice"), specified(15)]),
        {"priceSpecification": [specified(20, "ListPrice"), specified(15)]},
    ],
)
def test_the_sale_price_wins(terms):
    assert read(page(data=product(terms)), "price", "list_price", "currency") == [(15, 20, "EUR")]


def test_microdata():
    body = """<div itemscope itemtype="https://schema.org/Product"><img itemprop="image" src="/k.jpg">
        <p itemprop="offers" itemscope><b itemprop="price">1.299,00 €</b></p></div>"""
    assert read(page(body), "price", "currency", "image") == [(1299, "EUR", "https://shop.example/k.jpg")]


@pytest.mark.parametrize("data", [None, product(offer(49))], ids=["no-markup", "stale-markup"])
def test_the_printed_price(data):
    body = f"""<div class="product-price"><del>€49.00</del> <span class="price">€39.00</span></div>
        <p>In stock</p>{BUTTON}<p>Free shipping over €60</p><p>SKU: OK-17</p><p>Brand: Otter</p>"""
    assert read(page(body, data), "main", "name", "price", "list_price", "currency", "sku", "brand") == [
        (True, "Otter Kettle", 39, 49, "EUR", "OK-17", "Otter")
    ]


def test_each_row_of_a_price_list():
    body = f"""<table><tr><th>Item no.<th>Product<th>EAN<th>Price (EUR)
        <tr><td>K-1<td>Small kettle<td>{SMALL}<td>19,90<tr><td>K-2<td>Large kettle<td><td>1.029,00</table>"""
    assert read(page(body, title="Price list"), "main", "id", "sku", "name", "price", "currency") == [
        (False, SMALL, "K-1", "Small kettle", 19.9, "EUR"),
        (False, None, "K-2", "Large kettle", 1029, "EUR"),
    ]


def test_each_choice_of_a_drop_down_list():
    body = "<p class=price>€20.00</p><select><option>Small - €20.00<option>Large - €30.00</select>" + BUTTON
    assert read(page(body), "main", "name", "price") == [
        (True, "Otter Kettle", 20),
        (False, "Otter Kettle, Large", 30),
    ]


def test_a_product_that_is_stated_twice_has_one_row():
    assert read(page("<p>SKU: K-9</p>", [product(offer(20))] * 2), "price", "sku") == [(20, "K-9")]


def test_a_product_for_each_variant():
    data = [product(offer(20), sku="K-S"), product(offer(30), sku="K-L")]
    assert read(page(data=data), "main", "sku", "price") == [(True, "K-S", 20), (False, "K-L", 30)]


def test_a_page_of_two_products_has_no_main_one():
    data = [product(offer(20), name="Cup"), product(offer(30), name="Jug")]
    assert read(page(data=data, title="Our range"), "main", "name") == [(False, "Cup"), (False, "Jug")]


def test_a_point_of_thousands_in_markup():
    assert read(page("<p>1.299 €</p>", product(offer("1.299"))), "price") == [(1299,)]


def test_open_graph_tags_on_a_page_without_text():
    tags = (
        '<meta property="product:price:amount" content="5"><meta property="og:price:currency" content="SEK">'
    )
    assert read(tags, "main", "price", "currency") == [(True, 5, "SEK")]


@pytest.mark.parametrize(
    "body",
    ["<ul><li>Cup ..... $4<li>Jug: $5</ul>", "<table><tr><td>Cup<td>$4<tr><td>Jug<td>$5</table>"],
)
def test_a_price_list_without_a_header(body):
    assert read(page(body, title="Price list"), "main", "name", "price") == [
        (False, "Cup", 4),
        (False, "Jug", 5),
    ]


def test_a_sold_out_product_keeps_its_price():
    body = "<p>Was $29.99</p><p>Now $19.99</p><p>Out of stock</p>"
    assert read(page(body), "price", "list_price", "availability") == [(19.99, 29.99, "out_of_stock")]


def test_each_card_of_a_shelf():
    card = '<li><img src="/{0}.jpg"><h3><a href="/{0}">Mug {0}</a></h3><p class="price">£{0}.50</p></li>'
    html = page(f"<ul>{''.join(map(card.format, range(1, 7)))}</ul>", title="Mugs")
    assert read(html, "main", "name", "price", url="https://shop.example/collections/mugs") == [
        (False, f"Mug {number}", number + 0.5) for number in range(1, 7)
    ]


def test_an_article_sells_nothing():
    review = {"@type": "Review", "itemReviewed": product(offer(20))}
    text = "<p>The price of a kettle rose to $25 this year, as the makers of kettles had warned it would.</p>"
    assert not may_sell(page(text * 9).encode())
    assert read(page(text * 9, review), "price", url="https://news.example/2026/kettles") == []


KEYS = "@type name offers price priceSpecification priceType hasVariant itemOffered sku brand image url"
VALUES = st.recursive(
    st.sampled_from([None, True, 3, 1e300, -1, "", "Product", "Offer", "1,5", "²", "//[", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(VALUES, VALUES)
def test_any_markup_gives_at_most_one_main_offer(offers, variants):
    rows = read(page(data=product(offers, hasVariant=variants)), "main", "price")
    assert sum(is_main for is_main, _ in rows) <= 1
    assert all(price is None or price > 0 for _, price in rows)


def test_the_command_prints_one_page(tmp_path):
    (tmp_path / "page.html").write_text(sizes())
    result = CliRunner().invoke(
        main, ["harvest", str(tmp_path / "page.html"), "--offers", "--format", "json"]
    )
    assert [row["price"] for row in json.loads(result.stdout)] == [20, 30]


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    folder = tmp_path_factory.mktemp("offers")
    for month, price in (1, 20), (2, 18):
        pages = [(URL, sizes(price)), (f"{URL}2", page(data=product(offer(5), sku=f"K {SMALL}")))]
        warc = write_warc(folder / f"{month}.warc.gz", pages, date=f"2026-0{month}-01T00:00:00Z")
        ibex.harvest(warc, out=folder / str(month), offers=True)
    return folder


def table(folder):
    return pd.read_parquet(folder / "offers", engine="fastparquet")


def test_a_merge_keeps_every_capture_and_forget_holds(months, tmp_path):
    ibex.merge([months / "1", months / "2"], out=tmp_path)
    rows = table(tmp_path)
    assert rows[rows["id"] == SMALL]["price"].tolist() == [20, 18]
    assert ibex.forget(tmp_path, [SMALL]).rows["offers"] == 4
    assert table(tmp_path)["id"].tolist() == [LARGE, LARGE]
    stored = pd.concat(map(pd.read_parquet, tmp_path.glob(".*/**/offers/*.parquet")))
    assert set(stored["sku"].dropna()) == {"K-L"}
    more = write_warc(months / "3.warc.gz", [(URL, sizes(17))])
    ibex.harvest([months / "1.warc.gz", months / "2.warc.gz", more], out=tmp_path, offers=True)
    assert table(tmp_path)["id"].tolist() == [LARGE] * 3


def test_offers_are_dropped_only_on_request(months, tmp_path):
    out = shutil.copytree(months / "1", tmp_path / "out")
    assert ibex.harvest(months / "1.warc.gz", out=out, offers=True).shards_read == 0
    with pytest.raises(UsageError, match="would drop the table offers"):
        ibex.harvest(months / "1.warc.gz", out=out)
    assert len(table(out)) == 3
    ibex.harvest(months / "1.warc.gz", out=out, replace=True)
    assert not (out / "offers").exists()
    with pytest.raises(UsageError, match=r"has offers and .*out has none"):
        ibex.merge([out, months / "2"], out=tmp_path / "merged")


def test_an_empty_table_opens_and_a_merge_names_what_it_leaves(tmp_path):
    warc = write_warc(tmp_path / "a.warc.gz", [(URL, page("<p>Closed.</p>"))])
    ibex.harvest(warc, out=tmp_path / "a", offers=True)
    assert table(tmp_path / "a").empty
    assert list(table(tmp_path / "a").columns) == OFFERS.names
    ibex.articles.extract(warc, out=tmp_path / "a")
    (warning,) = ibex.merge([tmp_path / "a"], out=tmp_path / "b").warnings()
    assert "results of articles, which are not merged" in warning


PRICED = f'<p class="price">€24.50</p>{BUTTON}'


@pytest.mark.parametrize(
    "body",
    [
        "<p>Brand: Fenwick | Art.-Nr.: K-4471</p>",
        "<table><tr><td>Hersteller<td>Fenwick<tr><td>Kód produktu<td>K-4471</table>",
        "<p>Size: 1 l Item#: K-4471 Boxed<p>Model: XJ-900<p>Brand: Fenwick",
        "<p>Prekės kodas: K-4471<p>Use code SAVE20<p>Brand: Fenwick",
        '<div data-sku="K-4471" data-brand="Fenwick"></div>',
        '<script>track([{name: "Gift Box", sku: "G-100", brand: "Wrap"}, '
        '{name: "Otter Kettle", sku: "K-4471", brand: "Fenwick"}])</script>',
    ],
)
def test_the_sku_and_the_brand_outside_markup(body):
    assert read(page(PRICED + body), "sku", "brand") == [("K-4471", "Fenwick")]


def test_the_printed_sku_wins_over_the_key_of_a_database():
    assert read(page(f"{PRICED}<p>SKU: K-4471", product(offer(24.5), sku="7")), "sku") == [("K-4471",)]


def test_of_variants_with_one_price_the_main_one_has_the_printed_sku():
    data = [product(offer(24.5), sku="K-41"), product(offer(24.5), sku="K-42")]
    assert read(page(f"{PRICED}<p>SKU: K-42", data), "main", "sku") == [(True, "K-42"), (False, "K-41")]


def test_an_address_is_no_sku_and_a_shops_country_no_brand():
    data = product(offer(24.5), sku=URL, brand="Otter US")
    assert read(page(PRICED, data), "sku", "brand", url="https://otter.example/kettle") == [(None, "Otter")]


@pytest.mark.parametrize(("price", "expected"), [("24.50", [(24.5, "EUR")]), (2450, [])])
def test_a_price_that_only_a_script_has(price, expected):
    state = [
        {"name": "Gift Box", "price": "3.00"},
        {"name": "Otter Kettle", "price": price, "currency": "EUR"},
    ]
    html = page(f"<button>Add to cart</button><script>var state = {json.dumps(state)}</script>")
    assert [each for each in read(html, "price", "currency") if each[0]] == expected


@pytest.mark.parametrize("money", ["12 €", "£12", "120 kr", "CHF 12", "1200円", "12,-"])
def test_the_gate_wants_an_amount_beside_one_clue(money):
    assert may_sell(f"<p>{money}</p><button>In den Warenkorb</button>".encode())
    assert not may_sell(b"<p>12 ideas</p><a>Prices</a>")


@pytest.mark.parametrize(
    "money", ["<p>2 490 р.<p>Купить", "<p>249,90TL<p>Sepete Ekle", "<th>販売価格<td>900円"]
)
def test_the_gate_reads_other_scripts(money):
    assert may_sell(money.encode())


def shelf(count, badge=""):
    card = '<li><a href="/p/{0}"><img src="a"><h2>Mug {0}</h2></a><span class="price">€1{0}.00</span>{1}'
    cards = (card.format(n, f"<p>{badge if badge and n == 1 else 'Add to cart'}</p>") for n in range(count))
    return f"<ul>{''.join(cards)}</ul>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"<p>Out of stock</p><h2>Related products</h2>{shelf(4)}", "out_of_stock"),
        ("<p>Sold out</p><button disabled>Add to cart</button>", "out_of_stock"),
        (f"<p>Availability: Out of stock</p>{BUTTON}", "out_of_stock"),
        ("<button>Notify me when available</button>", "out_of_stock"),
        (f'<p class="badge">Sold out</p>{BUTTON}', "in_stock"),
        ("<button disabled>Add to cart</button>", "in_stock"),
        (f"{BUTTON}<h2>Related products</h2>{shelf(4, 'Sold out')}", "in_stock"),
    ],
)
def test_the_printed_availability(body, expected):
    assert read(page(f'<p class="price">€24.50</p>{body}', product(offer(24.5))), "availability") == [
        (expected,)
    ]


@pytest.mark.parametrize(
    "body",
    [
        '<p class="regular-price">€30.00</p><p class="current-price">€24.50</p>',
        '<p class="price with-list-price">€24.50</p><p class="list-price">€30.00</p><p>(€245.00 / 1 l)</p>',
        '<p class="price">€24.50</p><p class="old-price"><b><i><span class="price">€30.00</span></i></b></p>',
    ],
)
def test_only_a_class_marks_the_list_price(body):
    assert read(page(body + BUTTON), "price", "list_price") == [(24.5, 30)]


def test_a_category_that_is_stated_as_a_product_has_only_its_cards():
    data = {"@type": "Product", "name": "Mugs", "offers": {"@type": "AggregateOffer", "lowPrice": 10}}
    html = page(f"<p>Sort by</p>{shelf(3, 'Sold out')}", data, "Mugs")
    assert read(html, "main", "price", "availability", url="https://shop.example/category/mugs") == [
        (False, 10, None),
        (False, 11, "out_of_stock"),
        (False, 12, None),
    ]


def in_script(variants):
    return f"<script>var product = {json.dumps({'title': 'Otter Kettle', 'variants': variants})}</script>"


def in_attribute(variants):
    return f'<form data-product_variations="{escape(json.dumps(variants))}"></form>'


@pytest.mark.parametrize(("written", "scale"), [(in_script, 100), (in_attribute, 1)])
def test_variants_that_only_the_shops_code_lists(written, scale):
    variants = [
        {"title": "S", "sku": "K-S", "price": 24.5 * scale, "available": True},
        {"title": "L", "sku": "K-L", "price": 30 * scale, "available": False},
    ]
    assert read(page(PRICED + written(variants)), "main", "name", "sku", "price", "availability") == [
        (True, "Otter Kettle", "K-S", 24.5, "in_stock"),
        (False, "Otter Kettle, L", "K-L", 30, "out_of_stock"),
    ]
    assert read(page(PRICED + written(variants[1:] * 2)), "price") == [(24.5,)]


def test_each_format_of_a_book_has_its_own_price():
    box = '<div><h3>{}</h3><p>ISBN {}</p><p class="price">£{}</p><button>Add to basket</button></div>'
    body = box.format("Hardback", "9780306406157", "25.00") + box.format("Paperback", "9781999930417", "9.99")
    assert read(page(body, title="The Long Ferry"), "id", "price") == [
        ("9780306406157", 25),
        ("9781999930417", 9.99),
    ]


def test_a_price_tag_leaves_room_for_the_printed_list_price():
    tag = '<meta property="og:price:amount" content="24.50">'
    assert read(tag + page(f"<s>€30.00</s>{PRICED}"), "price", "list_price") == [(24.5, 30)]
