"""The places outside its markup where a page may give its product's SKU or brand."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from functools import cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from stringzilla import contains

from ibex.entities.facts.labels import field_of
from ibex.entities.facts.markup import field_of_key
from ibex.entities.facts.sources import classed_lines
from ibex.entities.offers import words
from ibex.entities.offers.view import FAR, View
from ibex.web import letters
from ibex.web.model import SEAM, Item
from ibex.web.model.blocks import plain_text
from ibex.web.titles import title_parts

_CODE = re.compile(r"(?=[\w./-]*\d|[A-Z]+[-_][A-Z])[A-Za-z0-9][\w./-]{2,39}(?<![./-])", re.ASCII)
_LONE_CODE = re.compile(rf"(?<![^\s:#(]){_CODE.pattern}(?![^\s)|])(?<!\d\.\d\d)", re.ASCII)
_WHOLE_CODE = re.compile(r"(?:[A-Z]{1,4}|\d{1,4})(?: \d[A-Z\d./-]+){1,3}")  # With spaces.
_WITHOUT_DIGITS = re.compile(r"[A-Z][A-Z_-]{3,39}\b|[a-z]+(?:[_-][a-z]+){1,5}$")
_SKU_LABEL = re.compile(rf"(?<!\w){words.SKU_LABEL.pattern}", re.IGNORECASE)
_CODE_IN_PATH = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]{0,4}\d|[A-Z]*\d)[A-Za-z0-9]{4,16}(?![A-Za-z0-9])")
_PARAMETER = re.compile(r"[?&#](\w+)=([\w.-]+)")
_SKU_KEY = re.compile(
    r"(?:\w*sku(?:id|code|number)?|(?:product|item|article|part|style)(?:code|n[or]|number|ref)|reference)"
)
_ID_KEY = re.compile(r"(?:ecomm)?(?:p|prod|product|item|article)id")
_ANY_KEY = re.compile(f"{_SKU_KEY.pattern}|{_ID_KEY.pattern}|id")
_SKU_CLASS = re.compile(r"sku|(?:product|item|art\w*|part|style)[-_]*(?:code|n[or]\b|num|id\b|ref)|reference")
_SKU_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product_sku", "data-product-code", "data-product-id")
_BRAND_ATTRIBUTES = ("data-brand", "data-product-brand", "data-vendor", "data-manufacturer")
_BEFORE_BRAND = re.compile(r"^(?:by|von|par|de|from|visit the|shop all|more from|mehr von) ", re.IGNORECASE)
_MAKER_IN_NAME = re.compile(r" (?:by|von|par|from) ([A-Z].*)")
_COUNTRY = re.compile(r"\W*(?:[A-Z]{2,3}|(?<=\.)[a-z.]{2,6}|(?i:(?:official|online) .*|store|shop))?\W*")
_FIELD_END = re.compile(rf"{SEAM}(?=[^{SEAM}:]+:)|\s[|·•]\s")
_AROUND_A_VALUE = " :：\u200e\u200f"
_ABOVE, _BELOW = 5, 60  # Blocks.
_MOST_NODES, _LONGEST_BRAND, _LONGEST_KEY, _LONGEST_LINE = 200, 40, 30, 1000
_STATING = ("sku", "brand", "productid")  # Meta tags that are microdata.


class Place(IntEnum):
    """Where a hint stands. The model has features for each."""

    LABEL = 0
    OTHER_LABEL = auto()  # One that we do not know.
    MAKER = auto()  # The label of a manufacturer or of its model, which need not be the brand or the SKU.
    CLASS = auto()
    ATTRIBUTE = auto()
    META = auto()
    SCRIPT = auto()
    OWN_ITEM = auto()  # In a script, beside the product's name.
    KEY = auto()  # Given as the product's ID, which may be only the database's.
    ADDRESS = auto()
    NAME = auto()
    LINK = auto()
    SITE = auto()
    LINE = auto()  # Alone on one.


class Hint(NamedTuple):
    text: str
    place: Place
    distance: int = FAR  # From the headline.


def printed_skus(view: View) -> list[Hint]:
    hints, blocks = [], view.blocks
    for block, field, following in _fields(view, view.suspects(words.SKU_WORDS)):
        for label in (
            _SKU_LABEL.finditer(field) if len(field) < _LONGEST_BRAND or ":" in field or "#" in field else ()
        ):
            name, value = label[0].lower(), field[label.end() :].strip(_AROUND_A_VALUE) or following
            has_colon = any(sign in name for sign in ":：#")
            found = (
                _WHOLE_CODE.fullmatch(value)
                or _CODE.match(value)
                or (has_colon and _WITHOUT_DIGITS.match(value))
            )
            if found and (has_colon or not label.start()) and not words.OTHER_CODE.search(name):
                place = Place.MAKER if words.MAKERS_CODE.search(name) else Place.LABEL
                hints.append(Hint(found[0], place, block - view.top))
    for block in range(max(0, view.top - _ABOVE), min(view.top + _BELOW, len(blocks))):
        for found in _LONE_CODE.finditer(line := blocks.line(block)) if view.label(block) else ():
            before = (line[: found.start()].strip() or view.label(block - 1))[-1:]
            owners = islice(blocks.owners[blocks.ends[block] - 1].lineage(), 3)
            places = {
                Place.CLASS: found.end() >= len(line) - 1
                and any(_SKU_CLASS.search(view.names(each)) for each in owners),
                Place.OTHER_LABEL: before in (":", "#", ".", "："),
                Place.LINE: found[0] == line,
                Place.NAME: block == view.top,
            }
            hints += [Hint(found[0], place, block - view.top) for place, holds in places.items() if holds]
    return hints


def sku_hints(view: View, printed: list[Hint]) -> list[Hint]:
    hints = printed.copy()
    for key, value, place, distance in _data(view, _SKU_ATTRIBUTES, _ANY_KEY.fullmatch):
        is_id = _ID_KEY.fullmatch(key) or (key == "id" and place is Place.OWN_ITEM)
        if (is_id or _SKU_KEY.fullmatch(key)) and _CODE.fullmatch(value):
            hints.append(Hint(value, Place.KEY if is_id else place, distance))
    for address in map(unquote, {view.page.url: 0, view.document.own_address: 0}):
        path = address.partition("//")[2].partition("/")[2].partition("?")[0]
        hints += [Hint(code, Place.ADDRESS) for code in _CODE_IN_PATH.findall(path)[::-1]]
        hints += [
            Hint(value, Place.ADDRESS, 0)
            for key, value in _PARAMETER.findall(address)
            if (_SKU_KEY.fullmatch(letters(key)) or _ID_KEY.fullmatch(letters(key)))
            and _CODE.fullmatch(value)
        ]
    return hints


def labelled_brands(view: View) -> list[Hint]:
    hints = []
    for block, field, value in _fields(view, view.blocks_with(words.BRAND_WORDS)):
        label, _, rest = field.replace("：", ":").partition(":")
        value = rest.strip(_AROUND_A_VALUE) or value
        if field_of(label) == "brand" and ":" not in value and not field_of(value):
            place = Place.MAKER if words.MAKER.search(label.lower()) else Place.LABEL
            hints.append(Hint(value, place, block - view.top))
    return list(filter(_may_be_brand, hints))


def _may_be_brand(hint: Hint) -> bool:
    return 1 < len(hint.text) <= _LONGEST_BRAND and any(map(str.isalpha, hint.text))


def brand_hints(view: View, labelled: list[Hint]) -> list[Hint]:
    blocks, top, hints = view.blocks, view.top, labelled.copy()
    for field, block in classed_lines(view.document, top):
        if field == "brand":
            text = _BEFORE_BRAND.sub("", blocks.line(block, 200).rpartition(":")[2].strip())
            hints.append(Hint(text, Place.CLASS, block - top))
    hints += [
        Hint(*each[1:]) for each in _data(view, _BRAND_ATTRIBUTES, lambda key: field_of_key(key) == "brand")
    ]
    parts = title_parts(view.document.title[:400])
    starts = _starts(view.name)[:-1][:3]
    others = (*_starts(parts[0])[:-1][:3], *_MAKER_IN_NAME.findall(parts[0]), *parts[2:-1:2][:2])
    hints += [Hint(each, Place.NAME, 0) for each in starts] + [Hint(each, Place.NAME) for each in others]
    first, end = blocks.first_part(max(0, top - _ABOVE)), blocks.ends[min(top + _ABOVE, len(blocks) - 1)]
    for link in islice((each for each in blocks.links if first <= each.start < end), _BELOW):
        text, distance = blocks.text_of(link, 5), blocks.block_of(link.start) - top
        held = [start for start in starts if f" {start.lower()} " in f" {text.lower()} "]
        hints.append(Hint(held[-1] if held else _BEFORE_BRAND.sub("", text), Place.LINK, distance))
    site_names = (view.document.first_meta.get("og:site_name", ""), *parts[2::2][-1:])
    hints += [Hint(each, Place.SITE) for each in site_names]
    return [each._replace(text=without_country(view, each.text)) for each in hints if _may_be_brand(each)]


def without_country(view: View, name: str) -> str:
    """A maker's own shop calls itself "Otter US" or "Otter.com", and its brand is "Otter"."""
    site = view.page.domain.partition(".")[0].replace("-", "")
    ends = (word.end() for word in re.finditer(r"\w+", name[:_LONGEST_BRAND]))
    end = next((end for end in ends if letters(name[:end]) == site and _COUNTRY.fullmatch(name, end)), None)
    return name[:end].strip()


