"""A page's blocks as lines that may hold names: their text with marks, and what the page says of each."""

import re
from bisect import bisect_left
from functools import cached_property
from operator import add
from typing import NamedTuple

from ibex.entities.find.sighting import Sighting
from ibex.entities.names.clues import Clue
from ibex.entities.names.passages import BLANK, ID_LINK_STYLES, STYLES
from ibex.entities.words import FILLER, NAME_LABELS, OTHER_LABELS
from ibex.web import host_of, letters
from ibex.web.model import Document
from ibex.web.model.blocks import LINK

SHORT_LINE, LONGEST_LABEL = 200, 30  # Characters.
_NAME_CLASS = re.compile(r"title|name|head|titel|titre|titul|nom")
_OTHER_CLASS = re.compile(r"author|price|brand|date|button|btn|label|journal|source|publisher|categor|meta")
_WORD = re.compile(r"[a-z]{4,}")
_LETTERS = re.compile(r"[^\W\d_]{3}|[\u2e80-\uffff]")
_INDENT = re.compile(r"[ \t\r\n]{2,}")
_STYLE_MARKS = STYLES * 2  # Preformatted text has no mark of its own.


class LineTraits(NamedTuple):
    """The last fields of a `Place`."""

    heading_rank: int
    repeats: int
    is_minor: bool
    after_label: bool


class Line(NamedTuple):
    text: str  # With the marks of passages.
    clues: int
    traits: LineTraits
    slot: str


class Lines:
    def __init__(self, document: Document, sightings: list[Sighting]) -> None:
        self.document, self.blocks = document, document.blocks
        self._printed = sorted({(each.start, each.end) for each in sightings if each.where == "text"})
        self._linked = sorted({self.part_of(each) for each in sightings if each.where == "link"})
        self._lines: dict[int, Line] = {}
        self._labels: dict[int, tuple[str, bool]] = {}
        self._class_clues: dict[str, int] = {}

    def part_of(self, sighting: Sighting) -> int:
        return self.blocks.part_at(sighting.start)

    @cached_property
    def _blanked(self) -> list[str]:
        """The parts, without the identifiers that they print."""
        blocks, parts = self.blocks, self.blocks.parts.copy()
        for start, end in self._printed:
            part = blocks.part_at(start)
            while start < end:
                first, text = start - blocks.offsets[part], parts[part]
                size = min(end - start, len(text) - first)
                parts[part] = text[:first] + BLANK[:size].ljust(size) + text[first + size :]
                start, part = start + size, part + 1
        return parts

    def marked(self, first: int, end: int) -> str:
        styles = [_STYLE_MARKS[owner.style] for owner in self.blocks.owners[first:end]]
        for part in self._linked[bisect_left(self._linked, first) : bisect_left(self._linked, end)]:
            styles[part - first] = ID_LINK_STYLES[ord(styles[part - first]) & 7]
        return "".join(map(add, styles, self._blanked[first:end]))

    def line(self, block: int) -> Line:
        if (line := self._lines.get(block)) is None:
            line = self._lines[block] = self._read_line(block)
        return line

    def _read_line(self, block: int) -> Line:
        blocks = self.blocks
        first, end, box = blocks.first_part(block), blocks.ends[block], blocks.box(block)
        owner = blocks.owners[first]
        text = (
            _STYLE_MARKS[owner.style] + self._blanked[first] if end - first == 1 else self.marked(first, end)
        )
        text = without_indents(text)
        classes = box.get("class") if owner is box else f"{box.get('class')} {owner.get('class')}"
        if (clues := self._class_clues.get(classes)) is None:
            lower = classes.lower()
            clues = Clue.name_class * bool(_NAME_CLASS.search(lower)) | Clue.other_class * bool(
                _OTHER_CLASS.search(lower)
            )
            self._class_clues[classes] = clues
        if blocks.is_menu(box):
            clues |= Clue.in_menu
        label, has_value = self._label(block)
        if has_value:
            clues |= label_clue(label) | Clue.field * (0 < len(label) < 16 and not box.is_heading)
        elif label in FILLER:
            clues |= Clue.filler
        if block and not (before := self._label(block - 1))[1]:
            clues |= label_clue(before[0])
        bare = blocks.texts[block]
        if owner.style & LINK and len(bare) < LONGEST_LABEL:
            link = next((each for each in owner.lineage() if each.tag == "a"), owner)
            clues |= host_clue(bare, link.get("href"))
        after_label = block > 0 and blocks.texts[block - 1].endswith((":", "："))
        rank = int(box.tag[1]) if box.is_heading else 7 if box.tag in ("th", "dt", "caption") else 0
        is_minor = self.is_minor(block) or clues & (Clue.names_its_host | Clue.filler | Clue.other_label) > 0
        traits = LineTraits(rank, blocks.repeats[bare], is_minor, after_label)
        return Line(text, clues, traits, f"{box.tag} {classes}")

    def is_minor(self, block: int) -> bool:
        """A number, a field, or what the page repeats. Many such lines may follow a name."""
        text = self.blocks.texts[block]
        return self.blocks.repeats[text] > 3 or (
            len(text) < 2 * LONGEST_LABEL
            and (":" in text[:12] or text[-1:] == ":" or not _LETTERS.search(text))
        )

    def _label(self, block: int) -> tuple[str, bool]:
        """The letters of a short line or of its start up to a colon, and whether more follows that."""
        if (found := self._labels.get(block)) is None:
            label, _, value = self.blocks.texts[block][:SHORT_LINE].replace("：", ":").partition(":")
            label = label.strip()
            found = self._labels[block] = (
                letters(label) if len(label) < LONGEST_LABEL else "",
                bool(value.strip()),
            )
        return found


def without_indents(text: str) -> str:
    """A template may put hundreds of spaces into a short line."""
    return _INDENT.sub(" ", text) if "  " in text or "\t" in text else text


def host_clue(text: str, address: str) -> int:
    """A link that is called after where it leads, as "Buy at Amazon" is, says nothing of the thing."""
    if len(text) >= 80 or "//" not in address:
        return 0
    site = max(host_of(address).split(".")[-3:-1], key=len, default="")
    return Clue.names_its_host if any(word in site for word in _WORD.findall(text.lower())) else 0


def label_clue(key: str) -> int:
    return Clue.name_label if key in NAME_LABELS else Clue.other_label if key in OTHER_LABELS else 0
