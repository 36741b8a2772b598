"""What a page's data describes, as one flat list of items, whatever the syntax."""

import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from ibex.web.text import squeeze, without_tags

Syntax = Literal["json-ld", "microdata", "meta", "script"]

_NESTED = frozenset({dict, list})
_LARGE = 1500  # Bytes of JSON.
_FEW = 3  # Members. To look into each costs no more than to look into their holder.
_VOCABULARY = re.compile(r".*[/#:]")
# A text may be wrapped, as in {"en": ...} or {"rendered": ...}.
_WRAPPER = re.compile(r"(?i)rendered|@?value|(?:title)?text|article-title|(?!id)[a-z]{2}(?:[_-][a-z]{2})?")


@dataclass(slots=True, eq=False)
class Item:
    fields: dict[str, Any]  # As in JSON: a value is a text, a number, a list, or another item's fields.
    syntax: Syntax
    parent: "Item | None" = None
    key: str = ""  # Under which its parent holds it.

    @property
    def type(self) -> str:
        """Its schema.org types, with spaces between them."""
        kind = self.fields.get("@type")
        if kind is None:
            return ""
        return " ".join(local_name(each) for each in listed(kind) if isinstance(each, str))

    def text(self, key: str) -> str:
        """The first text under a key, without tags and entities."""
        value = self.fields.get(key)
        for _ in range(3):
            if isinstance(value, list):
                value = value[0] if value else None
            if isinstance(value, dict):
                value = next((each for name, each in value.items() if _WRAPPER.fullmatch(name)), None)
        if not isinstance(value, str):
            return ""
        if "&" in value:
            value = html.unescape(html.unescape(value))
        return squeeze(without_tags(value) if "<" in value else value)

    def lineage(self, most: int) -> Iterator["Item"]:
        """Itself, and then the items around it. References can make a circle, hence the limit."""
        item: Item | None = self
        for _ in range(most):
            if item is None:
                return
            yield item
            item = item.parent


def local_name(term: str) -> str:
    return term if term.isalnum() else _VOCABULARY.sub("", term.strip().rstrip("/"))


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def items_in(
    value: Any,
    syntax: Syntax,
    parent: Item | None = None,
    key: str = "",
    wanted: Callable[[bytes], bool] | None = None,
) -> list[Item]:
    """Every object in a JSON value, in the page's order.

    An application's state may have many thousands. Large parts whose JSON is not `wanted` are passed over.
    """
    items: list[Item] = []
    waiting = [
        (
            value if isinstance(value, dict) else {"" if syntax == "script" else "@graph": value},
            parent,
            key,
            wanted is not None,
        )
    ]
    while waiting:
        value, parent, key, is_in_large = waiting.pop()
        if is_in_large and wanted and items and len(value) > _FEW:  # The caller wants the whole.
            with suppress(orjson.JSONEncodeError):  # Too deep, or with half a character.
                written = orjson.dumps({key: value})
                if not wanted(written):
                    continue
                is_in_large = len(written) > _LARGE
        if type(value) is list:
            waiting += [(each, parent, key, is_in_large) for each in reversed(value) if type(each) in _NESTED]
            continue
        items.append(item := Item(value, syntax, parent, key))
        for key, each in reversed(value.items()):
            if type(each) in _NESTED and each:
                waiting.append((each, parent if key == "@graph" else item, key, is_in_large))
    return items


def resolve_references(items: list[Item]) -> list[Item]:
    """Join the items that share an `@id`. One that stood alone moves under the first that refers to it."""
    described: dict[str, Item] = {}
    with_ids = [item for item in items if isinstance(item.fields.get("@id"), str)]
    for item in sorted(with_ids, key=lambda item: -len(item.fields)):
        whole = described.setdefault(item.fields["@id"], item)
        if whole is item or (
            len(item.fields) > 2 and item.fields.get("name") not in (None, whole.fields.get("name"))
        ):
            continue  # Careless shops give one @id to all variants.
        if len(item.fields) <= 2 and whole.parent is None and item.parent is not whole:
            whole.parent, whole.key = item.parent, item.key
        item.fields.update(whole.fields | item.fields)
    return items
