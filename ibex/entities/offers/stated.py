"""The offers that a page's markup states: one for each variant of each product."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ibex.entities.offers.money import NUMBER, amount, currency_of, stated_currency
from ibex.entities.offers.offer import IN_STOCK, OUT_OF_STOCK, Offer
from ibex.entities.offers.view import View
from ibex.web import letters
from ibex.web.model import Document, Item
from ibex.web.model.items import listed, local_name

CONFIDENCE, IN_SCRIPT = 0.9, 0.8
_PRICE_KEY = re.compile(r"(?i)(?:product|sale|current|final)?_?price")
CODES = ("gtin13", "gtin", "gtin12", "gtin14", "gtin8", "isbn", "ean", "upc", "sku", "productid", "mpn")
# What a page says of these is about another page's offer.
_ASIDES = frozenset(
    (
        "itemReviewed",
        "isRelatedTo",
        "isSimilarTo",
        "isAccessoryOrSparePartFor",
        "isConsumableFor",
        "mentions",
        "about",
    )
)
_NOT_GOODS = ("Application", "Article", "Posting", "WebSite", "Organization", "Business", "Recipe")
_FORMER_PRICES = ("list", "strikethrough", "msrp", "srp", "regular")
_OTHER_PRICES = ("referencequantity", "validformembertier", "billingduration", "pricecomponenttype")
_AVAILABILITY = dict.fromkeys(("outofstock", "soldout", "discontinued", "oos", "unavailable"), OUT_OF_STOCK)
_AVAILABILITY |= dict.fromkeys(
    (
        "instock",
        "limitedavailability",
        "onlineonly",
        "instoreonly",
        "preorder",
        "presale",
        "backorder",
        "madetoorder",
    ),
    IN_STOCK,
)


class Variant(NamedTuple):
    offer: Offer
    codes: list[str]  # Any of them may be an identifier.
    url: str = ""


@dataclass(eq=False)
class Product:
    name: str | None
    syntax: str
    is_listed: bool = False
    variants: list[Variant] = field(default_factory=list)

    @property
    def has_price(self) -> bool:
        return any(variant.offer.price for variant in self.variants)


def stated_products(document: Document, local: str | None) -> list[Product]:
    products, loose = [], []
    for item in document.items:
        kind, around = item.type, list(item.lineage(6))
        if any(each.key in _ASIDES for each in around):
            continue
        if "Offer" in kind and "Catalog" not in kind and item.key != "offers":
            if "itemOffered" in item.fields or item.parent is None or "Page" in item.parent.type:
                loose.append(item)
        elif item.key not in ("hasVariant", "isVariantOf", "offers", "itemOffered", "workExample") and (
            "Product" in kind
            or (
                any(map(item.fields.get, ("offers", "Offers", "workExample")))
                and not any(map(kind.__contains__, _NOT_GOODS))
            )
        ):
            is_listed = any(each.key == "itemListElement" for each in around)
            products.append(
                Product(item.text("name") or None, item.syntax, is_listed, list(_variants(item, local)))
            )
    for item in loose:
        thing = next(_children(lowered(item), "itemoffered"), Item({}, item.syntax))
        variants = list(_variants(Item(thing.fields | {"offers": item.fields}, item.syntax), local))
        products.append(
            Product(
                variants[0].offer.name, item.syntax, item.parent is not None and bool(thing.fields), variants
            )
        )
    return products


def in_meta_tags(document: Document, local: str | None) -> Variant:
    """Open Graph's product tags."""
    meta = document.first_meta

    def tag(*names: str) -> str:
        values = (
            meta.get(f"{prefix}:{name}") for name in names for prefix in ("product", "og", "og:product")
        )
        return next(filter(None, values), "").strip()

    currency = stated_currency(tag("sale_price:currency", "price:currency"), local)
    price, sale, former = (
        amount(tag(*names), currency, is_data=True)
        for names in (
            ["price:amount"],
            ["sale_price:amount"],
            ["original_price:amount", "price:standard_amount"],
        )
    )
    offer = Offer(
        sku=tag("retailer_item_id", "sku") or None,
        brand=tag("brand") or None,
        price=sale or price,
        list_price=former or price,
        currency=currency,
        availability=_AVAILABILITY.get(letters(local_name(tag("availability")))),
        image=tag("image") or None,
    )
    return Variant(offer, [tag("ean", "upc", "gtin", "isbn")])


def in_scripts(view: View) -> Offer:
    """The price beside the page's name. A whole number is passed over, as it is often one of cents."""
    for item in view.script_items:
        keys = filter(_PRICE_KEY.fullmatch, item.fields)
        if (
            key := next((key for key in keys if type(item.fields[key]) in (str, float)), None)
        ) and view.is_own(item):
            offer, terms = Offer(confidence=IN_SCRIPT), lowered(item).fields
            terms |= {
                "price": item.fields[key],
                "pricecurrency": terms.get("currencycode", terms.get("pricecurrency")),
            }
            _add_terms(offer, Item(terms, item.syntax), view.local)
            if offer.price:
                return offer
    return Offer()


