"""Plain pages of small shops, and short pages with prices that are about no one product."""

from collections.abc import Iterator
from random import Random

from babel.numbers import format_currency

from ibex.web import Page

_THINGS = ("Oak Stool", "Copper Pan 24 cm", "The Long Ferry", "Acetone, 1 l", "Wool Scarf", "Brass Hinge Set")
_BRANDS = ("Fenwick", "Otter & Sons", "NORDLICHT", "Blue Heron", "Calder Tools")
_WAYS = (
    "<p>{label}: {value}</p>",
    "<p><b>{label}:</b> {value}</p>",
    "<dl><dt>{label}<dd>{value}</dl>",
    "<table><tr><td>Colour:<td>B12<tr><td>{label}<td>{value}</table>",
    "<p>Colour: B12 | {label}: {value} | Weight: 250g</p>",
    "<p>{label}: {value}</p><p>Model: X{key}B</p><p>EAN: 40123{key}456</p><p>Use code SAVE20</p>",
    "<p>{label}: {value}</p><h2>From the maker</h2><p>Ref: QB{key}</p>",
    '<p class="product-{field}">{value}</p>',
    '<form data-{field}="{value}"><input name="product_id" value="{key}"></form>',
    '<script>track({{name: "{name}", {field}: "{value}"}}, [{{name: "Box", {field}: "X{key}"}}])</script>',
)
_SKU_LABELS = (
    "SKU",
    "Item no.",
    "Art.-Nr.",
    "Référence",
    "Código",
    "Kód",
    "Cod produs",
    "Артикул",
    "商品番号",
)
_MARKETS = (
    ("en_US", "USD", "Price", "Was", "Add to cart", "Shipping"),
    ("en_GB", "GBP", "Our price", "RRP", "Add to basket", "Delivery"),
    ("de_DE", "EUR", "Preis", "UVP", "In den Warenkorb", "Versand"),
    ("fr_FR", "EUR", "Prix", "Avant", "Ajouter au panier", "Livraison"),
    ("pt_BR", "BRL", "Preço", "De", "Comprar", "Frete"),
)
_SENTENCE = "People in the valley have long had their own way of doing this, and few would change it now. "
_DESIGNS = 12  # Each counts as one site.


def invented_pages(count: int) -> Iterator[tuple[Page, dict[str, list] | None]]:
    """Each with its label, or None if it has no main offer."""
    random = Random(0)
    for number in range(count):
        name, brand = random.choice(_THINGS), random.choice(_BRANDS)
        price = random.randint(2, 400) + random.choice((0, 0.5, 0.99)) if number % 3 else None
        details, label = _details(random, name, brand)
        body = _product(random, price, details) if price else random.choice((_story, _shelf))(random)
        if random.random() < 0.3:
            name = f"{brand} {name}"
            body, label["brand"] = f'<p><a href="/{number}">{brand}</a></p>{body}', [brand]
        menu = "<nav>" + '<a href="/">Home</a> ' * random.randint(0, 6) + "</nav>"
        heading = random.choice(("h1", "h1", "h2"))
        html = f"<title>{name} | Corner</title>{menu}<div><{heading}>{name}</{heading}>{body}</div>"
        path = random.choice(
            ("", "p/", "products/", "stock/") if price else ("", "news/", "products/", "about/")
        )
        end = random.choice([number, *label["sku"]])
        page = Page.from_text(html, f"https://invented{number % _DESIGNS}.example/{path}{end}?{number}")
        yield page, label | {"price": [price]} if price else None


