"""From lines to paragraphs. A PDF marks none, so they are told by spacing, indents and short lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import mean

from ibex.web.pdf.lines import LIST_MARKER, PROSE_LENGTH, Line

_HEADING_SIZE = 1.12  # Times the size of the body.
_WIDEST_LEADING = 2.5  # Double spacing. Distances are in type sizes.
_CLOSE_LEADING = 1.5
_INDENT = 0.45
_MARKER_INDENT = 1.05  # Numbers may be aligned at their right.
_LONG_WORD = 8
_OPEN_STACKS = 12
_LINES_OF_A_HEADING = 7
_SENTENCE_END = re.compile(r"""[.!?。][)\]"”’]*$""")
_RUNS_ON = re.compile(r"(?:\w[-–/,_]|\b(?:and|of|or)|&)$")
_FIELD = re.compile(r"[^\W\d][\w ./#()-]{1,28}[:：](?!//)")
_ENDS_IN_A_DOI = re.compile(r"\b10\.(?:\d{4,5}/\S*)?$")
_REST_OF_A_DOI = re.compile(r"\S*\d|[a-z]\S*$")
_IDENTIFIER_START = re.compile(r"(?i)doi\b|https?://|10\.\d{4,5}/|PM(?:C?ID)\b")


@dataclass(eq=False)
class Paragraph:
    lines: list[Line]
    page: int
    is_large: bool  # In type that is larger than the body's.
    is_hanging: bool = False  # It stands in a list whose entries have their later lines indented.
    is_tail: bool = False  # It is such later lines, and nothing else.
    is_in_marked_list: bool = False  # Entries with numbers or bullets stand right by it.
    fills_last_line: bool = False

    @property
    def first(self) -> Line:
        return self.lines[0]

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])

    @property
    def middle(self) -> float:
        return (self.first.baseline + self.lines[-1].baseline) / 2

    @property
    def is_open(self) -> bool:
        """Whether it may go on in the next column."""
        return self.fills_last_line and len(self.lines[-1].text) >= PROSE_LENGTH

    def goes_on_in(self, following: "Paragraph") -> bool:
        text, line = following.first.text, following.first
        if _has_marker(line) and not _RUNS_ON.search(self.lines[-1].text):
            return False
        if following.is_tail:
            return self.is_hanging or _has_marker(self.first) or len(self.lines) == 1
        if _IDENTIFIER_START.match(text):
            return True
        if _ENDS_IN_A_DOI.search(self.lines[-1].text):
            return _REST_OF_A_DOI.match(text) is not None
        if _has_marker(self.first) and following.is_in_marked_list:
            return True
        if _SENTENCE_END.search(self.lines[-1].text):
            return False
        return text[0].islower() or (len(self.lines) > 1 and not following.is_hanging and following.is_prose)

    @property
    def is_prose(self) -> bool:
        return len(self.lines) > 1 and len(self.first.text) >= PROSE_LENGTH and not self.first.is_bold


def paragraphs_of(lines: list[Line], page: int, body_size: float) -> list[Paragraph]:
    """Of one page, in the order in which they are drawn."""
    paragraphs: list[Paragraph] = []
    for stack in _stacks(lines):
        margin = _right_margin(stack)
        is_large = stack[0].size >= _HEADING_SIZE * body_size
        for group in _parted_at_gaps(stack, is_large):
            paragraphs += _parted_by_shape(group, margin, page, is_large)
    order = {line: number for number, line in enumerate(lines)}
    return sorted(paragraphs, key=lambda paragraph: order[paragraph.first])


def _stacks(lines: list[Line]) -> list[list[Line]]:
    """Runs of lines in one size, each right below the last."""
    stacks: list[list[Line]] = []
    for line in lines:
        above = (stack for stack in stacks[: -_OPEN_STACKS - 1 : -1] if _overlap(stack[-1], line))
        stack = next(above, None)
        if stack and _is_next(stack[-1], line):
            stack.append(line)
        else:
            stacks.append([line])
    return stacks


def _overlap(above: Line, line: Line) -> bool:
    return line.angle == above.angle and line.left < above.right and above.left < line.right + 3 * line.size


def _is_next(above: Line, line: Line) -> bool:
    if not (line.has_size_of(above) and 0.5 < _leading(above, line) < _WIDEST_LEADING):
        return False
    if line.is_cell and min(len(line.text), len(above.text)) < PROSE_LENGTH:
        return False
    return not above.is_cell or abs(line.left - above.left) < 3 * line.size or _is_centred(above, line)


def _leading(above: Line, line: Line) -> float:
    return (line.baseline - above.baseline) / line.size


def _is_centred(above: Line, line: Line) -> bool:
    shift = line.left - above.left
    return abs(shift) > _INDENT * line.size and abs(shift + line.right - above.right) < _INDENT * line.size


