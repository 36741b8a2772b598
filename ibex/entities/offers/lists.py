"""The choices of a drop-down list, the rows of a price list, and the cards of a shop's shelf."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from ibex.entities.facts.labels import field_of
from ibex.entities.offers import words
from ibex.entities.offers.features import slot_of
from ibex.entities.offers.money import NUMBER, amount, currency_of
from ibex.entities.offers.offer import OUT_OF_STOCK, Offer
from ibex.entities.offers.printed import Printed
from ibex.entities.offers.stated import Variant
from ibex.entities.offers.view import View
from ibex.web.model import BREAK, Element
from ibex.web.model.blocks import plain_text

CONFIDENCE = 0.7
_FEWEST_ROWS, _FEWEST_CARDS = 2, 4
_LARGEST_CARD = 150  # Parts.
_LONGEST_CELL, _LONGEST_LINE = 40, 300
_LEADERS = " -–—:(/|,.…"  # Between a name and its price.
_WITH_CENTS = re.compile(r"[.,]\d\d$")


def options(view: View, main: Offer) -> list[Variant]:
    """The other choices of a drop-down list in which one has the main offer's price."""
    lists: dict[Element | None, list[tuple[str, Printed]]] = {}
    for price in view.prices:
        if price.element.tag == "option" and price.currency and price.value:
            before = view.blocks.text[view.blocks.offsets[price.element.start] : price.start]
            if "+" not in before and (choice := plain_text(before).strip(_LEADERS)):
                lists.setdefault(price.element.parent, []).append((choice, price))
    for choices in lists.values():
        if own := next((price for _, price in choices if price.value == main.price), None):
            shared = Offer(brand=main.brand, currency=main.currency, image=main.image, confidence=CONFIDENCE)
            return [
                Variant(replace(shared, name=f"{main.name}, {choice}", price=price.value), choice.split())
                for choice, price in choices
                if price is not own
            ]
    return []


def table_rows(view: View) -> list[Variant]:
    """Each row that has a name, and an amount in a column that is headed as the price."""
    blocks, tables = view.blocks, view.document.tables
    headers = (blocks.box(block) for block in view.blocks_with(words.PRICE))
    in_tables = {
        next((each for each in islice(box.lineage(), 6) if each.tag == "table"), None) for box in headers
    }
    printed = {each.block: each for each in view.prices if not view.names.is_struck(each.element)}
    rows: dict[Element, Variant] = {}
    done = 0
    for table in sorted(filter(None, in_tables), key=lambda table: table.start):
        span = range(max(done, blocks.block_of(table.start)), blocks.block_of(table.end - 1) + 1)
        done = max(done, span.stop)
        for block in span:
            label = view.label(block)
            if len(label) > _LONGEST_CELL or not (block in printed or NUMBER.fullmatch(label)):
                continue
            cell = tables.cell(block, in_grids=False)
            if (
                not cell
                or not words.PRICE.search(header := cell.header.lower())
                or words.MARKET.search(header)
            ):
                continue
            signs = (currency_of(word.strip("()[],/"), view.local) for word in cell.header.split())
            currency = (printed[block].currency if block in printed else None) or next(
                filter(None, signs), None
            )
            price = printed[block].value if block in printed else amount(label, currency)
            if not price or not (currency or _WITH_CENTS.search(label)):
                continue
            offer = (rows.get(cell.row) or rows.setdefault(cell.row, _row(view, cell.row))).offer
            if offer.price is None or (offer.list_price == offer.price and price < offer.price):
                offer.price, offer.currency = price, currency
            if words.FORMER.search(header):
                offer.list_price = price
    named = [row for row in rows.values() if row.offer.name]
    return named if len(named) >= _FEWEST_ROWS else []


def is_price_list(view: View) -> bool:
    return bool(words.LIST.search(f"{view.document.title} {view.name}".lower()))


def lines(view: View) -> list[Variant]:
    """On a page that calls itself a price list: each line or row with a name and then a price."""
    if not is_price_list(view):
        return []
    blocks, rows = view.blocks, dict[int, Variant]()
    for price in view.prices:
        row = next((each for each in islice(price.element.lineage(), 4) if each.tag in ("tr", "li")), None)
        first = blocks.offsets[row.start if row else blocks.first_part(price.block)]
        if first in rows or price.start - first > _LONGEST_LINE or not price.currency:
            continue
        cells = [plain_text(each).strip(_LEADERS) for each in blocks.text[first : price.start].split(BREAK)]
        if (name := _name_among(cells)) and not (
            view.names.is_struck(price.element) or blocks.is_menu(price.element)
        ):
            offer = Offer(name=name, price=price.value, currency=price.currency, confidence=CONFIDENCE)
            rows[first] = Variant(offer, " ".join(cells).split())
    return list(rows.values()) if len(rows) >= _FEWEST_ROWS else []


