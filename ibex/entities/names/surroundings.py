"""The lines, headings, cells and pictures around an identifier."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse, islice, pairwise
from typing import NamedTuple

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.clues import Clue
from ibex.entities.names.lines import LONGEST_LABEL, SHORT_LINE, Lines, LineTraits, label_clue
from ibex.entities.names.passages import BLANK, CUT, HERE, MARKED, STYLES, WHOLE, Offered
from ibex.entities.words import NAME_LABELS, VOLUME_LABELS
from ibex.ids import IdType
from ibex.web import letters
from ibex.web.model import BREAK, Document, Element

_BEFORE, _AFTER = 5, 3  # Lines.
_MOST_BEFORE = 16  # With the minor lines, which do not count.
_REACH = 600  # Characters of one line, on each side.
_CITATION = 50  # A paper's record of so many characters is its citation.
_LONGEST_CITATION = 8000
SHORTEST_PAPER = 15  # Characters of a title.
_FIRST_IDEOGRAPH = "\u2e80"
_LEVELS = 4
_MOST_CELLS = 16
_LARGEST_CARD = 200  # Parts.
_FIELDS_REACH = 3000
_NO_LINE = LineTraits(0, 0, False, False)
_FIELD_LABEL = re.compile(f"{BREAK}([^{BREAK}:：]{{2,24}})(?=[:：{BREAK}])")


class Spot(NamedTuple):
    """The place of one sighting."""

    part: int
    block: int
    has_line: bool  # A picture or an empty tag may stand between two lines. Then `block` is the later.
    starts: list[int]  # Of the elements around it, negated, from the inside out. Mere wrappers are left out.
    ends: list[int]
    record: tuple[int, int]  # The parts of the largest that holds no other identifier of its type.
    others: list[int]  # The parts of all identifiers of its type.
    own: list[int]


class Surroundings(Lines):
    def __init__(self, document: Document, sightings: list[Sighting]) -> None:
        super().__init__(document, sightings)
        self.parts: dict[str, list[int]] = {}  # By type.
        for each in sightings:
            self.parts.setdefault(each.kind.name, []).append(self.part_of(each))
        for parts in self.parts.values():
            parts.sort()

    def spot(self, sighting: Sighting, own: list[int]) -> Spot:
        part, others = self.part_of(sighting), self.parts[sighting.kind.name]
        left, right = bisect_left(others, part) - 1, bisect_right(others, part)
        mine = set(own)
        while left >= 0 and others[left] in mine:
            left -= 1
        while right < len(others) and others[right] in mine:
            right += 1
        low, high = others[left] if left >= 0 else -1, others[right] if right < len(others) else 1 << 60
        starts: list[int] = []
        ends: list[int] = []
        record, element = (part, part), sighting.element
        while element is not None and len(ends) < 12:
            start, end = element.start, element.end
            if not ends or end != ends[-1] or -start != starts[-1]:
                starts.append(-start)
                ends.append(end)
                if start > low and end <= high:
                    record = start, end
            element = element.parent
        block = self.blocks.block_of(part)
        return Spot(part, block, self._has_line(sighting, part, block), starts, ends, record, others, own)

    def _has_line(self, sighting: Sighting, part: int, block: int) -> bool:
        blocks, element = self.blocks, sighting.element
        assert element is not None
        is_empty = element.end == element.start or (
            sighting.node is not None and sighting.node.mem_id != element.node.mem_id
        )
        if not is_empty or blocks.first_part(block) < part <= blocks.ends[block]:
            return True
        box = blocks.box(block)
        return part <= blocks.ends[block] and box is next(each for each in element.lineage() if each.is_box)

    def length(self, first_part: int, end_part: int) -> int:
        return self.blocks.offsets[end_part] - self.blocks.offsets[first_part]

    def place(self, spot: Spot, block: int, part: int, traits: LineTraits = _NO_LINE) -> tuple[int, ...]:
        if part < spot.part:
            rise, low, high = bisect_left(spot.starts, -part), part, spot.part
        else:
            rise, low, high = bisect_right(spot.ends, part), spot.part + 1, part + 1
        size = spot.ends[rise] + spot.starts[rise] if rise < len(spot.ends) else len(self.blocks.parts)
        between = bisect_left(spot.others, high) - bisect_left(spot.others, low)
        between -= bisect_left(spot.own, high) - bisect_left(spot.own, low)
        # From the end of a line that stands before.
        apart = abs(self.length(self.blocks.ends[block] if block < spot.block else part, spot.part))
        return (
            block - spot.block + (not spot.has_line and part >= spot.part),
            rise,
            size,
            between,
            apart,
            *traits,
        )

    def own_line(self, spot: Spot, sighting: Sighting) -> str:
        """The identifier's line, with a mark at its place."""
        blocks = self.blocks
        first = max(blocks.first_part(spot.block), bisect_left(blocks.offsets, sighting.start - _REACH) - 1)
        end = min(blocks.ends[spot.block], bisect_right(blocks.offsets, sighting.start + _REACH))
        text = self.marked(first, end)
        at = max(0, sighting.start - blocks.offsets[first] + spot.part - first + (sighting.where == "text"))
        return (
            without_label(sighting.kind, text[max(0, at - _REACH) : at]) + HERE + text[at : at + _REACH // 2]
        )

    def near_blocks(self, spot: Spot, thing: str) -> dict[int, int]:
        """Other blocks that may hold the name, each with the clues for it."""
        found: dict[int, int] = {}
        for block, clue in self._near_blocks(spot, thing):
            found[block] = found.get(block, 0) | clue
        found.pop(spot.block, None)
        return found

    def _near_blocks(self, spot: Spot, thing: str) -> Iterator[tuple[int, int]]:
        blocks, own = self.blocks, spot.block
        first, last = max(0, own - _BEFORE), min(len(blocks) - 1, own + _AFTER)
        is_cited = self.is_cited(spot, thing)
        if is_cited:
            first = max(own - 2 * _BEFORE, blocks.block_of(spot.record[0]))
            last = min(own + 2 * _AFTER, blocks.block_of(spot.record[1] - 1))
        for block in (*range(own - 1, first - 1, -1), *range(own + 1, last + 1)):
            yield block, Clue.near_line
        if is_cited and self.length(*spot.record) > 3 * _CITATION:
            return
        if thing not in ("paper", "person"):
            earlier = range(own - 1, max(-1, own - _MOST_BEFORE), -1)
            for block in islice(filterfalse(self.is_minor, earlier), _BEFORE + 3 * (len(spot.others) < 6)):
                yield block, Clue.near_line
            if len(spot.others) > len(spot.own) and blocks.block_of(spot.record[0]) >= own - 1:
                # It opens its record, as an attribute of a card does.
                later = range(own + 1, min(own + _MOST_BEFORE, blocks.block_of(spot.record[1] - 1) + 1))
                for block in islice(filterfalse(self.is_minor, later), _BEFORE):
                    yield block, Clue.near_line
        for start in spot.starts[: 2 if is_cited else _LEVELS + 1]:
            yield blocks.block_of(-start), Clue.record_start
        at = bisect_right(self._heading_starts, spot.part)
        for start in self._heading_starts[max(0, at - (1 if is_cited else 2)) : at][::-1]:
            yield blocks.block_of(start), Clue.heading
        if at < len(self._heading_starts) and self._heading_starts[at] < spot.record[1]:
            yield blocks.block_of(self._heading_starts[at]), Clue.heading
        if not is_cited:
            yield from self._cells(own, in_grids=thing not in ("paper", "person"))

    def is_cited(self, spot: Spot, thing: str) -> bool:
        return (
            thing == "paper"
            and len(spot.others) > 6
            and _CITATION < self.length(*spot.record) < _LONGEST_CITATION
        )

    def _cells(self, own: int, in_grids: bool) -> Iterator[tuple[int, int]]:
        blocks, tables = self.blocks, self.document.tables
        if (cell := tables.cell(own, in_grids)) is None:
            return
        for block in blocks.blocks_in(cell.row, _MOST_CELLS):
            other = tables.cell(block) if cell.header else None
            yield block, Clue.same_row | (label_clue(letters(other.header)) if other else 0)

    def card_links(self, spot: Spot) -> tuple[str, list[Element]]:
        """In a listing, a card's picture and title lead to one address, which is that of its thing."""
        first, end = spot.record
        by_address: dict[str, list[Element]] = {}
        if end - first < _LARGEST_CARD:
            for link in self.blocks.links_between(first, end)[:_MOST_CELLS]:
                if link.end <= end:
                    by_address.setdefault(link.get("href"), []).append(link)
        repeated = (each for each in by_address.items() if len(each[1]) > 1 and "/" in each[0])
        return next(repeated, ("", []))

    def labelled_blocks(self, sighting: Sighting) -> Iterator[int]:
        """In a record of labels and values, the field called "Title" may be far from the identifier."""
        blocks = self.blocks
        for label in _FIELD_LABEL.finditer(
            blocks.text, max(0, sighting.start - _FIELDS_REACH), sighting.start
        ):
            key = letters(label[1])
            if key in NAME_LABELS or (key in VOLUME_LABELS and sighting.kind.thing == "book"):
                block = blocks.block_of(blocks.part_at(label.end()))
                has_value = len(blocks.line(block, _FIELDS_REACH)) > len(label[1].strip()) + 2
                yield min(block + (not has_value), len(blocks) - 1)

    def blocks_spelling(self, words: str) -> list[int]:
        """The first blocks anywhere on the page in which two of the first words follow each other."""
        found, some = [], words.lower().split()[:4]
        for pair in pairwise(some):
            if len(pair[0] + pair[1]) > 7 and (at := self._lower_text.find(" ".join(pair))) >= 0:
                found.append(self.blocks.block_of(self.blocks.part_at(at)))
        return found

    def headings_between(self, first: int, last: int) -> int:
        return bisect_right(self._heading_starts, last) - bisect_right(self._heading_starts, first)

    @cached_property
    def _lower_text(self) -> str:
        return self.blocks.text.replace("İ", "i").lower()  # The one letter that would become two.

    @cached_property
    def _heading_starts(self) -> list[int]:
        return [each.start for each in self.blocks.headings if each.end > each.start]

    @cached_property
    def _image_starts(self) -> list[int]:
        return [each.start for each in self.blocks.images]

    def images_within(self, element: Element) -> Iterator[Element]:
        starts = self._image_starts
        first = bisect_left(starts, element.start)
        for image in self.blocks.images[first : min(first + 12, bisect_right(starts, element.end))]:
            if element in image.lineage():
                yield image

    def offer(self, spot: Spot, sighting: Sighting, offered: Offered) -> None:
        thing, label, blocks = sighting.kind.thing, sighting.kind.label, self.blocks
        if spot.has_line:
            line = self.line(spot.block)
            place = 0, 0, 0, 0, 0, *line.traits
            offered.add(self.own_line(spot, sighting), line.clues | Clue.same_line, CUT, place, line.slot)
        else:
            self.offer_block(spot, spot.block, Clue.near_line, thing, offered)
        shortest = SHORTEST_PAPER if thing == "paper" else 2
        for block, clue in self.near_blocks(spot, thing).items():
            text = blocks.texts[block]
            is_long_enough = len(text) >= shortest or clue & Clue.heading or text > _FIRST_IDEOGRAPH
            if is_long_enough and not _is_field(text, label):
                self.offer_block(spot, block, clue, thing, offered)
        if thing in ("book", "product", "thing"):
            at = bisect_right(self._image_starts, spot.part)
            for image in blocks.images[max(0, at - 2) : at + 1]:
                block = blocks.block_of(image.start)
                if abs(block - spot.block) <= 2 * _BEFORE and (
                    text := image.get("alt") or image.get("title")
                ):
                    clues = Clue.near_image | Clue.same_record * (
                        spot.record[0] <= image.start < spot.record[1]
                    )
                    offered.add(text[:SHORT_LINE], clues, CUT, self.place(spot, block, image.start), "img")

    def _holds_another(self, spot: Spot, block: int) -> bool:
        first, end = self.blocks.first_part(block), self.blocks.ends[block]
        count, own = (
            bisect_left(parts, end) - bisect_left(parts, first) for parts in (spot.others, spot.own)
        )
        return count > own and self.length(first, end) > _CITATION

    def offer_block(self, spot: Spot, block: int, clues: int, thing: str, offered: Offered) -> None:
        line, part = self.line(block), self.blocks.first_part(block)
        in_record = spot.record[0] <= part < spot.record[1]
        clues |= line.clues | Clue.same_record * in_record
        is_short, is_beside = len(line.text) < SHORT_LINE, -2 <= block - spot.block <= 1
        if thing == "paper" and not in_record and self._holds_another(spot, block):
            return  # It cites that other paper.
        if thing == "paper" and (in_record or is_beside):
            cut = CUT
        elif is_short:
            is_marked = line.traits.heading_rank or clues & (Clue.name_label | Clue.name_class)
            cut = CUT if is_beside or is_marked or (thing == "book" and not line.traits.is_minor) else WHOLE
        elif thing in ("book", "paper"):
            cut = MARKED
        else:
            return
        place = self.place(spot, block, part, line.traits)
        offered.add(line.text[: 2 * _REACH], clues, cut, place, line.slot)
        box = self.blocks.box(block) if line.traits.heading_rank else None
        if (
            box
            and box.start == part
            and box.end > self.blocks.ends[block] + 2
            and self.length(part, box.end) < _REACH
        ):
            # A heading of several lines.
            offered.add(self.blocks.text_of(box, 8), clues, WHOLE, place, line.slot)


def without_label(kind: IdType, before: str) -> str:
    """The text before an identifier. Its label is no more a name than it is."""
    labels = list(kind.label.finditer(before, max(0, len(before) - LONGEST_LABEL))) if kind.label else []
    if not labels or BLANK in before[(label := labels[-1]).end() :].rstrip(BLANK + STYLES + " "):
        return before
    # A label's pattern may start with the last letter of the word before it.
    return before[: label.start() + (label[0][:1].islower() and label[0][1:2].isupper())] + BLANK


def _is_field(line: str, label: re.Pattern[str] | None) -> bool:
    """Whether a short line starts with the type's label, and so holds no name."""
    return len(line) < 2 * LONGEST_LABEL and label is not None and label.search(line[:10] + " ") is not None
