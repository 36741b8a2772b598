"""From words to lines."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from ibex.web.pdf.text_layer import Word

LIST_MARKER = re.compile(r"\[\w{1,12}\+?\]|\(?\d{1,3}[.)]|[•●▪■◦·\uf0a7\uf0b7]")
PROSE_LENGTH = 30  # Characters. A shorter line may be a cell, or a label.
_CELL_GAP = 1.2  # Gaps are measured in type sizes.
_MARKER_GAP = 3.5
_SPACE_GAP = 0.12
_SMALL = 0.85  # Of the size around it.
_WORDS_OF_A_LINE = 30
_ACCENTS = dict(
    zip("´¨ˆ˜ˇ˘˚˙¸˝", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0307\u0327\u030b", strict=True)
)
# An acute accent before "s" or "t" stands for an apostrophe.
_LOOSE_ACCENT = re.compile(rf"(?!´[st]\b)([{''.join(_ACCENTS)}])([A-Za-zı])")


class Line:
    """A wide gap parts a printed line into several: the cells of a row, or the lines of two columns."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.is_cell = False  # Another part of its printed line is in the same size.
        self.text = text_of(words).lstrip()
        self.left, self.right = min(word.left for word in words), max(word.right for word in words)
        self.size = usual_size(words)
        main = [word for word in words if word.size == self.size]
        self.baseline, self.angle = main[0].baseline, main[0].angle
        if len(main) < len(words):
            for word in words:
                word.is_raised = (
                    word.size < _SMALL * self.size and word.baseline < self.baseline - 0.2 * self.size
                )
        self.is_bold = all(word.is_bold for word in main if len(word.text) > 1) and main[0].is_bold

    def has_size_of(self, other: "Line") -> bool:
        """A line in small capitals has two sizes, and either may be the more common."""
        is_near = abs(self.size - other.size) <= 0.06 * self.size
        return is_near or (self.text.isupper() and other.text.isupper() and self._largest == other._largest)

    @property
    def _largest(self) -> float:
        return max(word.size for word in self.words)

    def is_level_with(self, other: "Line") -> bool:
        return self.angle == other.angle and abs(self.baseline - other.baseline) < 0.5 * self.size


def text_of(words: Iterable[Word]) -> str:
    return "".join([" " * word.follows_space + word.text for word in words])


def usual_size(words: Iterable[Word]) -> float:
    sizes: dict[float, int] = defaultdict(int)
    for word in words:
        sizes[word.size] += len(word.text)
    return max(sizes, key=sizes.__getitem__)


def lines_of(words: list[Word]) -> Iterator[Line]:
    for printed in _printed_lines(_with_accents_placed(words)):
        parts = list(map(Line, _parted_at_gaps(printed)))
        for left, right in pairwise(parts):
            if left.has_size_of(right):
                right.is_cell = True
                # Lower than its neighbour, it is the last line of a cell that is centred in its row.
                left.is_cell |= left.baseline < right.baseline + 0.3 * right.size
        yield from parts


def _with_accents_placed(words: list[Word]) -> list[Word]:
    """TeX draws an accent as a character of its own: before its letter, or after the rest of the line."""
    kept: list[Word] = []
    for word in words:
        if word.text in _ACCENTS:
            middle = (word.left + word.right) / 2
            below = (
                each
                for each in reversed(kept[-_WORDS_OF_A_LINE:])
                if each.left < middle < each.right and abs(each.baseline - word.baseline) < 0.6 * each.size
            )
            if base := next(below, None):
                at = int(len(base.text) * (middle - base.left) / (base.right - base.left))
                near = (each for each in (at, at - 1, at + 1) if 0 <= each < len(base.text))
                at = next((each for each in near if len(_accented(base.text[each], word.text)) == 1), at)
                base.text = base.text[:at] + _accented(base.text[at], word.text) + base.text[at + 1 :]
                continue
        elif not word.text.isascii():
            word.text = _LOOSE_ACCENT.sub(lambda loose: _accented(loose[2], loose[1]), word.text)
        if kept and kept[-1].text[-1] in _ACCENTS and word.text[0].isalpha() and word.left < kept[-1].right:
            kept[-1].text, accent = kept[-1].text[:-1], kept[-1].text[-1]
            word.text = _accented(word.text[0], accent) + word.text[1:]
            word.follows_space = not kept[-1].text and kept.pop().follows_space
        kept.append(word)
    return kept


def _accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])


def _printed_lines(words: list[Word]) -> Iterator[list[Word]]:
    start = anchor = 0  # The anchor is the last word that is no subscript or superscript.
    for at, (before, word) in enumerate(pairwise(words), 1):
        base = words[anchor]
        size = max(word.size, base.size)
        is_level = word.angle == base.angle and abs(word.baseline - base.baseline) < 0.7 * size
        # Words of a script that runs leftwards go back too, but only by their own width.
        if not is_level or word.right < before.left - 3 * size:
            yield words[start:at]
            start = anchor = at
            continue
        # Where the type changes, PDFium misses narrow spaces, and puts one before a superscript.
        if (gap := (word.left - before.right) / size) > _SPACE_GAP:
            word.follows_space = True
        elif word.size != before.size and abs(gap) < _SPACE_GAP / 2:
            word.follows_space = False
        if not 0.45 * base.size < word.size < _SMALL * base.size:  # Far smaller, it follows a drop capital.
            anchor = at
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
            if gap <= widest or words[at].text[0] == ":" or words[at - 1].text == ":":
                continue  # Forms set the colons of their fields in a column.
            if not (at <= 3 and not start and gap < _MARKER_GAP and _is_marker(words[:at])):
                yield words[start:at]
                start = at
    yield words[start:]


def _is_marker(words: list[Word]) -> bool:
    return LIST_MARKER.fullmatch("".join(word.text for word in words)) is not None
