"""Align text nodes across the pages of a template. A column is the same field on each page."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from ibex.attributes import outline
from ibex.attributes.outline import NEW_LINE, Outline

MAX_LABEL_LENGTH = 40
_LABEL_ENDS = (":", "：")


class Locator(NamedTuple):
    """How to find a field on any page of its template."""

    by: str  # "label": the node after; "prefix": the node that starts so; "neighbourhood"; "skeleton".
    key: str
    nth: int = 0  # Among the nodes with that key.

    def find(self, page: Outline) -> int | None:
        if self.by == "label":
            nodes: Iterator[int] = (node + 1 for node in _label_nodes(page.texts, self.key))
        elif self.by == "prefix":
            nodes = (
                node for node, text in enumerate(page.texts) if text.startswith(self.key) and text != self.key
            )
        else:
            keys = page.neighbourhoods if self.by == "neighbourhood" else page.skeletons
            places = [place for place, key in enumerate(keys) if key == self.key]
            nodes = iter(sorted(chain(*(_indexes(page.place_of, place, self.nth + 1) for place in places))))
        for count, node in enumerate(nodes):
            if count == self.nth:
                return node if node < len(page.texts) else None
        return None


@dataclass
class Column:
    locator: Locator
    nodes: list[int]  # Numbered through all pages of the grid; at most one a page.
    repeats: float  # About how many times a page has this key.
    label: str = ""
    firmness: float = 0.0  # 1 for a label that is set out as one; less for text that merely comes before.


class Grid:
    """The nodes of a few pages, end to end, as arrays."""

    def __init__(self, pages: Sequence[Outline]) -> None:
        self.pages = pages
        sizes = [len(page.texts) for page in pages]
        self.starts = np.cumsum([0, *sizes])
        self.page_of = np.repeat(np.arange(len(pages)), sizes)
        self.texts = list(chain.from_iterable(page.texts for page in pages))
        self.gaps = list(chain.from_iterable(page.gaps for page in pages))
        self.text_of, self.distinct_texts = _number(self.texts)
        place_ids, places = _number(list(chain.from_iterable(page.places for page in pages)))
        offsets = np.cumsum([0, *(len(page.places) for page in pages)])
        local = np.fromiter(chain.from_iterable(page.place_of for page in pages), np.int64, len(self.texts))
        place_of = place_ids[local + offsets[self.page_of]]
        flags, skeletons, neighbourhoods = zip(*(place.split("\t") for place in places), strict=True)
        self.flags = np.array(list(map(int, flags)))[place_of]
        self.keyings = {}
        for by, keys in (("neighbourhood", neighbourhoods), ("skeleton", skeletons)):
            ids, names = _number(keys)
            self.keyings[by] = ids[place_of], names
        on_page, inverse, copies = np.unique(
            self.text_of * len(pages) + self.page_of, return_inverse=True, return_counts=True
        )
        self.copies = copies[inverse]  # Of the node's text on its own page.
        self.spread = np.bincount(on_page // len(pages))[self.text_of]  # Pages that have the node's text.

    def neighbourhood(self, node: int) -> str:
        ids, names = self.keyings["neighbourhood"]
        return names[ids[node]]

    def columns(self, least: int, deepest: int, familiar: Collection[str] | None) -> list[Column]:
        """Columns on `least` pages or more, among the first `deepest` nodes of their key.

        Text that never changes counts only after a label, in the title, or if `familiar` has it (or is None).
        """
        texts, text_of, flags = self.distinct_texts, self.text_of, self.flags
        stems, labels = _number([_stem(text) if len(text) <= MAX_LABEL_LENGTH else "" for text in texts])
        stems = stems[text_of]
        colon = np.array([label[-1:] == ":" for label in labels])[stems]
        leads = np.array([label[:1] not in "([" for label in labels])[stems]
        leads[self.starts[1:] - 1] = leads[self.starts[:-1]] = False
        steady = self.spread >= min(least, 2)
        firm = leads & steady & (colon | (flags & outline.HEADER_CELL > 0))
        firm[:-1] |= (leads & steady)[:-1] & np.array([":" in gap for gap in self.gaps[1:]], bool)
        firmness = _shifted(
            np.where(firm, 1.0, np.where(flags & (outline.LINK | outline.CHROME), 0.3, 0.8) * leads)
        )
        free = ~(colon & steady)
        free[self.starts[:-1]] &= np.array([bool(page.texts[0]) for page in self.pages])

        wanted = (self.spread < max(2, 0.9 * len(self.pages))) | (firmness == 1) | (familiar is None)
        title = self.pages[0].texts[0]
        known = np.fromiter(map((familiar or ()).__contains__, texts), bool)[text_of]
        wanted |= known | _shifted(known) | (firmness > 0.5) & (flags != _shifted(flags))
        wanted |= np.array([len(text) > 2 and text in title for text in texts])[text_of]

        found: dict[bytes, Column] = {}
        after_label = free & _shifted(leads & (steady | colon))
        for key, nth, nodes, repeats in self._groups(_shifted(stems), after_label, wanted, least, deepest):
            strength = float(firmness[nodes[0]])
            if strength > 0.5 or not nth:
                column = Column(
                    Locator("label", labels[key], nth),
                    nodes.tolist(),
                    repeats,
                    self.texts[nodes[0] - 1],
                    strength,
                )
                found[nodes.tobytes()] = column
        ids, names = _number(["", *(_prefix(text) if ":" in text else "" for text in texts)])
        ids = ids[1:][text_of]
        for key, nth, nodes, repeats in self._groups(ids, ids > 0, ids > 0, least, deepest):
            found[nodes.tobytes()] = Column(Locator("prefix", names[key], nth), nodes.tolist(), repeats)
        for by, (ids, names) in self.keyings.items():
            for key, nth, nodes, repeats in self._groups(ids, free & (firmness < 1), wanted, least, deepest):
                locator = Locator(by, names[key], nth)
                column = found.setdefault(nodes.tobytes(), Column(locator, nodes.tolist(), repeats))
                if (
                    column.locator.by == "label" and repeats == 1
                ):  # A place of its own beats a chance neighbour.
                    column.locator, column.repeats = locator, 1
        return list(found.values())

    def _groups(
        self, ids: np.ndarray, allowed: np.ndarray, wanted: np.ndarray, least: int, deepest: int
    ) -> Iterator[tuple[int, int, np.ndarray, float]]:
        """Nodes that share a key, and their rank among that key's nodes on their page."""
        order = np.argsort(ids, kind="stable")
        run = ids[order] * len(self.pages) + self.page_of[order]
        starts = np.flatnonzero(np.diff(run, prepend=-1))
        sizes = np.diff(starts, append=len(run))
        nth = np.arange(len(run)) - np.repeat(starts, sizes)
        # Records of a list alternate with other places. Neighbours at one place may just be different fields.
        apart = np.diff(order, prepend=-2) != 1
        apart[starts] = True
        stretches = np.add.reduceat(apart, starts, dtype=np.int64)
        recurrence = np.repeat(stretches * (sizes / stretches) ** 0.4, sizes)
        keep = allowed[order] & (nth < deepest)
        nodes, keys, repeats = order[keep], (ids[order] * deepest + nth)[keep], recurrence[keep]
        if not len(nodes):
            return
        order = np.argsort(keys, kind="stable")
        nodes, keys = nodes[order], keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        sizes = np.diff(starts, append=len(keys))
        repeats = np.add.reduceat(repeats[order], starts) / sizes
        good = (sizes >= least) & (2 * np.add.reduceat(wanted[nodes], starts, dtype=np.int64) >= sizes)
        picked = (array[good].tolist() for array in (keys[starts], starts, sizes, repeats))
        for key, start, size, repeat in zip(*picked, strict=True):
            yield key // deepest, key % deepest, nodes[start : start + size], repeat


