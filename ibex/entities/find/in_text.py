"""Identifiers in visible text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from operator import itemgetter

from ibex.entities.find.digits import with_plain_digits
from ibex.entities.find.sighting import Sighting
from ibex.ids import IdType
from ibex.web.model import BREAK, SEAM, Blocks, Document
from ibex.web.model.blocks import BOLD

Match = tuple[str, str, int, int]  # Canonical form, spelling, start and end.

_LABEL_REACH = 160
_SEAM_REACH = 120
_LONGEST_LIST = 2000  # Characters. A longer cell lays out the page.
# What may stand between a label and its value: "-13 (hardback):", a new cell, and earlier values of a list.
_AFTER_LABEL = re.compile(
    rf"[- ]?(?:8|1[0234]|(?<=1)[0234])?(?: ?/ ?1[03])?"
    rf"(?:[^\d:{BREAK}]|(?i:ean|isbn|gtin)[- ]?1[0234]\b){{0,32}}[\W_]*+"
    rf"(?:\d[\d\W_Xx]{{6,}}(?:\([^()]{{1,24}}\)[^\w{BREAK}]*|(?:and|or|und|et|y) )?)*+"
)
_OTHER_NUMBER = re.compile(r"(?i)\b(?:call|tel|telefon|phone|fax|hotline)\b")
_ANOTHER_LABEL = re.compile(
    r"(?i)(?:\b(?:no|nr|number|nummer|code|sku|lot|batch|part|item|ref|date|tel|phone|fax)\b|[#:：])\W*$"
)
_LABEL_FOLLOWS = re.compile(r"\s?\(([^()]{1,16})\)")
_WORD = re.compile(r"(?:[A-Z]|(?<=[0-9])[a-z]{2})[a-z]{2,}\W*")
_JOINED_BY_A_MARK = re.compile(rf"[._/@-]{SEAM}[a-z0-9]|\w{SEAM}[._/@-][a-z0-9]")
_SPACES = re.compile(r"[ \t\r\n]{2,}")
# Seams between two parts of what may be one word. It starts at the seam, which is quick to search for.
_SEAM_IN_A_WORD = re.compile(rf"{SEAM}(?:(?<=[\d@_./-].)[\w@./-]|(?<=\w.)[\d@_./a-z-])")
_LABELLING_ATTRIBUTES = ("class", "id", "itemprop", "data-th", "data-label", "data-title", "data-testid")


def in_text(kind: IdType, document: Document) -> Iterator[Sighting]:
    blocks = document.blocks
    # Addresses and DOIs work only as they are spelt, so they are spared the search for other digits.
    text = blocks.text if kind.thing in ("person", "paper") else with_plain_digits(blocks.text)
    is_announced = cache(lambda: kind.has_own_shape and kind.label and kind.label.search(text))
    taken: list[Match] = []
    unlabelled: list[Match] = []
    for match in _matches(kind, text):
        *_, start, end = match
        if end > blocks.offsets[blocks.part_at(start) + 1]:
            match = _without_neighbours(kind, blocks, text, start, end) or match
        _, spelling, start, end = match
        counts = (
            kind.stands_alone(spelling)
            or _is_labelled(kind, document, spelling, start, end)
            or (is_announced() and not _has_another_label(document, start))
        )
        (taken if counts else unlabelled).append(match)
    if len(unlabelled) > 1:
        taken = sorted([*taken, *_in_labelled_lists(kind, text, unlabelled)], key=itemgetter(2))
    for canonical, _, start, end in taken:
        yield Sighting(
            kind, canonical, "text", True, document, blocks.owners[blocks.part_at(start)], start, end
        )


def _in_labelled_lists(kind: IdType, text: str, matches: list[Match]) -> Iterator[Match]:
    """Below a label, each line may name a variant. Other numbers seldom pass a check on line after line."""
    runs = [matches[:1]]
    for earlier, match in pairwise(matches):
        between = text[earlier[3] : match[2]] if match[2] - earlier[3] < _LABEL_REACH else ""
        if between.count(BREAK) != 1:
            runs.append([])
        runs[-1].append(match)
    for run in runs if kind.is_checked and kind.label else ():
        before = text[max(0, run[0][2] - _LABEL_REACH) : run[0][2]]
        is_under_label = (label := _end_of_label(kind, before)) and before.count(BREAK, label) < 3
        if len({each[0] for each in run}) > 1 and is_under_label and not _OTHER_NUMBER.search(before):
            yield from run


def _end_of_label(kind: IdType, text: str) -> int:
    """Of the last in a text, or 0."""
    return max((label.end() for label in kind.label.finditer(text)), default=0) if kind.label else 0


def follows_label(kind: IdType, text: str, spelling: str, start: int) -> bool:
    """Whether the type's label leads up to a match, in running text or from the cell before."""
    before = _SPACES.sub(" ", text[max(0, start - 3 * _LABEL_REACH) : start])[-_LABEL_REACH:]
    if (
        (label := _end_of_label(kind, before))
        and _AFTER_LABEL.fullmatch(before, label)
        and before.count(BREAK, label) < 4
        and not _OTHER_NUMBER.search(before, label)
    ):
        return True
    return kind.is_implied(before + spelling)


