"""Pages of shops, put together from the ways in which their themes print things, and others with prices."""

import csv
from collections.abc import Iterator
from pathlib import Path
from random import Random

from babel.numbers import format_currency

from ibex.entities.offers.offer import IN_STOCK, OUT_OF_STOCK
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
# Pairs of classes, for the price that is asked and for a former one.
_CLASSES = (
    ("price", "old-price"),
    ("special-price", "price-was"),
    ("current-price", "regular-price"),
    ("price-final", "price-standard"),
    ("price price--main", "price price--rrp"),
    ("price-item price-item--sale", "price-item price-item--compare"),
    ("product-price with-list-price", "list-price"),
    ("price-new", "price-old"),
    ("text-xl font-bold", "text-sm line-through"),
    ("amount", "before"),
)
_CARDS = (
    '<li class="product"><a href="/{link}"><img src="a"><h2>{name}</h2>{price}</a>{badge}{button}</li>',
    '<div class="card"><img src="a"><h3><a href="/{link}">{name}</a></h3>{badge}{price}{button}</div>',
    '<div><a href="/{link}"><img src="a"></a><div><a href="/{link}">{name}</a><p>Wool</p>{price}</div>'
    "{badge}{button}</div>",
    '<article><a href="/{link}">{name}</a>{price}{badge}{button}</article>',
    "<section><h2>{name}</h2><p>{sentence}</p>{price}{button}<a href='/{link}'>More</a></section>",
    "<li>{name} - {price}</li>",
)
_SENTENCE = "People in the valley have long had their own way of doing this, and few would change it now. "
_DESIGNS = 30  # Each counts as one site.


def invented_pages(count: int) -> Iterator[tuple[Page, dict[str, list] | None]]:
    """Each with its label, or None if it has no main offer."""
    random = Random(0)
    with Path(__file__).with_name("markets.tsv").open(encoding="utf-8") as file:
        markets = list(csv.DictReader(file, delimiter="\t"))
    for number in range(count):
        shop, sells = _Shop(random, random.choice(markets + markets[:3])), number % 5 < 3
        name, brand = random.choice(_THINGS), random.choice(_BRANDS)
        details, label = shop.details(name, brand)
        if sells:
            price, is_sold_out = shop.amount(), random.random() < 0.25
            label |= {"price": [price], "availability": [OUT_OF_STOCK if is_sold_out else IN_STOCK]}
            body, below = shop.product(price, is_sold_out, details), shop.related()
        else:
            name, label["sku"] = random.choice((name, "Kitchen", "Gifts", "New in", "Delivery")), []
            body, below = random.choice((shop.story, shop.terms, shop.shelf, shop.shelf, shop.shelf))(), ""
        if random.random() < 0.3:
            name, label["brand"] = f"{brand} {name}", [brand]
            body = f'<p><a href="/{number}">{brand}</a></p>{body}'
        elif random.random() < 0.1 and not label["brand"]:
            label["brand"], kind = (
                [brand],
                random.choice(("product-vendor", "product__brand", "manufacturer")),
            )
            body = f'<p class="{kind}">{brand}</p>{body}'
        above = shop.perhaps(0.2, f"<p>{shop.words['shipping']} {shop.money(50)}</p>")
        above += "<nav>" + '<a href="/">Home</a> ' * random.randint(0, 6) + "</nav>"
        heading, box = (
            random.choice(("h1", "h1", "h2")),
            random.choice(("", "", "product-info" * sells, "content")),
        )
        html = (
            f'<html lang="{shop.words["locale"]}"><title>{name} | Corner</title>{above}'
            f'<div class="{box}"><{heading}>{name}</{heading}>{body}</div>{below}'
        )
        path = random.choice(("", "shop/", "products/", *(("p/", "") if sells else ("news/", "category/"))))
        end = random.choice([number, name.lower().replace(" ", "-"), *label["sku"]])
        page = Page.from_text(html, f"https://invented{number // 5 % _DESIGNS}.example/{path}{end}?{number}")
        yield page, label if sells else None


