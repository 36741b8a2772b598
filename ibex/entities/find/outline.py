"""A page's landmarks, found without parsing it: what is not markup, and where its titles and tables are."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from stringzilla import count, find

from ibex.entities.find.spans import Span
from ibex.entities.find.tables import HEADER_ROWS
from ibex.web import registrable_domain

SCRIPT, STYLE, COMMENT, MARKUP = 0, 1, 2, 3
Landmarks = dict[str, list[int]]  # Where each match of each pattern ends.
LANDMARKS = {
    "script": r"<script[\s>]",
    "style": r"<style[\s>]",
    # One with no angle bracket in it reads as a tag does, so it needs no region. Pages have hundreds.
    "comment": r"<!--[^<>]*(?:<|[^-<>]-?>)",
    "script_end": r"</script",
    "style_end": r"</style",
    "title": r"<title[\s>]",
    "h1": r"<h1[\s>]",
    "table": r"<table[\s>]",
    "table_end": r"</table",
    "own_address": r"<base\s|rel=[\"']?canonical",
    "meta": (
        r"(?:og:|twitter:|citation_|dc\.|dcterms\.)title|og:site_name|og:type|citation_"
        r"(?:journal|inbook|conference)_title"
    ),
}
_LONGEST_HEAD = 50_000
_ROW = re.compile(rb"<tr", re.IGNORECASE)
_CELL_SO_FAR = re.compile(rb"<t[hd][^<>]*+>(?:\s*+<(?!t[hd])[^<>]*+>){0,8}+[^<]{0,80}+\Z", re.IGNORECASE)
_ABSOLUTE_HREF = re.compile(rb"""<[^<>]{0,2000}?\shref=["']?(https?://[^"'\s<>]+)""", re.IGNORECASE)
_OPENER_LENGTHS = len("<script>"), len("<style>")


def _count_tags(source: bytes, start: int, end: int) -> int:
    return count(source, b"<", start, end) - count(source, b"<!", start, end)


class Outline:
    def __init__(self, source: bytes, landmarks: Landmarks) -> None:
        self.source, self._landmarks = source, landmarks
        openers = dict.fromkeys(landmarks["script"], SCRIPT)
        openers |= dict.fromkeys(landmarks["style"], STYLE) | dict.fromkeys(landmarks["comment"], COMMENT)
        closers = iter(landmarks["script_end"]), iter(landmarks["style_end"])
        starts, regions, closed = [0], [MARKUP], 0
        for end in sorted(openers):
            if end <= closed:
                continue
            region = openers[end]
            if region == COMMENT:
                start = source.rfind(b"<!--", 0, end - 1)
                close = find(source, b"-->", max(closed, start) + 2)
                stop = len(source) if close < 0 else close + 3
            else:
                start, stop = end - _OPENER_LENGTHS[region], len(source)
                for close in closers[region]:
                    if close > end:
                        stop = source.find(b">", close) + 1 or close
                        break
            starts += start if start > closed else closed, stop
            regions += region, MARKUP
            closed = stop
        self._starts, self._regions = [*starts, len(source)], regions

    def marks(self, name: str) -> list[int]:
        """Where each landmark of one kind ends, outside scripts, styles and comments."""
        # Regions of markup take turns with the others.
        return [end for end in self._landmarks[name] if bisect_left(self._starts, end) % 2]

    def region_at(self, position: int) -> tuple[int, int, int]:
        index = bisect_right(self._starts, position, 1, len(self._regions)) - 1
        return self._regions[index], self._starts[index], self._starts[index + 1]

    @cached_property
    def declared_site(self) -> str:
        """By the base or the canonical link. A page from a mirror or a proxy still links to that site."""
        for position in self.marks("own_address")[:2]:
            if address := _ABSOLUTE_HREF.match(self.source, self.source.rfind(b"<", 0, position)):
                return registrable_domain(address[1].decode(errors="replace"))
        return ""

    @cached_property
    def _tables(self) -> tuple[list[int], list[Span | None]]:
        """Each offset where a table starts or ends, and the innermost table from there on."""
        ends = self.marks("table_end")
        edges = sorted(
            [(at - len("<table>"), True) for at in self.marks("table")] + [(at, False) for at in ends]
        )
        opened: list[int] = []
        closed, innermost = {}, []
        for position, opens in edges:
            if opens:
                opened.append(position)
            elif opened:
                closed[opened.pop()] = position
            innermost.append(opened[-1] if opened else None)
        spans = [None if top is None else (top, closed.get(top, len(self.source))) for top in innermost]
        return [0, *(position for position, _ in edges)], [None, *spans]

    def table_at(self, position: int) -> Span | None:
        edges, tables = self._tables
        return tables[bisect_right(edges, position) - 1]

    def end_of_column(self, position: int) -> int:
        """Where the table ends, if the text at a position may be one of its column headers. Otherwise 0."""
        table = self.table_at(position)
        if table is None or position - table[0] > _LONGEST_HEAD:
            return 0
        cell = _CELL_SO_FAR.search(self.source, max(table[0], position - 600), position)
        return table[1] if cell and len(_ROW.findall(self.source, table[0], position)) <= HEADER_ROWS else 0

    def regions(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The kind, start and end of each whole region that a span touches."""
        index = bisect_right(self._starts, start) - 1
        while index < len(self._regions) and self._starts[index] < end:
            yield self._regions[index], self._starts[index], self._starts[index + 1]
            index += 1

    def markup(self, start: int, end: int) -> bytes:
        """A span of the source without its scripts, styles and comments."""
        region, _, last = self.region_at(start)
        if region == MARKUP and end <= last:
            return self.source[start:end]
        return b"".join(
            [
                self.source[max(start, first) : min(end, last)]
                for region, first, last in self.regions(start, end)
                if region == MARKUP
            ]
        )

    def widen(self, start: int, end: int, tags_before: int, tags_after: int) -> tuple[int, int]:
        """Take in about so many more tags on each side. Counting tags suits terse and wordy pages alike."""
        source = self.source
        index = bisect_right(self._starts, start) - 1
        while tags_before > 0 and start > 0:
            while self._starts[index] >= start:
                index -= 1
            step = self._starts[index]
            if self._regions[index] == MARKUP:
                step = max(step, start - 24 * tags_before - 100)
                tags_before -= _count_tags(source, step, start)
            start = step
        index = bisect_right(self._starts, end) - 1
        while tags_after > 0 and end < len(source):
            while self._starts[index + 1] <= end:
                index += 1
            step = self._starts[index + 1]
            if self._regions[index] == MARKUP:
                step = min(step, end + 24 * tags_after + 100)
                tags_after -= _count_tags(source, end, step)
            end = step
        next_tag = source.find(b"<", end)
        return max(0, source.rfind(b"<", 0, start + 1)), len(source) if next_tag < 0 else next_tag
