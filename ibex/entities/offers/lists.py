"""The rows of a price list, and the cards of a shop's shelf."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from ibex.entities.facts.labels import field_of
from ibex.entities.offers import words
from ibex.entities.offers.money import NUMBER, amount, currency_of
from ibex.entities.offers.offer import OUT_OF_STOCK, Offer
from ibex.entities.offers.printed import Printed
from ibex.entities.offers.stated import Variant
from ibex.entities.offers.view import LARGEST_CARD, View, slot_of
from ibex.web.model import BREAK, Element
from ibex.web.model.blocks import plain_text

CONFIDENCE = 0.7
_FEWEST_ROWS, _FEWEST_CARDS = 2, 4
_LONGEST_CELL, _LONGEST_LINE = 40, 300
LEADERS = " -–—:(/|,.…"  # Between a name and its price.
_WITH_CENTS = re.compile(r"[.,]\d\d$")


def table_rows(view: View) -> list[Variant]:
    """Each row that has a name, and an amount in a column that is headed as the price."""
    blocks, tables = view.blocks, view.document.tables
    headers = (blocks.box(block) for block in view.blocks_with(words.PRICE))
    in_tables = {
        next((each for each in islice(box.lineage(), 6) if each.tag == "table"), None) for box in headers
    }
    printed = {each.block: each for each in view.prices if not view.is_struck(each)}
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
                or not words.PRICE.search(header := cell.headers.lower())
                or words.MARKET.search(header)
            ):
                continue
            signs = (currency_of(word.strip("()[],/"), view.local) for word in cell.headers.split())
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
        cells = [plain_text(each).strip(LEADERS) for each in blocks.text[first : price.start].split(BREAK)]
        if (name := _name_among(cells)) and not (view.is_struck(price) or blocks.is_menu(price.element)):
            offer = Offer(name=name, price=price.value, currency=price.currency, confidence=CONFIDENCE)
            rows[first] = Variant(offer, " ".join(cells).split())
    return list(rows.values()) if len(rows) >= _FEWEST_ROWS else []


def _name_among(cells: list[str]) -> str | None:
    return next((text for text in cells if sum(map(str.isalpha, text)) > len(text) / 2), None)


def _row(view: View, row: Element) -> Variant:
    blocks, offer, codes, texts = view.blocks, Offer(confidence=CONFIDENCE), [], []
    for block in view.blocks_of(row):
        cell, text = view.document.tables.cell(block, in_grids=False), blocks.line(block)
        header, headers = (cell.header.lower(), cell.headers.lower()) if cell else ("", "")
        codes += text.split()[:30]
        if words.SKU_LABEL.fullmatch(header):
            offer.sku = text
        elif field_of(header) == "brand":
            offer.brand = text
        elif words.SOLD_OUT.search(view.label(block)):
            offer.availability = OUT_OF_STOCK
        elif not (words.PRICE.search(headers) or words.BUY.search(view.label(block))):
            texts.append(text)
    offer.name = _name_among(texts)
    return Variant(offer, codes)


def cards(view: View) -> list[Variant]:
    """Boxes of one design, each with an image, a linked name and a price that is marked as one."""
    blocks = view.blocks
    images, links = [each.start for each in blocks.images], [each.start for each in blocks.links]
    found: dict[Element, list[Printed]] = {}
    for price in view.prices:
        near = islice(price.element.lineage(), 4)
        if price.currency and price.value and any(words.PRICE.search(view.names(each)) for each in near):
            for box in islice(price.element.lineage(), 10):
                if box.end - box.start > LARGEST_CARD:
                    break
                at = bisect_left(images, box.start)
                pictured = (each for each in blocks.images[at : at + 3] if box in islice(each.lineage(), 12))
                if box.end - box.start > 2 and any(pictured) and not blocks.is_menu(box):
                    found.setdefault(box, []).append(price)
                    break
    designs: dict[tuple[str, ...], list[Variant]] = {}
    priced, buttons = {each.block for each in view.prices}, set(view.buttons)
    # Some themes print the badge on every card, and let a style hide it.
    sold_out = set(view.shown_blocks(view.blocks_with(words.SOLD_OUT)))
    sold_out = sold_out if len(sold_out) < len(found) else set()
    for box, prices in found.items():
        inside = blocks.links[bisect_left(links, box.start) : bisect_left(links, box.end)]
        names = _names(view, box, priced) if inside or box.tag == "a" or box.style else iter(())
        if (name := next(names, None)) and not view.is_hidden(box):
            asked = [each for each in prices if not view.is_struck(each)] or prices
            former = [each.value for each in prices if each not in asked]
            image = next(
                each for each in blocks.images[bisect_left(images, box.start) :][:3] if box in each.lineage()
            )
            offer = Offer(name=name, price=asked[0].value, currency=asked[0].currency, confidence=CONFIDENCE)
            offer.list_price, offer.image = (
                max(former, default=None),
                image.get("data-src") or image.get("src"),
            )
            if (inner := set(view.blocks_of(box))) & sold_out and not inner & buttons:
                offer.availability = OUT_OF_STOCK
            designs.setdefault(slot_of(box), []).append(Variant(offer, blocks.text_of(box).split()))
    shelf = [card for design in designs.values() if len(design) > 1 for card in design]
    return shelf if len(shelf) >= _FEWEST_CARDS or view.blocks_with(words.OF_A_SHELF) else []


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
        for block in view.blocks_of(box)
        if block not in priced and not words.BUY.search(view.label(block))
    ]
    return (blocks.line(block) for block in sorted(others, key=fit, reverse=True) if any(fit(block)[:2]))