def _matches(kind: IdType, text: str) -> list[Match]:
    """Matches that respect the seams, and then those that only appear when the seams are closed."""
    found = [(canonical, match[0], *match.span()) for canonical, match in kind.find(text)]
    starts, joined, done = [start for _, _, start, _ in found], [], 0
    replaced: set[int] = set()
    for seam in _SEAM_IN_A_WORD.finditer(text):
        at = seam.start()
        if at < done:
            continue
        first = max(done, at - _SEAM_REACH, text.rfind(BREAK, max(0, at - _SEAM_REACH), at) + 1)
        window = text[first : at + _SEAM_REACH].partition(BREAK)[0]
        for canonical, match in kind.find(window.replace(SEAM, "")):
            kept = [place for place, character in enumerate(window, first) if character != SEAM]
            start, end = kept[match.start()], kept[match.end() - 1] + 1
            if not start < at < end < at + _SEAM_REACH:
                continue
            last = bisect_left(starts, end)
            overlapped = [number for number in range(max(0, last - 3), last) if found[number][3] > start]
            # A dot or a slash at the seam shows that what was found on one side of it is only a part.
            if not overlapped or (_JOINED_BY_A_MARK.match(text, at - 1) and not match[0][0].isupper()):
                joined.append((canonical, match[0], start, end))
                replaced.update(overlapped)
                done = end
    return [each for number, each in enumerate(found) if number not in replaced] + joined


def _without_neighbours(kind: IdType, blocks: Blocks, text: str, start: int, end: int) -> Match | None:
    """A match without a label, a word or a footnote's number that touches it from an element of its own."""
    first, last = start, end
    for part in range(blocks.part_at(start) + 1, blocks.part_at(end - 1) + 1):
        at = blocks.offsets[part]
        if blocks.owners[part - 1].tag == "sup" and blocks.offsets[part - 1] <= start:
            first = at
        elif text[start:at].replace("-", "").isalpha() and kind.label and kind.label.search(text[start:at]):
            first = at if blocks.owners[part - 1].style & BOLD else first
        elif blocks.owners[part].tag == "sup" or _WORD.fullmatch(text, at, end):
            last = at
            break
    found = kind.find(text[first:last]) if (first, last) != (start, end) else []
    return next(((each, match[0], first + match.start(), first + match.end()) for each, match in found), None)


def _has_another_label(document: Document, start: int) -> bool:
    blocks = document.blocks
    cell = document.tables.cell(blocks.block_of(blocks.part_at(start)))
    before = blocks.text[max(0, start - _LABEL_REACH) : start].rstrip(BREAK + SEAM + " \n\t")[-30:]
    return any(map(_ANOTHER_LABEL.search, (before, cell.header if cell else "")))


def _is_labelled(kind: IdType, document: Document, spelling: str, start: int, end: int) -> bool:
    blocks = document.blocks
    if follows_label(kind, blocks.text, spelling, start):
        return True
    if kind.label is None:
        return False
    if (after := _LABEL_FOLLOWS.match(blocks.text, end)) and kind.label.search(after[1]):
        return True
    part = blocks.part_at(start)
    cell = document.tables.cell(blocks.block_of(part))
    if cell and kind.label.search(cell.headers):
        return True
    # The cell after a label may list many values, each with a remark.
    if cell and cell.element.tag == "td" and cell.element.start > cell.row.start:
        first, last = blocks.offsets[cell.element.start], blocks.offsets[cell.element.end]
        opens_line = not blocks.text[blocks.offsets[blocks.first_part(blocks.block_of(part))] : start].strip()
        if opens_line and last - first < _LONGEST_LIST and follows_label(kind, blocks.text, spelling, first):
            return True
    # As in <span class="ean">, which holds nothing else.
    for element in islice(blocks.owners[part].lineage(), 3):
        if element.end - element.start > 6 or len(blocks.text_of(element)) > end - start:
            return False
        if kind.label.search("".join([f'"{element.get(name)}"' for name in _LABELLING_ATTRIBUTES])):
            return True
    return False
