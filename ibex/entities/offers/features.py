"""What the models see of each printed price, and of the page. Neither sees the markup's prices."""

import re
from bisect import bisect_left
from collections import Counter
from functools import cache
from itertools import islice

import numpy as np
from stringzilla import contains

from ibex.entities.facts.labels import field_of
from ibex.entities.offers import words
from ibex.entities.offers.printed import Printed
from ibex.entities.offers.view import FAR, View, slot_of
from ibex.learning.forest import Floats
from ibex.web.model import BREAK
from ibex.web.model.blocks import BOLD, LINK

MOST_CANDIDATES = 40
_LEVELS = 9
_PRODUCT_PATH = re.compile(r"/(?:products?|produ[ck]to?|produit|p|dp|item|itm|shop)/.|\d{5}")
_LIST_PATH = re.compile(r"categor|collections?/[^/]*/?$|search|/c/|/blog|/news|/20\d\d/|forum|/tag/")
_SOURCE_CLUES = (
    (b"dd-to-cart", b"ddToCart", b"dd_to_cart", b"ddtocart", b"ddToBa", b"dd-to-ba"),
    (b'name="qty', b'name="quantity', b'name="Quantity'),
    (b"sku", b"SKU"),
    (b"ishlist",),
)


def candidates(view: View) -> list[Printed]:
    """The prices nearest to the headline, in the page's order. Few shops put theirs above it."""
    top = view.top
    nearest = sorted(view.prices, key=lambda each: max(each.block - top, 3 * (top - each.block)))
    return sorted(nearest[:MOST_CANDIDATES], key=lambda each: each.start)


def _groups(names: str) -> tuple[int, ...]:
    return tuple(number for number, group in enumerate(words.AROUND) if group.search(names))


def price_features(view: View, prices: list[Printed]) -> Floats:
    """[feature, price]"""
    blocks, top = view.blocks, view.top
    values = Counter(each.value for each in view.prices)
    slots = [slot_of(each.element) for each in prices]
    in_slot: dict[tuple[str, ...], set[float]] = {}
    for slot, each in zip(slots, prices, strict=True):
        in_slot.setdefault(slot, set()).add(each.value)
    places = [each.block for each in prices]
    struck = [view.is_struck(each) for each in prices]
    struck_values = {each.value for each, is_struck in zip(prices, struck, strict=True) if is_struck}
    headings = [each.start for each in blocks.headings]
    first_after, top_part = bisect_left(places, top), blocks.first_part(top)
    distinct = list(dict.fromkeys(each.value for each in prices[first_after:] if each.value))
    head = f"{view.document.title} {view.document.first_meta.get('description', '')}"
    groups, said, rows = cache(_groups), cache(_said), []  # Templates repeat names and words.
    levels_of = []
    for number, price in enumerate(prices):
        element, block = price.element, price.block
        lineage = list(islice(element.lineage(), 60))
        shared = next(
            (n for n, each in enumerate(lineage) if each.start <= top_part < each.end), len(lineage) - 1
        )
        box = lineage[shared]
        near = [each.value for each in prices if abs(each.block - block) <= 3 and each.value]
        button = bisect_left(view.buttons, block)
        before = blocks.text[max(0, price.start - 200) : price.start].rpartition(BREAK)[2]
        after = blocks.text[price.end : price.end + 200].partition(BREAK)[0]
        before, after = " ".join(before.lower().split()), " ".join(after.lower().split())
        label = before[-30:] or view.label(block - 1)[-30:]
        sequel = after[:25] or view.label(block + 1)[:25]
        levels = [_LEVELS] * len(words.AROUND)
        for level, outer in reversed(list(enumerate(lineage[: min(_LEVELS, shared + 2)]))):
            for group in groups(view.names(outer)):
                levels[group] = level
        levels_of.append(levels)
        tags = {each.tag for each in lineage[:shared]}
        rows.append([
            price.value == 0,
            price.value % 1 > 0,
            price.currency is None,
            price.value / (max(near, default=0) or 1),
            price.value / (min(near, default=0) or 1),
            price.value / (max(values) or 1) if len(values) < FAR else 0,
            len(set(near)),
            values[price.value],
            values[price.value] / len(view.prices),
            len(values),
            len(in_slot[slots[number]]),
            slots.count(slots[number]),
            slots.index(slots[number]) == number,
            block - top,
            abs(block - top),
            number - first_after,
            distinct.index(price.value) if price.value in distinct else FAR,
            block / len(blocks),
            shared,
            (box.end - box.start) / len(blocks.parts),
            box.end - box.start,
            len(view.prices_in(box)),
            view.card_of(element) is not None,
            bisect_left(headings, element.start) - bisect_left(headings, top_part),
            view.buttons[button] - block if button < len(view.buttons) else FAR,
            block - view.buttons[button - 1] if button else FAR,
            len(view.buttons),
            struck[number],
            price.value in struck_values,
            any(is_struck and abs(at - block) <= 2 for at, is_struck in zip(places, struck, strict=True)),
            len(before),
            len(after),
            before.endswith(("-", "–", "+", "(")),
            after.startswith(("-", "–")),
            element.style & LINK,
            element.style & BOLD,
            any(each.is_heading for each in lineage[:3]),
            *(tag in tags for tag in ("li", "td", "form", "option", "button", "p")),
            blocks.is_menu(element),
            view.is_hidden(element),
            bool(price.value) and f"{price.value:.2f}" in head.replace(",", "."),
            view.headline is not None,
            *levels,
            *said(label),
            *said(sequel),
        ])  # fmt: skip
    table = np.array(rows, np.float32).T
    return np.vstack([table, _beside_rivals(prices, levels_of)]) if prices else table