def _details(random: Random, name: str, brand: str) -> tuple[str, dict[str, list]]:
    """A SKU and a brand, each perhaps given in one of the usual ways, and the right answers."""
    code = random.choice(("", "KT-", "A")) + str(random.randint(100, 10 ** random.randint(3, 8)))
    fields = {
        "sku": (random.choice(_SKU_LABELS), code),
        "brand": (random.choice(("Brand", "Marke", "Manufacturer")), brand),
    }
    shown = {field: each for field, each in fields.items() if random.random() < 0.6}
    html = "".join(
        random.choice(_WAYS).format(
            field=field, label=label, value=value, name=name, key=random.randint(999, 99999)
        )
        for field, (label, value) in shown.items()
    )
    return html, {field: [shown[field][1]] if field in shown else [] for field in fields}


def _product(random: Random, price: float, details: str) -> str:
    locale, currency, label, former, button, shipping = random.choice(_MARKETS)

    def money(value: float) -> str:
        return format_currency(value, currency, locale=locale)

    def perhaps(chance: float, html: str) -> str:
        return html if random.random() < chance else ""

    old = random.choice(("<del>{}</del> ", "<s>{}</s> ", f"<span>{former}: {{}}</span><br>"))
    old, asked = perhaps(0.35, old.format(money(price * 1.25))), money(price)
    unit = (
        f" <span>({money(price * random.choice((0.2, 4)))} / {random.choice(('kg', 'l', '100 ml'))})</span>"
    )
    asked += perhaps(0.25, unit.replace("<span>", random.choice(("<span>", '<span class="price">'))))
    line = random.choice(
        (
            f'<p class="price">{old}<span>{asked}</span></p>',
            f'<div class="price"><b>{asked}</b> {old}</div>',
            f"<p>{old}{label}: {asked}</p>",
            f"<table><tr><td>Weight<td>2 kg<tr><td>{label}<td>{asked}</table>",
            f"<p>{old}</p><p>{random.choice(('Now', 'Only', ''))} {asked}</p>",
            f"<dl><dt>{label}<dd>{asked}</dl>",
            f"<div>{old}<strong>{asked}</strong></div><button>{button}</button>",
        )
    )
    pieces = [
        line + perhaps(0.5, f"<button>{button}</button>"),
        perhaps(0.7, f"<p>{_SENTENCE * random.randint(1, 4)}</p>"),
        details,
        perhaps(0.4, f"<p>{random.choice(('In stock', 'In stock', 'Sold out'))}</p>"),
        perhaps(0.3, f"<p>{shipping}: {money(random.randint(3, 9) + 0.95)}</p>"),
        perhaps(0.2, f"<p>Free shipping over {money(random.randint(3, 9) * 10)}</p>"),
    ]
    random.shuffle(pieces)
    related = (
        f'<li><a href="/x">{each}</a> <span class="price">{money(len(each) + 0.9)}</span>' for each in _THINGS
    )
    return "".join(pieces) + perhaps(0.3, f"<h3>See also</h3><ul>{''.join(related)}</ul>")


def _shelf(random: Random) -> str:
    line = random.choice(
        (
            '<div><img src="a"><h3><a href="/x">{}</a></h3><p class="price">${}.00</p></div>',
            '<div><a href="/x">{}</a><p class="price">€{}</p><button>Add to cart</button></div>',
            '<div><a href="/{0}"><img src="a">{0}</a><p>Wool<p class="price">${1}</p><a>Buy now</a></div>',
            "<li>{} - £{}.50</li>",
        )
    )
    cards = [line.format(random.choice(_THINGS), random.randint(2, 90)) for _ in range(random.randint(4, 30))]
    above = random.choice(("", "<p>Sort by</p>", f"<p>{_SENTENCE}</p>", f"<p>{len(cards)} products</p>"))
    return above + "".join(cards)


def _story(random: Random) -> str:
    sums = (f"The price rose to ${random.randint(2, 900)} last year. " for _ in range(random.randint(0, 3)))
    paragraphs = "".join(f"<p>{_SENTENCE * random.randint(0, 3)}{each}{_SENTENCE}</p>" for each in sums)
    return f'{paragraphs}<p>{_SENTENCE}</p><footer><a href="/prices">Prices</a></footer>'
