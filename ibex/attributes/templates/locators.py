"""Find a field's node on one page."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ibex.attributes.templates.nodes import NEW_LINE, PageNodes

MAX_LABEL_LENGTH = 40
_LABEL_ENDS = (":", "：")
_MAX_JOINED = 50


class Locator(NamedTuple):
    """How to find a field on any page of its template."""

    by: str  # "label": the node after; "prefix": the node that starts so; "neighbourhood"; "skeleton".
    key: str
    nth: int = 0  # Among the nodes with that key.

    def find(self, page: PageNodes) -> int | None:
        node = next(islice(self._nodes(page), self.nth, None), None)
        return node if node is not None and node < len(page.texts) else None

    def _nodes(self, page: PageNodes) -> Iterator[int]:
        key, word = self.key, self.key.removesuffix(":")
        if self.by == "label":
            return (at + 1 for at, text in enumerate(page.texts) if word in text and label_key(text) == key)
        if self.by == "prefix":
            return (at for at, text in enumerate(page.texts) if key in text and prefix_key(text) == key)
        keys = page.neighbourhoods if self.by == "neighbourhood" else page.skeletons
        places = _indexes(keys, key, len(keys))
        return iter(sorted(chain(*(_indexes(page.place_of, place, self.nth + 1) for place in places))))


def is_label(text: str) -> bool:
    return text.endswith(_LABEL_ENDS) and len(text) <= MAX_LABEL_LENGTH


def label_key(text: str) -> str:
    """One key for "Author:", "Authors :" and "Author(s):"."""
    if text.endswith(_LABEL_ENDS):
        return text.rstrip(": ：").removesuffix("(s)").removesuffix("s") + ":"
    return text.removesuffix("(s)").removesuffix("s")


def prefix_key(text: str) -> str:
    """The label that a text starts with, if a value follows it."""
    colon = ":" if ":" in text else "："
    label, _, rest = text.partition(colon)
    is_time = label.rpartition(" ")[2].isdigit() and rest[:2].isdigit()
    fits = rest and 1 < len(label) <= MAX_LABEL_LENGTH
    return label + colon if fits and not is_time and not rest.startswith("//") else ""


def line_from(texts: Sequence[str], gaps: Sequence[str], node: int, join: int) -> str:
    """A node's text with `join` following nodes, or with the rest of its line for -1. It stops at a label."""
    parts = [texts[node]]
    for following in range(node + 1, min(len(texts), node + 1 + (join if join >= 0 else _MAX_JOINED))):
        gap = gaps[following]
        if (gap == NEW_LINE and join < 0) or is_label(texts[following]):
            break
        parts += (" " if gap == NEW_LINE else gap, texts[following])
    return "".join(parts)


def _indexes(items: Sequence[object], item: object, most: int) -> list[int]:
    found: list[int] = []
    for _ in range(min(most, items.count(item))):
        found.append(items.index(item, found[-1] + 1 if found else 0))
    return found
