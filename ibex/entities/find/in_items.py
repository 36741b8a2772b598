"""Identifiers in the fields of items."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from ibex.entities.find.gate import Gate
from ibex.entities.find.in_values import in_value, is_label
from ibex.entities.find.sighting import Sighting
from ibex.ids import IdType
from ibex.web.model import Document, Item
from ibex.web.model.items import listed

_VALUE_KEY = re.compile(r"(?i)values?$|^\d+$|^(?:code|text|identifier)$")
HOLDS_JSON = re.compile(r"""\{\s*+\\*+["']""")
_WRAPPED = re.compile(rf"{HOLDS_JSON.pattern}|</\w|<br")  # JSON or HTML within a text.
_LONGEST_LABEL = 40


def in_items(
    gate: Gate,
    kinds: Collection[IdType],
    document: Document,
    items: list[Item],
    unwrap: Callable[[Item, str, str], list[Sighting] | None],
) -> Iterator[Sighting]:
    """`unwrap` searches a text that is itself JSON or HTML, and gives None if it will not."""
    fields = _text_fields(items)
    keys = list(set().union(*[item.fields for item in items]))
    labels: dict[IdType, set[str]] = {kind: set() for kind in kinds}
    found: list[tuple[IdType, Item, str, str, bool]] = []
    for kind, numbers in gate.holding([f'"{key}"' for key in keys]).items():
        if kind in kinds:
            labels[kind] = {keys[number] for number in numbers if is_label(kind, keys[number])}
            found += _labelled_by_key(kind, items, labels[kind])
            found += _keys_themselves(kind, items, {keys[n] for n in numbers if kind.find(keys[n])})
    unwrapped: dict[int, list[Sighting] | None] = {}
    for kind, numbers in gate.holding([value for _, _, value in fields]).items():
        for number in numbers if kind in kinds else ():
            item, key, value = fields[number]
            if number not in unwrapped and _WRAPPED.search(value):
                unwrapped[number] = unwrap(item, key, value)
                yield from unwrapped[number] or ()
            if unwrapped.get(number) is not None or key in labels[kind]:
                continue
            found.append((kind, item, key, value, is_label(kind, key)))
            if len(value) <= _LONGEST_LABEL and kind.needs_label and is_label(kind, value):
                # As in {"name": "EAN", "value": ...}.
                found += [(kind, item, value, each, True) for each in _values(item)]
    for kind, item, key, value, is_labelled in found:
        for canonical, is_explicit in in_value(kind, key, value, is_labelled):
            yield Sighting(kind, canonical, "item", is_explicit, document, item=item, key=key, value=value)


def _text_fields(items: list[Item]) -> list[tuple[Item, str, str]]:
    fields = []
    for item in items:
        for key, value in item.fields.items():
            if type(value) is str:
                fields.append((item, key, value))
            elif type(value) is list:
                fields += [(item, key, each) for each in value if type(each) is str]
    return fields


def _labelled_by_key(
    kind: IdType, items: list[Item], labels: set[str]
) -> Iterator[tuple[IdType, Item, str, str, bool]]:
    for item in items if labels else ():
        if not labels.isdisjoint(item.fields):
            for key in sorted(labels.intersection(item.fields)):
                yield from ((kind, item, key, value, True) for value in _texts(item.fields[key]))
        if item.key in labels:
            yield from ((kind, item, item.key, value, True) for value in _values(item))


def _keys_themselves(
    kind: IdType, items: list[Item], keys: set[str]
) -> Iterator[tuple[IdType, Item, str, str, bool]]:
    """An object may be filed under its identifier."""
    return ((kind, item, "", item.key, False) for item in (items if keys else ()) if item.key in keys)


def _values(item: Item) -> list[str]:
    return [text for key, value in item.fields.items() if _VALUE_KEY.search(key) for text in _texts(value)]


def _texts(value: Any) -> list[str]:
    return [str(each) for inner in listed(value) for each in listed(inner) if type(each) in (str, int)]