def line_from(texts: Sequence[str], gaps: Sequence[str], node: int, join: int) -> str:
    """A node's text with `join` following nodes, or with the rest of its line for -1. It stops at a label."""
    parts = [texts[node]]
    for following in range(node + 1, min(len(texts), node + 1 + (join if join >= 0 else 50))):
        gap = gaps[following]
        if (gap == NEW_LINE and join < 0) or is_label(texts[following]):
            break
        parts += (" " if gap == NEW_LINE else gap, texts[following])
    return "".join(parts)


def is_label(text: str) -> bool:
    return text.endswith(_LABEL_ENDS) and len(text) <= MAX_LABEL_LENGTH


def _shifted(array: np.ndarray) -> np.ndarray:
    """For each node, the entry of the node before."""
    return np.concatenate([array[-1:], array[:-1]])


def _stem(label: str) -> str:
    """One key for "Author:", "Authors :" and "Author(s):"."""
    if label.endswith(_LABEL_ENDS):
        return label.rstrip(": ：").removesuffix("(s)").removesuffix("s") + ":"
    return label.removesuffix("(s)").removesuffix("s")


def _prefix(text: str) -> str:
    label, _, rest = text.partition(":")
    return label + ":" if rest and 1 < len(label) <= MAX_LABEL_LENGTH and not rest.startswith("//") else ""


def _label_nodes(texts: Sequence[str], stem: str) -> Iterator[int]:
    word = stem.removesuffix(":")
    return (node for node, text in enumerate(texts) if word in text and _stem(text) == stem)


def _indexes(items: list[int], item: int, most: int) -> list[int]:
    found: list[int] = []
    for _ in range(min(most, items.count(item))):
        found.append(items.index(item, found[-1] + 1 if found else 0))
    return found


def _number(items: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """A number for each item, and the distinct items that the numbers stand for."""
    distinct = list(dict.fromkeys(items))
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(numbers.__getitem__, items), np.int64, len(items)), distinct
