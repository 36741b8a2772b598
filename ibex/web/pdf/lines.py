"""From words to lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from ibex.web.pdf.text_layer import Word

LIST_MARKER = re.compile(r"\[\w{1,12}\+?\]|\(?\d{1,3}[.)]|[•●▪■◦·\uf0a7\uf0b7]")
PROSE_LENGTH = 30  # Characters. A shorter line may be a cell, or a label.
_CELL_GAP = 1.2  # Gaps are measured in type sizes.
_MARKER_GAP = 3.5


class Line:
    """A wide gap parts a printed line into several: the cells of a row, or the lines of two columns."""

    def __init__(self, words: list[Word], is_cell: bool) -> None:
        self.words, self.is_cell = words, is_cell
        self.text = "".join([" " * word.follows_space + word.text for word in words]).lstrip()
        self.left, self.right = min(word.left for word in words), max(word.right for word in words)
        self.size = usual_size(words)
        main = [word for word in words if word.size == self.size]
        self.baseline, self.angle = main[0].baseline, main[0].angle
        if len(main) < len(words):
            for word in words:
                word.is_raised = (
                    word.size < 0.85 * self.size and word.baseline < self.baseline - 0.2 * self.size
                )
        self.is_bold = all(word.is_bold for word in main if len(word.text) > 1) and main[0].is_bold

    def has_size_of(self, other: "Line") -> bool:
        return abs(self.size - other.size) <= 0.06 * self.size

    def is_level_with(self, other: "Line") -> bool:
        return self.angle == other.angle and abs(self.baseline - other.baseline) < 0.5 * self.size


def usual_size(words: Iterable[Word]) -> float:
    sizes: dict[float, int] = defaultdict(int)
    for word in words:
        sizes[word.size] += len(word.text)
    return max(sizes, key=sizes.__getitem__)


def lines_of(words: list[Word]) -> Iterator[Line]:
    for printed in _printed_lines(words):
        parts = list(_parted_at_gaps(printed))
        for part in parts:
            yield Line(part, is_cell=len(parts) > 1)


def _printed_lines(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    for at, (before, word) in enumerate(pairwise(words), 1):
        size = max(word.size, before.size)
        is_level = word.angle == before.angle and abs(word.baseline - before.baseline) < 0.7 * size
        # Words of a script that runs leftwards go back too, but only by their own width.
        if not is_level or word.right < before.left - 3 * size:
            yield words[start:at]
            start = at
    if words:
        yield words[start:]


def _parted_at_gaps(words: list[Word]) -> Iterator[list[Word]]:
    gaps = [(word.left - before.right) / max(word.size, before.size) for before, word in pairwise(words)]
    start, widest = 0, _CELL_GAP
    if max(gaps, default=0) > widest:
        spaces = [gap for gap, word in zip(gaps, words[1:], strict=True) if word.follows_space]
        if len(spaces) > 2 and max(spaces) - median(spaces) < 0.1 and min(spaces) > 0.8 * max(spaces):
            widest = 3 * _CELL_GAP  # Justification stretches all spaces alike.
        for at, gap in enumerate(gaps, 1):
            if gap > widest and not (at <= 3 and not start and gap < _MARKER_GAP and _is_marker(words[:at])):
                yield words[start:at]
                start = at
    yield words[start:]


def _is_marker(words: list[Word]) -> bool:
    return LIST_MARKER.fullmatch("".join(word.text for word in words)) is not None