def _name_among(cells: list[str]) -> str | None:
    return next((text for text in cells if sum(map(str.isalpha, text)) > len(text) / 2), None)


def _row(view: View, row: Element) -> Variant:
    blocks, offer, codes, texts = view.blocks, Offer(confidence=CONFIDENCE), [], []
    for block in _blocks_of(view, row):
        cell, text = view.document.tables.cell(block, in_grids=False), blocks.line(block)
        header = cell.header.lower() if cell else ""
        codes += text.split()[:30]
        if words.SKU_LABEL.fullmatch(header):
            offer.sku = text
        elif field_of(header) == "brand":
            offer.brand = text
        elif words.SOLD_OUT.search(view.label(block)):
            offer.availability = OUT_OF_STOCK
        elif not (words.PRICE.search(header) or words.BUY.search(view.label(block))):
            texts.append(text)
    offer.name = _name_among(texts)
    return Variant(offer, codes)


def _blocks_of(view: View, element: Element) -> range:
    first = view.blocks.block_of(element.start + (view.blocks.parts[element.start] == BREAK))
    return range(first, min(view.blocks.block_of(element.end - 1) + 1, first + _LARGEST_CARD))


def cards(view: View) -> list[Variant]:
    """Boxes of one design, each with an image, a linked name and a price that is marked as one."""
    blocks = view.blocks
    images, links = [each.start for each in blocks.images], [each.start for each in blocks.links]
    found: dict[Element, list[Printed]] = {}
    for price in view.prices:
        near = islice(price.element.lineage(), 4)
        if price.currency and price.value and any(words.PRICE.search(view.names(each)) for each in near):
            for box in islice(price.element.lineage(), 10):
                if box.end - box.start > _LARGEST_CARD:
                    break
                at = bisect_left(images, box.start)
                pictured = (each for each in blocks.images[at : at + 3] if box in islice(each.lineage(), 12))
                if box.end - box.start > 2 and any(pictured) and not blocks.is_menu(box):
                    found.setdefault(box, []).append(price)
                    break
    designs: dict[tuple[str, ...], list[Variant]] = {}
    priced = {each.block for each in view.prices}
    for box, prices in found.items():
        inside = blocks.links[bisect_left(links, box.start) : bisect_left(links, box.end)]
        names = _names(view, box, priced) if inside or box.tag == "a" or box.style else iter(())
        if (name := next(names, None)) and not view.is_hidden(box):
            asked = [each for each in prices if not view.names.is_struck(each.element)] or prices
            former = [each.value for each in prices if each not in asked]
            image = next(
                each for each in blocks.images[bisect_left(images, box.start) :][:3] if box in each.lineage()
            )
            offer = Offer(name=name, price=asked[0].value, currency=asked[0].currency, confidence=CONFIDENCE)
            offer.list_price, offer.image = (
                max(former, default=None),
                image.get("data-src") or image.get("src"),
            )
            designs.setdefault(slot_of(view, box), []).append(Variant(offer, blocks.text_of(box).split()))
    shelf = [card for design in designs.values() if len(design) > 1 for card in design]
    return shelf if len(shelf) >= _FEWEST_CARDS else []


def _names(view: View, box: Element, priced: set[int]) -> Iterator[str]:
    """The best first: a heading or a title, then a link, and the longer of equals."""
    blocks = view.blocks

    def fit(block: int) -> tuple[bool, bool, int]:
        near = list(islice(blocks.owners[blocks.first_part(block)].lineage(), 3))
        is_title = any(
            each.is_heading or "title" in view.names(each) or "name" in view.names(each) for each in near
        )
        return is_title, any(each.tag == "a" for each in near), len(view.label(block))

    others = [
        block
        for block in _blocks_of(view, box)
        if block not in priced and not words.BUY.search(view.label(block))
    ]
    return (blocks.line(block) for block in sorted(others, key=fit, reverse=True) if any(fit(block)[:2]))
