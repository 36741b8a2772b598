"""A layout as arrays, with sizes that compare between scripts."""

import struct
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from ibex.articles.layout import Layout
from ibex.learning.forest import Ints
from ibex.web.model import Element

_KINDS = OTHER, WIDE, CAPITAL, DIGIT, STOP, COMMA, ELLIPSIS = range(7)
_PUNCTUATION = {STOP: ".!?。！？।॥؟۔։።។။．", COMMA: ",;，、；،؛", ELLIPSIS: "…→"}
_LEVELS = 4
_TAG_KINDS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 4, "h6": 4, "p": 5, "li": 6, "dd": 6, "dt": 6}
_TAG_KINDS |= {"td": 7, "th": 7, "pre": 8, "blockquote": 8}
CELL = _TAG_KINDS["td"]
TAG_KINDS = max(_TAG_KINDS.values()) + 1


@cache
def _character_kinds() -> NDArray[np.uint8]:
    kinds = np.zeros(1 << 16, np.uint8)
    by_category = {"Lu": CAPITAL, "Nd": DIGIT}
    kinds[:0x2000] = [by_category.get(unicodedata.category(chr(code)), OTHER) for code in range(0x2000)]
    kinds[0x3040:0xD7B0] = WIDE  # Kana, Han and Hangul.
    kinds[0xFF10:0xFF1A] = DIGIT
    for kind, characters in _PUNCTUATION.items():
        kinds[[ord(character) for character in characters]] = kind
    return kinds


def _array(numbers: Sequence[int]) -> Ints:
    """Twice as fast as `np.array`, which looks at each number's type first."""
    return np.frombuffer(struct.pack(f"{len(numbers)}n", *numbers), np.intp)


def _masks(hints: Sequence[int]) -> NDArray[np.uint64]:
    return np.frombuffer(struct.pack(f"<{len(hints)}Q", *hints), "<u8")


def _start(link: tuple[Element, str]) -> int:
    return link[0].start


def running(values: NDArray) -> NDArray[np.float64]:
    """The sum of the values before each place, and last of them all."""
    totals = np.zeros(len(values) + 1)
    np.add.accumulate(values, out=totals[1:])
    return totals


class Measures:
    """Arrays with one entry a block, unless named `box_` or `span`. The layout has at least one block."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.texts, box, linked, bold, self.inline_hints, firsts, lasts = zip(*layout.blocks, strict=True)
        parents, self.box_tags, self.box_hints, self.box_classes = zip(*layout.boxes, strict=True)
        self.count = len(self.texts)
        self.place = np.arange(self.count)
        self.box, self.box_parent, self._last_parts = _array(box), _array(parents), _array(lasts)
        self._first_parts = _array(firsts)
        self.box_first, self.box_end = self.blocks_of(layout.elements)
        self.box_first[0], self.box_end[0] = 0, self.count
        self.box_masks, self.inline_masks = _masks(self.box_hints), _masks(self.inline_hints)
        self.box_kind = _array(list(map(_TAG_KINDS.get, self.box_tags, repeat(0))))
        self.kind = self.box_kind[self.box]
        self.is_heading = (self.kind > 0) & (self.kind < _TAG_KINDS["p"])
        self.span = self.box_end - self.box_first
        self.groups = self._groups()

        length = np.fromiter(map(len, self.texts), np.intp, self.count)
        codes = np.frombuffer("".join(self.texts).encode("utf-32-le"), np.uint32)
        kinds = _character_kinds().take(codes, mode="clip")
        ends = length.cumsum()
        # Most characters are of no kind, and counting them would be most of the work.
        telling = (kinds != OTHER).nonzero()[0]
        passed = telling.searchsorted(ends)
        passed[1:] -= passed[:-1].copy()
        cells = (self.place * len(_KINDS)).repeat(passed) + kinds[telling]
        self.kind_counts = np.bincount(cells, minlength=self.count * len(_KINDS)).reshape(self.count, -1).T
        self.first_kind, self.last_kind = kinds[ends - length], kinds[ends - 1]
        last_but_one = kinds[ends - 2]
        self.trails_off = (last_but_one == ELLIPSIS) | (self.last_kind == ELLIPSIS)
        self.trails_off |= (last_but_one == STOP) & (kinds.take(ends - 3, mode="clip") == STOP)
        # A Chinese, Japanese or Korean character says about as much as three Latin ones.
        self.size = length + 2.0 * self.kind_counts[WIDE]
        self.size_before = running(self.size)  # One more entry than there are blocks.
        self.box_size = self.in_boxes(self.size_before)
        self.linked, self.bold = np.minimum(_array(linked + bold).reshape(2, -1) / length, 1)

    @cached_property
    def marks(self) -> list[tuple[Element, int, int]]:
        """What may hold a name, a date or a tag: each element with its hints and its first block."""
        marks = self.layout.marks
        blocks = self._last_parts.searchsorted(_array([element.start for element, _ in marks])).tolist()
        return [(*mark, block) for mark, block in zip(marks, blocks, strict=True)]

    def links_in(self, blocks: range) -> list[tuple[Element, str]]:
        """Each with its address."""
        links, lasts = self.layout.links, self._last_parts
        first, end = (
            bisect_right(links, int(lasts[min(block, self.count) - 1]), key=_start) if block > 0 else 0
            for block in (blocks.start, blocks.stop)
        )
        return links[first:end]

    def block_of(self, element: Element) -> int:
        return int(self._last_parts.searchsorted(element.start))

    def blocks_of(self, elements: Sequence[Element]) -> tuple[Ints, Ints]:
        """For each, the first block that it touches, and one past the last."""
        starts, ends = _array([each.start for each in elements]), _array([each.end for each in elements])
        return self._last_parts.searchsorted(starts), self._first_parts.searchsorted(ends)

    def in_boxes(self, running_totals: NDArray[np.float64]) -> NDArray[np.float64]:
        return running_totals[self.box_end] - running_totals[self.box_first]

    def _groups(self) -> Ints:
        """[level, block]: the ever larger boxes round each block, without wrappers that add no block."""
        span = self.span
        outermost = np.where(span[self.box_parent] == span, self.box_parent, np.arange(len(span)))
        for _ in range(len(span).bit_length()):
            outermost = outermost[outermost]
        larger = self.box_parent[outermost]
        groups = [np.where(span[self.box] > 1, self.box, larger[self.box])]
        while len(groups) < _LEVELS:
            groups.append(larger[groups[-1]])
        return np.array(groups)
