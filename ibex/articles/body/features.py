"""Evidence about each block: its own text, its neighbours, and the boxes round it."""

from collections.abc import Hashable, Iterable
from itertools import count

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.cues import CUE_NAMES, cues_of
from ibex.articles.body.measures import CAPITAL, COMMA, STOP, Measures, running
from ibex.articles.hints import HINT, HINT_NAMES
from ibex.articles.layout import ITALIC
from ibex.learning.forest import Floats, Ints

_FOREIGN = sum(
    HINT[name] for name in ("comment", "consent", "related", "popup", "invisible", "<footer>", "<aside>")
)
_FOREIGN_WORTH = 0.05
_MAX_CUED = 200
_MAX_CELLS_AT_ONCE = 100_000  # Deep nests of named boxes would take gigabytes.


class Evidence:
    """`table` is [feature, block]. `headline` is the block that shows the page's title, or None."""

    def __init__(self, page: Measures, headline: int | None) -> None:
        self.page, self.headline = page, headline
        self.heading = np.maximum.accumulate(page.place * page.is_heading)
        self.foreign = self._foreign()
        # Unlinked text past the length of a label: what articles have and menus lack. A share of the page's.
        prose = np.maximum(page.size * (1 - page.linked) - 40, 0.01) * np.where(
            self.foreign, _FOREIGN_WORTH, 1
        )
        self.total_prose = prose.sum()
        self.prose = prose / self.total_prose
        self.passed = running(self.prose)
        self.box_prose = page.in_boxes(self.passed)
        looks = _first_alike(zip(page.box_tags, page.box_classes, strict=True))
        # Blocks that look alike, in parents that look alike, mostly share a fate.
        self.style = _first_alike((looks[page.box] * len(looks) + looks[page.groups[0]]).tolist())
        self.style_count = np.bincount(self.style)[self.style]
        self.hints = self._hints()
        columns = [*self._own(), *self._nearby(), *self._enclosing(looks), *self._from_headline()]
        flat = np.concatenate([self.hints, *columns, *self._cues()], axis=None, dtype=np.float32)
        self.table: Floats = flat.reshape(-1, page.count)

    def _foreign(self) -> NDArray[np.bool_]:
        """Blocks in comments, notices and the like, which may hold more prose than a short article does."""
        page, foreign = self.page, np.zeros(self.page.count, bool)
        boxes = (page.box_masks & _FOREIGN).nonzero()[0]
        for first, end in zip(page.box_first[boxes].tolist(), page.box_end[boxes].tolist(), strict=True):
            if not (first <= self.headline < end if self.headline is not None else end - first == page.count):
                foreign[first:end] = True
        return foreign

    def _hints(self) -> Floats:
        """For each hint, the share of the page's prose in the nearest box that has it; -1 with no such box.

        A "sidebar" that holds nearly all of the prose is only a wrapper.
        """
        page = self.page
        table = np.full((len(HINT_NAMES), page.count), -1, np.float32)
        hinted = (page.box_masks * (page.span > 0)).nonzero()[0]
        places, hints = _bits(page.box_masks[hinted], len(HINT_NAMES)).nonzero()
        boxes = hinted[places]
        spans = page.span[boxes]
        offsets = hints * page.count + page.box_first[boxes] - (spans.cumsum() - spans)
        if spans.sum() <= _MAX_CELLS_AT_ONCE:
            # Boxes come outermost first, and `put` writes in order, so the innermost stays.
            cells = offsets.repeat(spans)
            table.put(cells + np.arange(len(cells)), self.box_prose[boxes].repeat(spans))
        else:
            for hint, box in zip(hints.tolist(), boxes.tolist(), strict=True):
                table[hint, page.box_first[box] : page.box_end[box]] = self.box_prose[box]
        np.copyto(table, self.prose, where=_bits(page.inline_masks, len(HINT_NAMES)).T, casting="same_kind")
        return table

    def _cues(self) -> list[NDArray]:
        page = self.page
        cued = ((page.size < _MAX_CUED) & ((page.linked < 0.9) | page.is_heading) & ~self.foreign).nonzero()[
            0
        ]
        masks = np.zeros(page.count, "<u8")
        masks[cued] = list(map(cues_of, map(page.texts.__getitem__, cued.tolist())))
        cues = _bits(masks, len(CUE_NAMES))
        return [cues.T, cues[self.heading].T]

    def _own(self) -> list[NDArray]:
        page = self.page
        original = _first_alike(page.texts)
        return [
            page.size,
            page.linked,
            page.bold,
            page.inline_masks & ITALIC > 0,
            self.prose,
            self.foreign,
            page.kind_counts[CAPITAL : COMMA + 1] / page.size,
            page.last_kind == STOP,
            page.trails_off,
            page.first_kind,
            page.kind,
            np.bincount(original)[original],
            np.frombuffer(bytes(map(bool, page.box_classes)), bool)[page.box],
            page.span[page.box],
            self.style_count,
            np.bincount(self.style, self.prose)[self.style],
            np.bincount(self.style, page.linked)[self.style] / self.style_count,
        ]

    def _nearby(self) -> list[NDArray]:
        page, passed, heading = self.page, self.passed, self.heading
        columns = [passed[:-1], page.place / page.count, np.full(page.count, self.total_prose)]
        for neighbour in (page.place - 1, page.place + 1):
            columns += [values.take(neighbour, mode="clip") for values in (page.size, page.linked, page.kind)]
        for totals, reach in ((passed, 3), (passed, 12), (running(page.linked), 5)):
            columns.append(totals[:-1] - totals.take(page.place - reach, mode="clip"))
            columns.append(totals.take(page.place + (reach + 1), mode="clip") - totals[1:])
        section_size = np.bincount(heading, page.size)[heading]
        section_links = np.bincount(heading, page.size * page.linked)[heading]
        columns += [page.place - heading, page.linked[heading], page.kind[heading]]
        return [*columns, section_size, section_links / section_size]

    def _enclosing(self, looks: Ints) -> list[NDArray]:
        page, groups = self.page, self.page.groups
        size = page.box_size + 1
        linked = page.in_boxes(running(page.size * page.linked)) / size
        # A box earns the prose of its children, and half that of its grandchildren. The richest is the core.
        earned = (
            np.bincount(groups[0], self.prose, len(size)) + np.bincount(groups[1], self.prose, len(size)) / 2
        )
        core = int(earned.argmax())
        twins = np.bincount(looks)[looks]
        of_boxes = np.array(
            [self.box_prose, linked, size / (page.span + 1), page.span, earned / earned[core], twins]
        )
        first, end = page.box_first[core], page.box_end[core]
        levels_below = (page.span[groups] < page.span[core]).sum(axis=0)
        levels_below[:first] = levels_below[end:] = len(groups) + 1
        return [
            of_boxes.take(groups[:3], axis=1),
            self.box_prose[groups[3]],
            page.place - page.box_first[groups[0]],
            page.box_end[groups[0]] - page.place,
            page.place - first,
            page.place - end,
            levels_below,
        ]

    def _from_headline(self) -> list[NDArray]:
        """The distance from it, in blocks and in prose, and the smallest box that holds both."""
        page, headline = self.page, self.headline
        if headline is None:
            return [np.full(page.count, -1e6)] * 4
        ancestors = ((page.box_first <= headline) & (page.box_end > headline)).nonzero()[0]
        shared = np.minimum(
            page.box_first[ancestors].searchsorted(page.place, side="right"),
            (-page.box_end[ancestors]).searchsorted(-page.place),
        )
        return [
            page.place - headline,
            self.passed[:-1] - self.passed[headline],
            self.box_prose[ancestors[shared - 1]],
            len(ancestors) - shared,
        ]


def _first_alike(keys: Iterable[Hashable]) -> Ints:
    """For each key, the place of the first that equals it."""
    places: dict[Hashable, int] = {}
    return np.fromiter(map(places.setdefault, keys, count()), np.intp)


def _bits(masks: NDArray[np.uint64], width: int) -> NDArray[np.bool_]:
    """[mask, bit]"""
    return np.unpackbits(masks.view(np.uint8).reshape(-1, 8), axis=1, count=width, bitorder="little").view(
        bool
    )
