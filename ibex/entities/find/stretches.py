"""The stretches of a page that are parsed, and the identifiers in their text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from ibex.entities.find.in_text import in_text
from ibex.entities.find.lines import BREAK, MARK, Lines
from ibex.entities.find.outline import Outline
from ibex.entities.find.sighting import Sighting
from ibex.entities.find.spans import Span, merged
from ibex.ids import IdType

# How many tags before and after an identifier are parsed, to see it whole or to see its name too.
_WHOLE, _WITH_NAME, _WITH_PERSON = (4, 4), (60, 20), (32, 8)
_FIRST_ROW = re.compile(rb".*?</t[hd]>.*?(?:</tr>|(?=<tr))", re.IGNORECASE | re.DOTALL)
_LONGEST_HEAD = 3000


def _reach(kind: IdType) -> tuple[int, int]:
    return _WITH_PERSON if kind.thing == "person" else _WITH_NAME


class Stretches:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._spans: list[Span] = []
        self._texts: list[tuple[int, IdType]] = []
        self._tags: dict[int, list[Sighting]] = defaultdict(list)

    def add_text(self, kind: IdType, start: int, end: int, needs_name: bool) -> None:
        self._spans.append(self._outline.widen(start, end, *(_reach(kind) if needs_name else _WHOLE)))
        self._texts.append((start, kind))

    def add_tag(self, sighting: Sighting) -> None:
        """Ask for the place in the text of a sighting in a tag."""
        if sighting.position not in self._tags:
            self._spans.append(
                self._outline.widen(sighting.position, sighting.position, *_reach(sighting.kind))
            )
        self._tags[sighting.position].append(sighting)

    def read(self) -> list[Sighting]:
        """Place the sightings in tags, and return those in text."""
        found: list[Sighting] = []
        self._texts.sort(key=lambda text: text[0])
        texts, tags, source = [start for start, _ in self._texts], sorted(self._tags), self._outline.source
        for start, end in merged(self._spans):
            marked = tags[bisect_left(tags, start) : bisect_right(tags, end)]
            names = {
                source[source.rfind(b"<", 0, at) + 1 : at].lower().decode(errors="replace") for at in marked
            }
            lines = Lines(b"".join([self._table_head(start), *self._with_marks(start, end, marked)]), names)
            if not len(lines):
                continue
            for offset, mark in lines.marks:
                for sighting in self._tags.get(int(mark[:20]) if mark.isdecimal() else -1, ()):
                    sighting.lines, sighting.start = lines, offset + lines.text.startswith(BREAK, offset)
            here = self._texts[bisect_left(texts, start) : bisect_right(texts, end)]
            for kind in dict.fromkeys(kind for _, kind in here):
                found += in_text(kind, lines, start)
        return found

    def _with_marks(self, start: int, end: int, tags: list[int]) -> Iterator[bytes]:
        for position in tags:
            yield self._outline.markup(start, position)
            yield f" {MARK}={position} ".encode()
            start = position
        yield self._outline.markup(start, end)

    def _table_head(self, start: int) -> bytes:
        """The top of the table that a stretch starts in, so that its cells keep their column headers."""
        table = self._outline.table_at(start)
        if table is None:
            return b""
        top = table[0]
        row = _FIRST_ROW.match(self._outline.source, top, min(start, top + _LONGEST_HEAD))
        if row:
            return self._outline.markup(top, row.end()) + b"<tr><td>"
        return self._outline.markup(top, start) if start - top < _LONGEST_HEAD else b""