def _starts(name: str) -> list[str]:
    words = name.split()[:4]
    return [" ".join(words[: count + 1]).strip("®™,:-–") for count in range(len(words))]


def _fields(view: View, labelled: Iterable[int]) -> Iterator[tuple[int, str, str]]:
    """Each piece of the lines with a label, and the next line, which may hold its value."""
    blocks = view.blocks
    for block in islice((each for each in labelled if each >= view.top - _ABOVE), _MOST_NODES):
        if len(blocks.texts[block]) < _LONGEST_LINE and not blocks.is_menu(blocks.box(block)):
            following = blocks.line(block + 1, 200) if block + 1 < len(blocks) else ""
            for piece in _FIELD_END.split(blocks.texts[block]):
                yield block, plain_text(piece), following.strip(_AROUND_A_VALUE)


def _data(
    view: View, attributes: tuple[str, ...], is_wanted: Callable[[str], object]
) -> Iterator[tuple[str, str, Place, int]]:
    """The letters of each key in attributes, forms, meta tags and scripts, with its value and its place."""
    document, blocks = view.document, view.blocks
    is_sought = cache(lambda key: len(key) < _LONGEST_KEY and is_wanted(letters(key)))
    present = [name for name in attributes if contains(document.source, name.encode())]
    for node in document.with_attributes(present)[:_MOST_NODES] + view.inputs:
        given = node.attributes
        pairs = [(name.removeprefix("data-"), given.get(name)) for name in present]
        for key, value in [*pairs, (given.get("name"), given.get("value"))]:
            if key and value and is_sought(key):
                distance = blocks.block_of(blocks.place_of(node)[1]) - view.top
                yield letters(key), value.strip(), Place.ATTRIBUTE, distance
    for name, content in document.meta:
        key = name.rpartition(":")[2]
        if not name.startswith(("og:", "product:")) and name not in _STATING and is_sought(key):
            yield letters(key), content.strip(), Place.META, FAR
    for item in view.script_items:
        if keys := [key for key in item.fields if is_sought(key)]:
            place = Place.OWN_ITEM if view.is_own(item) else Place.SCRIPT
            yield from ((letters(key), _text(item, key, item.fields[key]), place, FAR) for key in keys)


def _text(item: Item, key: str, value: object) -> str:
    if isinstance(value, dict):
        return Item(value, "script").text("name")
    if isinstance(value, list) and len(value) != 1:
        return ""
    return str(value) if type(value) is int else item.text(key)
