"""Identifiers in visible text."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from ibex.entities.find.lines import BREAK, SEAM, Lines
from ibex.entities.find.rough_text import with_plain_digits
from ibex.entities.find.sighting import Sighting
from ibex.entities.find.tables import column_header, recast_grid
from ibex.ids import IdType

_LABEL_REACH = 160
# What may stand between a label and its value: "-13 (hardback):", a new cell, and earlier values of a list.
_AFTER_LABEL = re.compile(
    rf"[- ]?(?:8|1[0234]|(?<=1)[0234])?(?: ?/ ?1[03])?"
    rf"(?:[^\d:{BREAK}]|(?i:ean|isbn|gtin)[- ]?1[0234]\b){{0,32}}[\W_]*+"
    rf"(?:\d[\d\W_Xx]{{6,}}(?:\([^()]{{1,24}}\)[^\w{BREAK}]*|(?:and|or|und|et|y) )?)*+"
)
_OTHER_NUMBER = re.compile(r"(?i)\b(?:call|tel|telefon|phone|fax|hotline)\b")
_LABEL_FOLLOWS = re.compile(r"\s?\(([^()]{1,16})\)")


def in_text(kind: IdType, lines: Lines, position: int) -> Iterator[Sighting]:
    for canonical, candidate, start, end in _matches(kind, with_plain_digits(lines.text)):
        if kind.stands_alone(candidate) or _is_labelled(kind, lines, start, end):
            yield Sighting(kind, canonical, candidate, "text", True, position, lines=lines, start=start)


def _matches(kind: IdType, text: str) -> list[tuple[str, str, int, int]]:
    """Matches that respect the seams, and then those that only appear when the seams are closed."""
    found = [(canonical, match[0], *match.span()) for canonical, match in kind.find(text)]
    if SEAM not in text:
        return found
    starts = [start for _, _, start, _ in found]
    seams = [match.start() - count for count, match in enumerate(re.finditer(SEAM, text))]
    for canonical, match in kind.find(text.replace(SEAM, "")):
        start, end = (
            offset + bisect_left(seams, offset + step)
            for offset, step in zip(match.span(), (1, 0), strict=True)
        )
        before = bisect_left(starts, end) - 1
        if before < 0 or found[before][3] <= start:
            found.append((canonical, match[0], start, end))
    return found


def _is_labelled(kind: IdType, lines: Lines, start: int, end: int) -> bool:
    if kind.label is None:
        return False
    before = re.sub(r"[ \t\r\n]{2,}", " ", lines.text[max(0, start - 3 * _LABEL_REACH) : start])[
        -_LABEL_REACH:
    ]
    labels = list(kind.label.finditer(before))
    if (
        labels
        and _AFTER_LABEL.fullmatch(before, labels[-1].end())
        and before.count(BREAK, labels[-1].end()) < 4
        and not _OTHER_NUMBER.search(before, labels[-1].end())
    ):
        return True
    if kind.implied and kind.implied.search(before + lines.text[start:end]):
        return True
    recast_grid(lines, lines.number_at(start), kind.label)
    after = _LABEL_FOLLOWS.match(lines.text, end)
    return bool(
        kind.label.search(after[1] if after else "")
        or kind.label.search(column_header(lines, lines.number_at(start)))
    )