def _beside_rivals(prices: list[Printed], levels: list[list[int]]) -> Floats:
    """Of two prices side by side, the classes that only one has tell which is asked."""
    values, blocks = (np.array([getattr(each, name) for each in prices]) for name in ("value", "block"))
    ratios = values / np.maximum(values[:, None], 0.01)  # [price, rival]
    is_near = abs(blocks - blocks[:, None]) <= 3
    kinds, rows = np.array(levels)[:, :4].T, []  # The first of `words.AROUND`.
    for is_rival in is_near & (ratios > 0.3) & (ratios < 1), is_near & (ratios > 1) & (ratios < 3):
        rows.append(is_rival.sum(axis=1))
        rows += [
            (np.where(is_rival, each, _LEVELS).min(axis=1) - each) * is_rival.any(axis=1) for each in kinds
        ]
    return np.array(rows, np.float32)


def _said(text: str) -> tuple[bool, ...]:
    return tuple(bool(group.search(text)) for group in words.BESIDE)


def page_features(view: View) -> list[float]:
    """Whether the page is about one thing for sale."""
    blocks, top, meta = view.blocks, view.top, view.document.first_meta
    kinds = f"{meta.get('og:type', '')} {' '.join(item.type for item in view.document.items[:40])}".lower()
    button = bisect_left(view.buttons, top)
    below = blocks.texts[top : top + 40]
    path = (view.page.url or view.document.own_address).partition("//")[2].partition("/")[2].lower()
    around = " ".join(map(view.names, islice(view.headline.lineage(), 5))) if view.headline else ""
    skus, brands = (
        map(view.label, view.blocks_with(each, top, top + 300))
        for each in (words.SKU_WORDS, words.BRAND_WORDS)
    )
    shelf, product = view.blocks_with(words.OF_A_SHELF, top - 10), view.blocks_with(words.OF_A_PRODUCT, top)
    first_prices = [each for each in view.prices if each.block >= top][:12]
    nearest = next((each for each in first_prices if each.value), None)
    around_nearest = list(islice(nearest.element.lineage(), 12)) if nearest else []
    top_part, end_part = blocks.first_part(top), blocks.ends[min(top + 60, len(blocks) - 1)]
    images = [
        each for each in blocks.images if each.style & LINK and 0 < blocks.block_of(each.start) - top < 60
    ]
    return [
        len(view.prices),
        len(view.buttons),
        view.buttons[button] - top if button < len(view.buttons) else FAR,
        sum(map(len, below)) / (len(below) or 1),
        view.prose / (len(blocks.text) or 1),
        view.likeness(view.name) if view.headline else -1,
        len(path),
        bool(_PRODUCT_PATH.search(f"/{path}")),
        bool(_LIST_PATH.search(f"/{path}")),
        "article" in kinds or "posting" in kinds,
        "collection" in kinds or "itemlist" in kinds,
        "article:published_time" in meta or "citation_title" in meta,
        "product" in around,
        bool(re.search("post|entry|article|blog|categor|collection", around)),
        sum(bool(words.SKU_LABEL.match(label)) for label in skus),
        sum(field_of(label.partition(":")[0]) == "brand" for label in brands),
        nearest.block - top if nearest else FAR,
        bool(nearest) and any(words.PRICE.search(view.names(each)) for each in around_nearest),
        any(each.tag == "a" for each in around_nearest),
        next((n for n, each in enumerate(around_nearest) if each.start <= top_part), FAR),
        len(blocks.texts[nearest.block]) if nearest else FAR,
        min((abs(each - nearest.block) for each in view.buttons), default=FAR) if nearest else FAR,
        len({each.value for each in first_prices}),
        len({each.value for each in first_prices if each.block < top + 30}),
        bool(nearest and view.card_of(nearest.element)),
        sum(view.card_of(each.element) is None for each in first_prices),
        len({view.card_of(each.element) for each in first_prices} - {None}),
        sum(top < blocks.block_of(each.start) <= nearest.block for each in blocks.headings[:200])
        if nearest
        else FAR,
        len(
            {
                link.get("href")
                for link in blocks.links_between(top_part, end_part)
                if _PRODUCT_PATH.search(link.get("href"))
            }
        ),
        *_said(view.label(nearest.block) if nearest else ""),
        any(map(view.is_struck, first_prices[:2])),
        len(shelf),
        shelf[0] - top if shelf else FAR,
        len(product),
        product[0] - top if product else FAR,
        max(Counter(slot_of(each.element) for each in first_prices).values(), default=0),
        len({each.parent.get("href") for each in images if each.parent}),
        path.count("-") + path.count("_"),
        path.strip("/").count("/"),
        len(view.name.split()),
        view.name.endswith("s"),
        "product.group" in kinds,
        len(view.blocks_with(words.AVAILABLE, top, top + 100)),
        len(view.blocks_with(words.SOLD_OUT, top, top + 100)),
        *(any(contains(view.page.source, each) for each in clues) for clues in _SOURCE_CLUES),
    ]