class _Shop:
    def __init__(self, random: Random, words: dict[str, str]) -> None:
        self.random, self.words = random, words
        self.classes = random.choice((*_CLASSES, *[("", "")] * 4))

    def perhaps(self, chance: float, *ways: str) -> str:
        return self.random.choice(ways) if self.random.random() < chance else ""

    def amount(self) -> float:
        whole = self.random.randint(3, self.random.choice((40, 400, 2000)))
        return whole * 10 if self.words["currency"] == "JPY" else whole + self.random.choice((0, 0.5, 0.99))

    def money(self, value: float) -> str:
        return format_currency(value, self.words["currency"], locale=self.words["locale"])

    def line(self, word: str, value: float, kind: str = "") -> str:
        label, money = self.words[word], self.money(value)
        return self.random.choice(
            (
                f'<p class="{kind}">{label} {money}</p>',
                f'<div class="{kind}"><span>{label}</span> <span class="price">{money}</span></div>',
            )
        )

    def details(self, name: str, brand: str) -> tuple[str, dict[str, list]]:
        """A SKU and a brand, each perhaps given in one of the usual ways, and the right answers."""
        random = self.random
        code = random.choice(("", "KT-", "A")) + str(random.randint(100, 10 ** random.randint(3, 8)))
        code = self.perhaps(0.1, "oak-stool-l", "PAN-RED", f"{code}/BL") or code
        shown = {field: value for field, value in (("sku", code), ("brand", brand)) if random.random() < 0.6}
        html = "".join(
            random.choice(_WAYS).format(
                field=field, label=self.words[field], value=value, name=name, key=random.randint(999, 99999)
            )
            for field, value in shown.items()
        )
        return html, {field: [shown[field]] if field in shown else [] for field in ("sku", "brand")}

    def price_box(self, price: float) -> str:
        random, words, (present, former) = self.random, self.words, self.classes
        tag, before = random.choice(("span", "div", "p", "strong", "h2")), price * random.uniform(1.1, 1.6)
        label = self.perhaps(0.4 if present else 0.8, f"{words['price']}: ", f"<span>{words['now']}</span> ")
        asked = self.money(price) + self.perhaps(0.2, "*", f" <small>{words['with_tax']}</small>")
        asked = self.perhaps(0.5 * bool(present), f'<span class="price">{asked}</span>') or asked
        old = self.money(before)
        olds = [f"<del>{old}</del>", f"<s>{old}</s>", self.line("former", before, former)]
        olds += [f'<{tag} class="{former}"><span>{old}</span></{tag}>'] * (4 * bool(former))
        pair = [f'<{tag} class="{present}">{label}{asked}</{tag}>', self.perhaps(0.45, *olds)]
        random.shuffle(pair)
        if random.random() < 0.12:
            row = self.perhaps(0.5, f"<tr><th>{words['former']}<td>{old}")
            return f"<table><tr><td>Weight<td>2 kg{row}<tr><th>{words['price']}<td>{asked}</table>"
        unit = self.money(price * random.choice((0.2, 4, 10)))
        unit += random.choice((" / kg", "/l", " / 100 ml", " / 1 Liter", " per serving", " per 100 g"))
        pair.insert(0, self.perhaps(0.05, f'<p class="{present}">{unit}</p>'))
        extras = (
            self.perhaps(
                0.3 * all(pair[1:]), self.line("saving", before - price, "price-saving"), "<b>-20%</b>"
            ),
            self.perhaps(0.2, f" <span>({unit})</span>", f'<p class="price-unit">({unit})</p>'),
            self.perhaps(
                0.15, f'<{tag} class="price-tax">{self.money(price / 1.2)} {words["without_tax"]}</{tag}>'
            ),
            self.perhaps(0.15, self.line("instalments", price / 4)),
        )
        box = random.choice(("", "price-box", "prices")) if present else ""
        return f'<div class="{box}">{" ".join(pair)}{random.choice((" ", "")).join(extras)}</div>'

    def form(self, is_sold_out: bool) -> str:
        words, status = self.words, self.words["sold_out" if is_sold_out else "in_stock"]
        quantity = self.perhaps(0.5, f'<label>{words["quantity"]}</label><input name="quantity" value="1">')
        button = f"{quantity}<p><button>{words['button']}</button></p>"
        disabled, labelled = (
            button.replace("<button>", "<button disabled>"),
            f"<p>{words['stock']}: {status}</p>",
        )
        notify, said = f"<p><button>{words['notify']}</button></p>", f"<p>{status}</p>"
        if is_sold_out:
            ways = (said, said, f"<p><button disabled>{status}</button></p>", notify, labelled)
            return self.random.choice((*ways, said + notify, said + disabled, labelled + button))
        # Themes print these on every page, and let a style hide them. A button may wait for a size.
        unused = self.perhaps(0.2, f'<p class="badge">{words["sold_out"]}</p>', notify)
        advice = self.perhaps(0.2, f"<p>{words['sold_out']}? {_SENTENCE[: self.random.randint(25, 90)]}</p>")
        return (
            self.perhaps(0.4, said, labelled) + self.perhaps(0.8, *[unused + button] * 3, disabled) + advice
        )

    def product(self, price: float, is_sold_out: bool, details: str) -> str:
        pieces = [
            self.price_box(price) + self.form(is_sold_out),
            self.perhaps(0.7, self.perhaps(0.5, f"<h2>{self.words['description']}</h2>") + self.prose()),
            details,
            self.perhaps(0.3, self.line("shipping", self.random.choice((4.95, 6.9, 50, 75)))),
        ]
        self.random.shuffle(pieces)
        return "".join(pieces)

    def prose(self) -> str:
        return f"<p>{_SENTENCE * self.random.randint(1, 4)}</p>"

    def cards(self, count: int) -> str:
        random, design = self.random, self.random.choice(_CARDS)
        button = self.perhaps(0.5, f"<p><button>{self.words['button']}</button></p>")
        folder = random.choice(("", "products/"))
        cards = (
            design.format(
                name=random.choice(_THINGS),
                link=f"{folder}{number}",
                price=f'<span class="{self.classes[0]}">{self.money(self.amount())}</span>',
                badge=self.perhaps(0.15, f"<p>{self.words['sold_out']}</p>"),
                button=button,
                sentence=_SENTENCE,
            )
            for number in range(count)
        )
        return f'<div class="{random.choice(("", "grid", "products"))}">{"".join(cards)}</div>'

    def related(self) -> str:
        return self.perhaps(0.4, f"<section><h2>{self.words['related']}</h2>{self.cards(4)}</section>")

    def shelf(self) -> str:
        above = self.perhaps(0.4, self.prose()) + self.perhaps(0.5, f"<p>{self.words['sort']}</p>")
        above += self.perhaps(0.2, self.line("shipping", 50), f"<h2>{self.words['related']}</h2>")
        above += self.perhaps(0.1, "<p>There is nothing here yet.</p>")
        return above + self.cards(self.random.choice((2, 3, 4, 6, 12, 24))) + self.perhaps(0.3, self.prose())

    def terms(self) -> str:
        return self.perhaps(0.5, self.prose()) + "".join(self.line("shipping", each) for each in (4.95, 50))

    def story(self) -> str:
        sums = (
            f"The price rose to {self.money(self.amount())} last year. "
            for _ in range(self.random.randint(0, 3))
        )
        paragraphs = "".join(
            f"<p>{_SENTENCE * self.random.randint(0, 3)}{each}{_SENTENCE}</p>" for each in sums
        )
        return f'{paragraphs}{self.prose()}<footer><a href="/prices">Prices</a></footer>'
