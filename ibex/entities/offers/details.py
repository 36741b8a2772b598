"""The SKU, brand and availability of a page's main product, where its markup has none."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from itertools import chain, islice
from urllib.parse import unquote

from ibex.entities.offers import words
from ibex.entities.offers.offer import IN_STOCK, OUT_OF_STOCK
from ibex.entities.offers.view import View
from ibex.web import letters, squeeze
from ibex.web.model.blocks import LINK

_CODE = re.compile(r"(?=[\w./-]*\d)[A-Za-z0-9][\w./-]{2,30}(?<![./-])")
_CODE_IN_URL = re.compile(r"(?<![A-Za-z0-9])(?=[A-Z]*\d)[A-Z0-9]{6,14}(?![A-Za-z0-9])")
_CODE_IN_QUERY = re.compile(r"(?i)[?&](?:\w*sku|pid|(?:product|item|article)_?id)=([\w.-]{3,30})")
_SKU_IN_DATA = re.compile(rb"""sku["']?\s?[:=]\s?["']([\w./-]{3,30})["']""")
_BRAND_IN_DATA = re.compile(
    rb"""(?:rand|vendor)(?:_?[nN]ame)?["']?(?:\s?[:=]\s?| content=)["']([^"'<>{}\\]{2,40})["']"""
)
_BRAND_ELEMENT = re.compile(r"brand|vendor|manufacturer|designer")
_LONGEST_BRAND = 40
_NEAR = 40  # Blocks.


def _labelled(view: View, label: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str]]:
    """The values after a label, in its block or in the next, from the headline on."""
    blocks = view.blocks
    for block in range(max(0, view.top - 5), len(blocks)):
        if (match := label.match(view.labels[block])) and not blocks.is_menu(blocks.box(block)):
            value = blocks.line(block)[match.end() :] or (
                blocks.line(block + 1) if block + 1 < len(blocks) else ""
            )
            yield match, value.strip(" :\u200e\u200f")


def best_sku(view: View, stated: str | None) -> str | None:
    """The code that a buyer sees under a label, since markup often states the key of a database instead."""
    address = unquote(f"{view.page.url} {view.document.own_address}")
    codes = [code[0] for _, value in _labelled(view, words.SKU_LABEL) if (code := _CODE.match(value))]
    in_address = _CODE_IN_URL.findall(address)
    if stated and (len(set(codes)) != 1 or stated in view.blocks.text):
        return stated
    if codes:
        return max(codes, key=lambda code: letters(code) in map(letters, in_address))
    in_data = Counter(each.decode() for each in _SKU_IN_DATA.findall(view.page.source))
    sent = {node.attributes.get("value") for node in view.document.with_attributes(["value"])}
    confirmed = [code for code in in_address if code in sent or code in in_data or code in view.blocks.text]
    return next(iter(confirmed + _prevailing(in_data) + _CODE_IN_QUERY.findall(address)), None)


def _prevailing(counts: Counter[str]) -> list[str]:
    """Scripts also describe other products, but each of those less often."""
    best = counts.most_common(2)
    return [best[0][0]] if len(best) == 1 or (best and best[0][1] > best[1][1]) else []


def printed_brand(view: View) -> str | None:
    labelled = [
        (bool(match["maker"]), value)
        for match, value in _labelled(view, words.BRAND_LABEL)
        if 1 < len(value) <= _LONGEST_BRAND and not words.BRAND_LABEL.match(value.lower())
    ]
    if labelled:
        return min(labelled, key=lambda each: each[0])[1]
    title = letters(f"{view.name} {view.document.title}")
    in_data = Counter(
        unescape(each.decode(errors="replace")) for each in _BRAND_IN_DATA.findall(view.page.source)
    )
    in_title = (
        name for name, _ in in_data.most_common(20) if len(letters(name)) > 1 and letters(name) in title
    )
    return next(chain(in_title, _beside_headline(view), in_data if len(in_data) == 1 else ()), None)


def _beside_headline(view: View) -> Iterator[str]:
    """An element that is named as the brand, or a link that has the first words of the name."""
    blocks, name = view.blocks, view.name.split()
    starts = [" ".join(name[:count]) for count in (3, 2, 1) if count < len(name)]
    for part in range(
        blocks.first_part(max(0, view.top - 2)), blocks.ends[min(view.top + 4, len(blocks) - 1)]
    )[:60]:
        text, near = squeeze(blocks.parts[part]), list(islice(blocks.owners[part].lineage(), 2))
        text = text.rpartition(":")[2].strip()
        if not 1 < len(text) <= _LONGEST_BRAND or text == view.name or blocks.is_menu(near[0]):
            continue
        if near[0].style & LINK and blocks.block_of(part) >= view.top:
            yield from (start for start in starts if f" {start} " in f" {text} ")
        if any(_BRAND_ELEMENT.search(view.names(each)) for each in near) and text.lower() != "by":
            yield text


def printed_availability(view: View, price_block: int | None) -> str:
    """What the page says first near the headline and the price. A shop says so if it cannot deliver."""
    places = [view.top, view.top if price_block is None else price_block]
    first, end = min(places), max(places) + _NEAR

    def shown(found: list[int]) -> list[int]:
        owners = ((block, view.blocks.owners[view.blocks.first_part(block)]) for block in found)
        return [block for block, each in owners if each.tag != "option" and not view.is_hidden(each)]

    sold_out = shown(view.blocks_with(words.SOLD_OUT, first, end))
    for_sale = view.blocks_with(words.AVAILABLE, first, end) + [
        at for at in view.buttons if first <= at < end
    ]
    return OUT_OF_STOCK if sold_out and not set(shown(for_sale)) - set(sold_out) else IN_STOCK
