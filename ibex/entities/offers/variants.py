"""The variants of a page's product that its markup lacks. One of each list has the main offer's price."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice

from ibex.entities.offers.lists import CONFIDENCE, LEADERS
from ibex.entities.offers.money import amount
from ibex.entities.offers.offer import IN_STOCK, OUT_OF_STOCK, Offer
from ibex.entities.offers.printed import Printed
from ibex.entities.offers.stated import CODES, IN_SCRIPT, Variant, lowered, text_under
from ibex.entities.offers.view import View, slot_of
from ibex.web import letters
from ibex.web.model import Element, Item
from ibex.web.model.blocks import plain_text
from ibex.web.model.items import items_in
from ibex.web.model.scripts import read_script

_LIST_IN_SCRIPT = re.compile(rb"""aria(?:nt|tion)s["']?\s?[:=]\s?\[\s*\{""")
_LIST_IN_ATTRIBUTE = re.compile(rb"""data-[a-z_-]{0,30}varia(?:nt|tion)s(?==["']\[)""")
_PRICES, _FORMER_PRICES = ("price", "display_price"), ("compare_at_price", "display_regular_price")
_IN_STOCK = ("available", "is_in_stock", "in_stock", "instock")
_MOST_BOXES = 12
_LARGEST_BOX = 100  # Parts.


def with_variants(view: View, main: Variant, identify: Callable[[Sequence[str]], object]) -> list[Variant]:
    """The main one comes first, and takes what its own entry in the list adds."""
    offer = main.offer
    lists = chain(_in_data(view, offer), _options(view, offer), _boxes(view, offer, identify))
    for variants in lists if offer.price else ():
        same = [each for each in variants if each.offer.price == offer.price]
        if len(variants) > 1 and same:
            named = [each for each in same if offer.sku and each.offer.sku == offer.sku]
            own = (named or [each for each in same if each.offer.availability != OUT_OF_STOCK] or same)[0]
            if named or not identify(main.codes):
                main.codes[:0] = own.codes
            offer.sku, offer.list_price = offer.sku or own.offer.sku, own.offer.list_price or offer.list_price
            offer.availability = own.offer.availability or offer.availability
            return [main, *(each for each in variants if each is not own)]
    return [main]


def _like(main: Offer, choice: str, price: float | None, confidence: float = CONFIDENCE) -> Offer:
    name = choice if letters(main.name or "") in letters(choice) else f"{main.name}, {choice}".rstrip(", ")
    shared = Offer(brand=main.brand, currency=main.currency, image=main.image)
    return replace(shared, name=name, price=price, confidence=confidence)


def _in_data(view: View, main: Offer) -> Iterator[list[Variant]]:
    """A shop's code has them for its buttons, with prices in units or in cents."""
    source, items = view.document.source, list[Item]()
    if _LIST_IN_SCRIPT.search(source):
        name = letters(view.name)
        items += [
            each
            for each in view.script_items
            if "varia" in each.key.lower()
            and (view.is_own(each) or letters(each.text("name")).startswith(name))
        ]
    if found := _LIST_IN_ATTRIBUTE.search(source):
        for node in view.document.with_attributes([found[0].decode()])[:1]:
            whole, *inner = items_in(read_script(node.attributes[found[0].decode()] or ""), "script")
            items += [each for each in inner if each.parent is whole]
    lists = [list(map(lowered, members)) for _, members in groupby(items, lambda each: each.parent)]
    for members in sorted(lists, key=lambda each: -len(each[0].fields)):  # Analytics get fewer fields.
        for scale in (1, 100):
            yield [_of_item(each, main, scale) for each in members]


def _of_item(item: Item, main: Offer, scale: int) -> Variant:
    def money(keys: tuple[str, ...]) -> float | None:
        text = next(filter(None, (text_under(item, key, "amount") for key in keys)), "")
        value = amount(text, is_data=True)
        return round(value / scale, 3) if value else None

    chosen = item.fields.get("attributes")
    choice = ", ".join(map(str, chosen.values())) if isinstance(chosen, dict) else item.text("title")
    offer = _like(main, item.text("name") or choice, money(_PRICES), IN_SCRIPT)
    offer.sku, offer.list_price = text_under(item, "sku") or None, money(_FORMER_PRICES)
    for key in _IN_STOCK:
        if isinstance(is_in_stock := item.fields.get(key), bool):
            offer.availability = IN_STOCK if is_in_stock else OUT_OF_STOCK
    return Variant(offer, [code for key in ("barcode", *CODES) if (code := text_under(item, key))])


def _options(view: View, main: Offer) -> Iterator[list[Variant]]:
    """The choices of drop-down lists."""
    lists: dict[Element | None, list[Variant]] = {}
    for price in view.prices:
        if price.element.tag == "option" and price.currency and price.value:
            before = view.blocks.text[view.blocks.offsets[price.element.start] : price.start]
            if "+" not in before and (choice := plain_text(before).strip(LEADERS)):
                variant = Variant(_like(main, choice, price.value), choice.split())
                lists.setdefault(price.element.parent, []).append(variant)
    yield from lists.values()


def _boxes(view: View, main: Offer, identify: Callable[[Sequence[str]], object]) -> Iterator[list[Variant]]:
    """Boxes of one design, each with a price and an identifier, as a book's formats have."""
    first = next((each for each in view.prices if each.value == main.price and each.block >= view.top), None)
    if not first or view.card_of(first.element):
        return
    slot, start = slot_of(first.element), view.prices.index(first)
    near = (each for each in view.prices[start : start + 3 * _MOST_BOXES] if not view.is_struck(each))
    prices = [each for each in near if slot_of(each.element) == slot][:_MOST_BOXES]
    variants = []
    for price in prices if len(prices) > 1 else ():
        lines = [view.blocks.line(block) for block in view.blocks_of(_own_box(price, prices))]
        if identify(codes := " ".join(lines).split()) and not view.card_of(price.element):
            variants.append(Variant(_like(main, lines[0], price.value), codes))
    yield variants


def _own_box(price: Printed, prices: list[Printed]) -> Element:
    """The largest that holds none of the others."""
    others, box = [each.part for each in prices if each is not price], price.element
    for outer in islice(box.lineage(), 1, 8):
        if outer.end - outer.start > _LARGEST_BOX or any(outer.start <= part < outer.end for part in others):
            break
        box = outer
    return box