def lowered(item: Item) -> Item:
    """Shops write "Price", "SKU" and "pricecurrency"."""
    return Item({key.lower(): value for key, value in item.fields.items()}, item.syntax)


def _children(item: Item, key: str) -> Iterator[Item]:
    for value in listed(item.fields.get(key)):
        yield from (lowered(Item(each, item.syntax)) for each in listed(value) if isinstance(each, dict))


def text_under(item: Item, key: str, inner: str = "name") -> str:
    value: Any = next(iter(listed(item.fields.get(key))), None)
    if value is None:
        return ""
    if isinstance(value, dict) and inner in value:
        return Item(value, item.syntax).text(inner)
    return str(value) if type(value) in (int, float) else item.text(key)


def _unlabelled(text: str) -> str | None:
    """Microdata often wraps the label too. An address is no SKU and no brand."""
    return None if "://" in text else text.removeprefix("sku:").rpartition(": ")[2] or None


def _described(item: Item, outer: Offer) -> Variant:
    """A variant shares its product's name, brand and image, but none of its codes."""
    offer = Offer(
        name=text_under(item, "name") or outer.name,
        sku=_unlabelled(text_under(item, "sku") or text_under(item, "productid")),
        brand=_unlabelled(text_under(item, "brand") or outer.brand or text_under(item, "manufacturer")),
        image=text_under(item, "image", "url") or outer.image,
    )
    codes = [code for key in CODES if (code := text_under(item, key))]
    return Variant(offer, codes, text_under(item, "url"))


def _variants(product: Item, local: str | None) -> Iterator[Variant]:
    product = lowered(product)
    whole = _described(product, Offer())
    members = [*_children(product, "hasvariant"), *_children(product, "workexample")]
    members = [each for each in members if "offers" in each.fields]
    for member in members or [product]:
        thing = _described(member, whole.offer) if members else whole
        offers = [
            inner
            for outer in _children(member, "offers")
            for inner in [
                Item(_shared(outer) | each.fields, each.syntax) for each in _children(outer, "offers")
            ]
            or [outer]
        ]
        owns = [_described(next(_children(each, "itemoffered"), each), thing.offer) for each in offers]
        # Offers without codes of their own are several sellers' offers of one thing.
        is_one_thing = len({(*own.codes, own.offer.name) for own in owns}) <= 1
        for item, own in zip(offers or [member], owns or [thing], strict=True):
            sku = (
                own.offer.sku
                or _unlabelled(text_under(item, "sku"))
                or (thing.offer.sku if is_one_thing else None)
            )
            codes = own.codes
            if is_one_thing:
                sku, codes = thing.offer.sku or sku, codes + thing.codes
            elif sku and sku == thing.offer.sku:
                codes = codes + thing.codes
            offer = replace(
                own.offer,
                sku=sku,
                name=thing.offer.name if is_one_thing and thing.offer.name else own.offer.name,
            )
            _add_terms(offer, item, local)
            yield Variant(offer, codes, text_under(item, "url") or thing.url)


def _shared(aggregate: Item) -> dict[str, Any]:
    return {
        key: aggregate.fields[key] for key in ("pricecurrency", "availability") if key in aggregate.fields
    }


def _add_terms(offer: Offer, item: Item, local: str | None) -> None:
    specifications = list(_children(item, "pricespecification"))
    texts = (
        text_under(each, key) for each in (item, *specifications) for key in ("pricecurrency", "currency")
    )
    offer.currency = stated_currency(next(filter(None, texts), ""), local)
    offer.currency = offer.currency or currency_of(NUMBER.sub("", text_under(item, "price")).strip(), local)
    current, former = list[float](), list[float]()
    for each in (item, *specifications):
        if offer.currency != (stated_currency(text_under(each, "pricecurrency"), local) or offer.currency):
            continue
        price = _price(each, offer.currency)
        kind = local_name(text_under(each, "pricetype")).lower()
        if price is None or "Delivery" in each.type or (current and any(map(each.fields.get, _OTHER_PRICES))):
            continue
        if any(word in kind for word in _FORMER_PRICES):
            former.append(price)
        elif "sale" in kind:
            former, current = former + current, [price]
        else:
            current.append(price)
    offer.price = next(iter(current + former), None)
    # A shop may give the list price as `price`, and the one that it asks only as a specification.
    if offer.price in former and current:
        offer.price = min(current)
    offer.list_price = max(former, default=None)
    offer.availability = _AVAILABILITY.get(letters(local_name(text_under(item, "availability", "@id"))))


def _price(item: Item, currency: str | None) -> float | None:
    for key in ("price", "lowprice", "minprice"):
        text = text_under(item, key)
        is_number = type(item.fields.get(key)) in (int, float)
        if (
            not text.startswith("-")
            and (
                price := amount(
                    text, None if is_number else currency, is_data=text.replace(".", "").isdigit()
                )
            )
            is not None
        ):
            return price
    return None
