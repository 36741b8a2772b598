"""The SKU and the brand of a page's main product: the best of its hints, where its markup has none."""

from collections import Counter
from operator import itemgetter
from urllib.parse import unquote

import numpy as np

from ibex.entities.offers import words
from ibex.entities.offers.hints import (
    Hint,
    Place,
    brand_hints,
    labelled_brands,
    sku_hints,
    without_country,
)
from ibex.entities.offers.view import FAR, View
from ibex.learning.forest import Floats, Forest
from ibex.web import letters
from ibex.web.lexicon import plain, word_list
from ibex.web.titles import is_site_name

# The least chances: of a brand, of a SKU, and of one that overrules the markup.
_PLAUSIBLE, _LIKELY, _SURE = 0.2, 0.35, 0.7
_MOST_VALUES = 60
_TELLING = {Place.LABEL, Place.MAKER, Place.CLASS, Place.ATTRIBUTE, Place.META, Place.OWN_ITEM}


def named_as_sku(hints: list[Hint]) -> set[str]:
    """The letters of the codes that a label or a class calls so."""
    return {letters(each.text) for each in hints if each.place in (Place.LABEL, Place.CLASS)}


def best_sku(view: View, stated: str | None, hints: list[Hint], forest: Forest) -> str | None:
    """The code that a buyer sees under a label, since markup often states the key of a database instead."""
    printed = named_as_sku(hints)
    if stated and (not printed or letters(stated) in printed):
        return stated
    sku, chance = _best(view, sku_hints(view, hints), forest)
    is_better = chance > _SURE and letters(sku) in printed if stated else chance > _LIKELY
    return sku if is_better else stated


def best_brand(view: View, stated: str | None, forest: Forest) -> str | None:
    if stated:  # Some themes state the shop's title as the brand.
        return without_country(view, stated.partition(" | ")[0])
    if labelled := labelled_brands(view):
        return min(labelled, key=lambda each: each.place).text
    brand, chance = _best(view, brand_hints(view, []), forest)
    # A retailer's name stands everywhere on its pages, as does that of a maker in its own shop.
    return brand if chance > (_SURE if is_site_name(brand, view.page.url) else _PLAUSIBLE) else None


def _best(view: View, hints: list[Hint], forest: Forest) -> tuple[str, float]:
    values, table = hint_features(view, hints)
    return (
        max(zip(values, forest.chances(table).tolist(), strict=True), key=itemgetter(1))
        if values
        else ("", 0)
    )


def hint_features(view: View, hints: list[Hint]) -> tuple[list[str], Floats]:
    """The different values, each as its best place spells it, and a [feature, value] table."""
    by_key: dict[str, list[Hint]] = {}
    for hint in sorted(hints, key=lambda each: each.place):
        by_key.setdefault(letters(hint.text), []).append(hint)
    totals, firsts = Counter(each.place for each in hints), {each.place: each for each in reversed(hints)}
    rivals = Counter(place for own in by_key.values() for place in {each.place for each in own})
    told = {key for key, own in by_key.items() if own[0].place in _TELLING}
    has_brands = bool(view.blocks_with(words.BRANDS))
    document, meta = view.document, view.document.first_meta
    url = view.page.url or document.own_address
    name, text = letters(view.name), view.blocks.text.lower()
    address = unquote(f"{url} {document.own_address}").partition("//")[2]
    head = (document.title, meta.get("og:image", ""), meta.get("description", ""), meta.get("keywords", ""))
    compared = [
        name,
        *map(letters, (address.partition("/")[0], address.partition("/")[2].split(" ")[0], *head)),
    ]
    values, rows, most_places = (
        [],
        [],
        max((len({hint.place for hint in each}) for each in by_key.values()), default=0),
    )
    for key, own in sorted(by_key.items(), key=lambda each: -len({hint.place for hint in each[1]}))[
        :_MOST_VALUES
    ]:
        value, counts = own[0].text, Counter(each.place for each in own)
        nearest = min((each.distance for each in own), key=abs)
        values.append(value)
        rows.append([
            *(counts[place] / (totals[place] or 1) for place in Place),
            *(rivals[place] for place in Place),
            *(place in counts and firsts[place] in own for place in Place),
            len(counts),
            len(_TELLING & counts.keys()),
            len(told - {key}),
            has_brands,
            len(own),
            most_places - len(counts),
            nearest,
            abs(nearest) if nearest != FAR else FAR,
            *(key in each for each in compared),
            name.startswith(key),
            len(key) / (len(name) or 1),
            text.count(value.lower()),
            text.count(value.lower()) / (1 + text.count(view.name.lower()[: len(value) + 6])),
            is_site_name(value, url, meta.get("og:site_name")),
            any(other != key and other.startswith(key) and len(by_key[other]) > 1 for other in by_key),
            len(key),
            value.count(" "),
            len(value) - len(key),
            sum(map(str.isdigit, key)) / (len(key) or 1),
            sum(map(str.isupper, value)) / len(value),
            all(word in word_list("common") for word in plain(value).split()),
        ])  # fmt: skip
    return values, np.array(rows, np.float32).T
