"""Align text nodes across the pages of a template. A column is the same field on each page."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ibex.attributes.templates.locators import MAX_LABEL_LENGTH, Locator, label_key, prefix_key
from ibex.attributes.templates.nodes import CHROME, H1, HEADER_CELL, LINK, PageNodes

# How firm a label is that has no colon and is no header cell.
_LINK_LABEL, _DISTANT_LABEL, _PLAIN_LABEL = 0.3, 0.5, 0.8
OFTEN = 3  # A key that a page repeats more than this belongs to a list.


@dataclass
class Column:
    locator: Locator
    nodes: list[int]  # Numbered through all pages of the grid; at most one a page.
    repeats: float  # About how many times a page has this key.
    unevenness: float  # How much that differs between pages, from 0 to 1. Reviews differ; fields do not.
    label: str = ""
    firmness: float = 0.0  # 1 for a label that is set out as one; less for text that merely comes before.


class Grid:
    """The nodes of a few pages, end to end, as arrays."""

    def __init__(self, pages: Sequence[PageNodes]) -> None:
        self.pages = pages
        sizes = [len(page.texts) for page in pages]
        self.starts = np.cumsum([0, *sizes])
        self.page_of = np.repeat(np.arange(len(pages)), sizes)
        self.texts = list(chain.from_iterable(page.texts for page in pages))
        self.gaps = list(chain.from_iterable(page.gaps for page in pages))
        self._text_of, self._distinct = _number(self.texts)
        place_ids, places = _number(list(chain.from_iterable(page.places for page in pages)))
        offsets = np.cumsum([0, *(len(page.places) for page in pages)])
        local = np.fromiter(chain.from_iterable(page.place_of for page in pages), np.int64, len(self.texts))
        place_of = place_ids[local + offsets[self.page_of]]
        flags, skeletons, neighbourhoods = zip(*(place.split("\t") for place in places), strict=True)
        self.flags = np.array(list(map(int, flags)))[place_of]
        self._keyings = {}
        for by, keys in (("neighbourhood", neighbourhoods), ("skeleton", skeletons)):
            ids, names = _number(keys)
            self._keyings[by] = ids[place_of], names
        on_page, inverse, copies = np.unique(
            self._text_of * len(pages) + self.page_of, return_inverse=True, return_counts=True
        )
        self.copies = copies[inverse]  # Of the node's text on its own page.
        self.spread = np.bincount(on_page // len(pages))[self._text_of]  # Pages that have the node's text.

    def neighbourhood(self, node: int) -> str:
        ids, names = self._keyings["neighbourhood"]
        return names[ids[node]]

    def columns(self, least: int, deepest: int, familiar: Collection[str] | None) -> list[Column]:
        """Columns on `least` pages or more, among the first `deepest` nodes of their key.

        Text that never changes counts only after a label, in the title, or if `familiar` has it (or is None).
        """
        ids, keys = _number(
            [label_key(text) if len(text) <= MAX_LABEL_LENGTH else "" for text in self._distinct]
        )
        ids = ids[self._text_of]
        colon = np.array([key[-1:] == ":" for key in keys])[ids]
        steady = self.spread >= min(len(self.pages), 2)
        # A bracket describes what stands before it, and an email address is no caption.
        leads = np.array([key[:1] not in "([" and "@" not in key for key in keys])[ids] & (steady | colon)
        firmness = self._firmness(leads, colon, steady)
        free = ~(colon & steady)
        free[self.starts[:-1]] &= np.array([bool(page.texts[0]) for page in self.pages])
        wanted = np.ones_like(free) if familiar is None else self._wanted(firmness, familiar)

        found: dict[tuple[int, ...], Column] = {}
        for column in self._groups(
            "label", _shifted(ids), keys, free & (firmness > 0), wanted, least, deepest
        ):
            column.label, column.firmness = self.texts[column.nodes[0] - 1], float(firmness[column.nodes[0]])
            if column.firmness > _LINK_LABEL or not column.locator.nth:
                found[tuple(column.nodes)] = column
        ids, keys = _number(
            ["", *(prefix_key(text) if ":" in text or "：" in text else "" for text in self._distinct)]
        )
        ids = ids[1:][self._text_of]
        captioned = (ids > 0) & (self.flags & H1 == 0)  # A headline's colon starts a subtitle.
        for column in self._groups("prefix", ids, keys, captioned, captioned, least, deepest):
            found[tuple(column.nodes)] = column
        for by, (ids, keys) in self._keyings.items():
            often = np.inf if familiar is None or by != "skeleton" else OFTEN
            for column in self._groups(by, ids, keys, free & (firmness < 1), wanted, least, deepest, often):
                same = found.setdefault(tuple(column.nodes), column)
                # A path that occurs once on a page is more reliable than the text before, or a rank.
                if column.repeats == 1 and (same.locator.by == "label" or same.repeats > 1):
                    same.locator, same.repeats, same.unevenness = column.locator, 1, 0
        return list(found.values())

    def _firmness(self, leads: np.ndarray, colon: np.ndarray, steady: np.ndarray) -> np.ndarray:
        """For each node, how surely the node before is its label."""
        set_out = colon | (self.flags & HEADER_CELL > 0)
        set_out[:-1] |= np.array([":" in gap for gap in self.gaps[1:]], bool)
        ids, neighbourhoods = self._keyings["neighbourhood"]
        named = [name for key in neighbourhoods for name in key.split(" ")[:2]]
        around = _number(named)[0].reshape(-1, 2)[ids]
        related = np.append((around[:-1, :, None] == around[1:, None, :]).any(axis=(1, 2)), False)
        loose = np.where(related, _PLAIN_LABEL, _DISTANT_LABEL)
        loose[self.flags & (LINK | CHROME) > 0] = _LINK_LABEL
        firmness = np.where(set_out & steady, 1.0, loose) * leads
        firmness[self.starts[1:] - 1] = firmness[self.starts[:-1]] = 0
        return _shifted(firmness)

    def _wanted(self, firmness: np.ndarray, familiar: Collection[str]) -> np.ndarray:
        title = self.pages[0].texts[0]
        known = np.fromiter(map(familiar.__contains__, self._distinct), bool)[self._text_of]
        in_title = np.array([text in title and len(text) > 2 for text in self._distinct])[self._text_of]
        labelled = (firmness == 1) | (firmness > _LINK_LABEL) & (self.flags != _shifted(self.flags))
        return (self.spread < max(2, 0.9 * len(self.pages))) | labelled | known | _shifted(known) | in_title

    def _groups(
        self,
        by: str,
        ids: np.ndarray,
        keys: Sequence[str],
        allowed: np.ndarray,
        wanted: np.ndarray,
        least: int,
        deepest: int,
        most_repeats: float = np.inf,
    ) -> Iterator[Column]:
        """Nodes that share a key, and their rank among that key's nodes on their page."""
        order = np.argsort(ids, kind="stable")
        starts, sizes = _runs(ids[order] * len(self.pages) + self.page_of[order])
        nth = np.arange(len(order)) - np.repeat(starts, sizes)
        # Records of a list alternate with other places. Neighbours at one place may just be different fields.
        apart = _shifted(order) != order - 1
        apart[starts] = True
        stretches = np.add.reduceat(apart, starts, dtype=np.int64)
        recurrence = np.repeat(stretches * (sizes / stretches) ** 0.4, sizes)
        keep = np.flatnonzero(allowed[order] & (nth < deepest))
        if not len(keep):
            return
        slots = (ids[order] * deepest + nth)[keep]
        keep = keep[np.argsort(slots, kind="stable")]
        nodes, slots, stretches = order[keep], np.sort(slots), np.repeat(stretches, sizes)[keep]
        starts, sizes = _runs(slots)
        usual, most = (
            np.add.reduceat(recurrence[keep], starts) / sizes,
            np.maximum.reduceat(recurrence[keep], starts),
        )
        unevenness = 1 - np.minimum.reduceat(stretches, starts) * sizes / np.add.reduceat(stretches, starts)
        good = (sizes >= least) & (2 * np.add.reduceat(wanted[nodes], starts, dtype=np.int64) >= sizes)
        recurrence = (usual + most) / 2
        good &= recurrence <= most_repeats
        picked = (array[good].tolist() for array in (slots[starts], starts, sizes, recurrence, unevenness))
        listed = nodes.tolist()
        for slot, start, size, repeats, uneven in zip(*picked, strict=True):
            yield Column(
                Locator(by, keys[slot // deepest], slot % deepest),
                listed[start : start + size],
                repeats,
                uneven,
            )


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The start and the length of each run of equal numbers."""
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    return edges[:-1], edges[1:] - edges[:-1]


def _shifted(array: np.ndarray) -> np.ndarray:
    """For each node, the entry of the node before."""
    return np.concatenate([array[-1:], array[:-1]])


def _number(items: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """A number for each item, and the distinct items that the numbers stand for."""
    distinct = list(dict.fromkeys(items))
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(numbers.__getitem__, items), np.int64, len(items)), distinct
