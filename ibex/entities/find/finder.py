"""Every sighting of an identifier on a page."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from ibex.entities.find.gate import Gate, Hits, attributes_near, unnamed_ids
from ibex.entities.find.in_items import HOLDS_JSON, in_items
from ibex.entities.find.in_tags import attribute_values, in_attributes, in_links, in_meta, link_to
from ibex.entities.find.in_text import in_text
from ibex.entities.find.sighting import Sighting
from ibex.ids import IdType
from ibex.web import Page
from ibex.web.model import Document, Item
from ibex.web.model.items import items_in
from ibex.web.model.scripts import read_script

_MOST_WRAPPINGS = 3  # Of JSON or HTML in the strings of JSON.
_HOLDS_HTML = re.compile(r"\s*+<[a-zA-Z]")
_URL_TAIL = re.compile(r"[/;]|_(?!\d+$)|\.(?!\d{3,}$)|v\d")  # A chapter is its book's DOI and a number.


class Finder:
    def __init__(self, types: Sequence[IdType]) -> None:
        self._types, self._gate = types, Gate(types)

    def find(self, page: Page) -> list[Sighting]:
        for kind in self._types:
            kind.start_page()
        admitted = self._gate.admitted(page.source, page.kind)
        if not admitted:
            return []
        if page.kind == "html" and (unnamed := _all_unnamed_and_linked(page, admitted)):
            return unnamed
        names: set[str] | None = set()
        for hits in admitted.values():
            names = None if hits is None or names is None else names | attributes_near(page.source, hits)
        return _whole_only(self._in_document(page.document, admitted, names, 0))

    def _in_document(
        self, document: Document, kinds: Collection[IdType], attribute_names: set[str] | None, depth: int
    ) -> list[Sighting]:
        gate, items, plain = self._gate, document.items.copy(), []
        for attribute in attribute_values(document, attribute_names):
            if attribute[2][0] in "{[" and HOLDS_JSON.search(attribute[2]):
                items += self._script_items(attribute[2], kinds)
            else:
                plain.append(attribute)
        for code in document.scripts():
            if _HOLDS_HTML.match(code):
                items.append(Item({"": code}, "script"))
            else:
                items += self._script_items(code, kinds)
        return [
            *(sighting for kind in kinds for sighting in in_text(kind, document)),
            *in_links(gate, kinds, document),
            *in_meta(gate, kinds, document),
            *in_attributes(gate, kinds, document, plain),
            *self._in_items(document, kinds, items, depth),
        ]

    def _script_items(self, code: str, kinds: Collection[IdType]) -> list[Item]:
        is_wanted = self._gate.admits_script(code.encode(errors="replace"), kinds)
        return items_in(read_script(code), "script", wanted=self._gate.may_hold) if is_wanted else []

    def _in_items(
        self, document: Document, kinds: Collection[IdType], items: list[Item], depth: int
    ) -> list[Sighting]:
        unwrap = partial(self._unwrapped, document, kinds, depth + 1)
        return list(in_items(self._gate, kinds, document, items, unwrap)) if items else []

    def _unwrapped(
        self, document: Document, kinds: Collection[IdType], depth: int, item: Item, key: str, text: str
    ) -> list[Sighting] | None:
        if depth > _MOST_WRAPPINGS:
            return None
        if HOLDS_JSON.search(text) and not text.lstrip().startswith("<"):
            items = items_in(read_script(text), "script", item, key, self._gate.may_hold)
            if found := self._in_items(document, kinds, items, depth):
                return found
        found = self._in_document(Document(text.encode(errors="replace")), kinds, None, depth)
        for sighting in found:
            sighting.item = sighting.item or item
        return found


def _all_unnamed_and_linked(page: Page, admitted: Mapping[IdType, Hits | None]) -> list[Sighting]:
    """Many pages can hold only an address such as info@. Once a link shows it, nothing is left to learn."""
    sightings = []
    for kind, hits in admitted.items():
        if hits is None or (ids := unnamed_ids(kind, page.source, hits)) is None:
            return []
        for identifier in sorted(ids):
            if (sighting := link_to(kind, identifier, page.document)) is None:
                return []
            sightings.append(sighting)
    return sightings


def _whole_only(sightings: list[Sighting]) -> list[Sighting]:
    """Drop another identifier of the page plus more of a path, and the mere start of what its link holds."""
    ids = {each.id for each in sightings if "/" in each.id}
    if not ids:
        return sightings
    false = {
        identifier
        for identifier in ids - {each.id for each in sightings if each.is_explicit}
        if any(identifier[: cut.start()] in ids for cut in _URL_TAIL.finditer(identifier, 8))
    }
    linked = {each.element: each.id for each in sightings if each.where == "link" and each.is_explicit}

    def is_cut(printed: Sighting) -> bool:
        element = printed.element
        whole = element and (linked.get(element) or linked.get(element.parent))
        return bool(whole and whole != printed.id and whole.startswith(printed.id))

    return [
        each for each in sightings if each.id not in false and not (each.where == "text" and is_cut(each))
    ]