def _right_margin(stack: list[Line]) -> float:
    """A few lines may stick out, as one with a long address does."""
    return sorted(line.right for line in stack)[-1 - len(stack) // 8]


def _parted_at_gaps(stack: list[Line], is_large: bool) -> Iterator[list[Line]]:
    leadings = [_leading(above, line) for above, line in pairwise(stack)]
    usual = sorted(leadings)[len(leadings) // 5] if leadings else 0
    # A few lines show no usual spacing, unless a sentence or a long title runs through them.
    is_title = is_large and len(stack[0].text) >= PROSE_LENGTH and all(line.is_bold for line in stack)
    if len(stack) < 4 and not (is_title or any(line.text[0].islower() for line in stack[1:])):
        usual = min(usual, _CLOSE_LEADING)
    start = 0
    for at, leading in enumerate(leadings, 1):
        if leading > usual + 0.25:
            yield stack[start:at]
            start = at
    yield stack[start:]


def _parted_by_shape(lines: list[Line], margin: float, page: int, is_large: bool) -> Iterator[Paragraph]:
    is_heading = is_large and len(lines) <= _LINES_OF_A_HEADING
    edge = min(line.left for line in lines)
    indented = [
        line.left > edge + (_MARKER_INDENT if _has_marker(line) else _INDENT) * line.size for line in lines
    ]
    is_hanging = not is_heading and _hangs(lines, indented, margin)
    starts = [0]
    for at, (above, line) in enumerate(pairwise(lines), 1):
        if is_heading or (_is_centred(above, line) and not is_hanging):
            is_new = line.is_bold != above.is_bold and not line.text[0].islower()
            is_new = is_new or _ends_short(above, line, margin, edge) or _are_fields(above, line)
        elif is_hanging and (indented[at] or any(indented[at - 1 : at + 2])):
            is_new = not indented[at]
        elif indented[at] and not indented[at - 1] and not line.text[0].islower():
            is_new = True
        else:
            is_new = _starts_anew(above, line, margin, lines[starts[-1]])
        if is_new:
            starts.append(at)
    is_marked = any(_has_marker(lines[start]) for start in starts)
    for start, end in pairwise([*starts, len(lines)]):
        fills = lines[end - 1].right > margin - _LONG_WORD * lines[0].size and end == len(lines)
        is_tail = is_hanging and indented[start]
        yield Paragraph(lines[start:end], page, is_large, is_hanging, is_tail, is_marked, fills)


def _hangs(lines: list[Line], indented: list[bool], margin: float) -> bool:
    """Whether paragraphs start at the lines that are not indented, as in a list of references."""
    if not any(indented):
        return False
    signs = [0.5 * _has_marker(lines[0]) + (-1 if lines[0].text[0].islower() else 1.5)] + [
        _has_room(above, line, margin)
        + bool(_SENTENCE_END.search(above.text)) / 2
        + _has_marker(line)
        - line.text[0].islower()
        for above, line in pairwise(lines)
    ]
    inner = mean(sign for sign, is_inner in zip(signs, indented, strict=True) if is_inner)
    return mean(sign for sign, is_inner in zip(signs, indented, strict=True) if not is_inner) > inner


def _ends_short(above: Line, line: Line, margin: float, edge: float) -> bool:
    """The lines of a heading are broken by sense, so only a far shorter one ends it."""
    return above.right - above.left < 0.4 * (margin - edge) and not line.text[0].islower()


def _starts_anew(above: Line, line: Line, margin: float, first: Line) -> bool:
    if _has_marker(line) and (
        _SENTENCE_END.search(above.text) or (_has_marker(first) and not _RUNS_ON.search(above.text))
    ):
        return True
    if (
        _is_address(line)
        and not _is_address(above)
        and (len(above.text) >= PROSE_LENGTH or above is not first)
    ):
        return False  # The end of a reference.
    if _are_fields(above, line):
        return True
    if _RUNS_ON.search(above.text):
        return False
    if _has_room(above, line, margin):
        return True
    if line.text[0].islower():
        return len(above.text) < PROSE_LENGTH and " " not in above.text and not above.is_cell
    return len(above.text) < PROSE_LENGTH or (above.is_bold and above is first and not line.words[0].is_bold)


def _are_fields(above: Line, line: Line) -> bool:
    return bool(_FIELD.match(line.text) and _FIELD.match(above.text))


def _is_address(line: Line) -> bool:
    return _IDENTIFIER_START.match(line.text) is not None or bool(
        line.words[0].link and line.words[-1].link and len(line.text) < 2 * PROSE_LENGTH
    )


def _has_room(above: Line, line: Line, margin: float) -> bool:
    """Whether the line's first word would have fitted on the line above."""
    end = next((at for at, word in enumerate(line.words) if at and word.follows_space), len(line.words))
    return margin - above.right > line.words[end - 1].right - line.left + 1.5 * line.size


def _has_marker(line: Line) -> bool:
    return LIST_MARKER.fullmatch(line.text.partition(" ")[0]) is not None and " " in line.text
