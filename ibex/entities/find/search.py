"""Follows the gate's hits for one type through an HTML page, and asks for as little parsing as it can.

Tags and scripts are read on the bytes. Text is checked on the bytes first. Only the stretches around
identifiers that still need a name are parsed.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from urllib.parse import unquote

from ibex.entities.find.gate import Hits
from ibex.entities.find.in_data import in_data
from ibex.entities.find.in_tags import TAG, in_tag
from ibex.entities.find.outline import MARKUP, SCRIPT, Outline
from ibex.entities.find.owners import Owners
from ibex.entities.find.rough_text import rough_text, stand_apart
from ibex.entities.find.sighting import Sighting, any_firm
from ibex.entities.find.spans import Span, merged
from ibex.entities.find.stretches import Stretches
from ibex.ids import IdType
from ibex.web import Page

_LINKS_READ = 3  # Of one identifier; more seldom show anything new.
_A_LIST = 3  # Links that say the same.
_MARGIN = 300
# However wordy the tags between a label and its value are, there are few of them.
_AFTER_LABEL = re.compile(rb"(?:[^<]{0,300}+<[^<>]*+>){0,10}+[^<]{0,300}")
# A label that ends its div, with no value after it, may head a column of divs.
_HEADS_A_GRID = re.compile(rb"[^<]{0,16}+(?:</\w++>\s*+){0,2}?</div>(?:\s*+<[^<>]*+>){0,8}+\s*+[^\d\s<]")
_NUMBER_CELL = re.compile(rb">\s*+[0-9][0-9X-]{6,16}+\s*+<")
_LONGEST_ROW = 3000
_HAS_PROPERTY = re.compile(rb"rop(?:erty)?=")
_PROPERTY = re.compile(rb"""(?:item[pP]rop|property)=["']?([^"'<>]*)""")
_ANY_IDENTIFIER = re.compile(r"(?i)identifier|sameAs|productID|sku|mpn|value")
_REST_OF_TAG = re.compile(rb'[^"<>]{0,200}+"[^<>]{0,500}+>')
_ENDS_AN_ID = frozenset(b"\"'<>?&# ")


class Search:
    def __init__(self, kind: IdType, outline: Outline, stretches: Stretches, page: Page) -> None:
        self._kind, self._outline, self._source, self._stretches = kind, outline, outline.source, stretches
        self.sightings: list[Sighting] = []
        self.has_properties = False  # Whether microdata or RDFa may hold an identifier.
        self.owners = Owners(kind, outline.source)
        self._own = {identifier for identifier, _ in kind.find(unquote(page.url))}
        self._domain = page.domain
        self._settled: set[str] = set()  # Seen, and needing no more context.
        self._links: dict[str, list[Sighting]] = {}
        self._scripts: dict[Span, list[Span]] = defaultdict(list)
        self._texts: list[Span] = []
        self._grid_end = 0
        self._linked: tuple[bytes, ...] = ()  # The number that a link has just named.
        self._read: list[bytes] = []  # The first and the latest spelling that another link cannot add to.

    def run(self, hits: Hits | None, headline_is_clear: Callable[[], bool]) -> None:
        if hits is None:
            self._look_everywhere()
        else:
            self._follow(hits)
        for (first, last), spans in self._scripts.items():
            self._add(in_data(self._kind, self._source, spans, first, last))
        own = self._own.intersection([each.id for each in self.sightings]) - self._settled
        stated = {each.id for each in self.sightings if each.where == "data" and any_firm(each.stated)}
        if own and headline_is_clear():
            self._settled |= own
        elif len(stated) == 1 and self._texts and self._kind.thing != "person" and not headline_is_clear():
            # Where markup's name stands in the text is what this page can teach the rest of its site.
            self._settled -= stated
        for start, end in merged(self._texts):
            self._check_text(start, end)
        if self._links:
            self._place_links()

    def _follow(self, hits: Hits) -> None:
        source, outline = self._source, self._outline
        read_tags = set()
        region = first = last = 0
        for is_label, positions in enumerate(hits):
            searched, tag = 0, None  # No byte is read twice, however many hits one tag or text holds.
            for position in positions:
                if not first <= position < last:
                    region, first, last = outline.region_at(position)
                if region != MARKUP:
                    if region == SCRIPT and (
                        is_label or not self._was_read(position) or b"ld+json" in source[first : first + 200]
                    ):
                        self._scripts[first, last].append((position, position))
                    continue
                end = position + 1
                if source.endswith(self._linked, 0, end) and _REST_OF_TAG.match(source, end):
                    continue  # The picture, the stars and the price link to it too.
                start = source.rfind(b"<", first if first > searched else searched, end)
                searched = end
                if start >= 0:
                    tag = TAG.match(source, start)
                if tag and position < tag.end():
                    name = tag[1]
                    is_new = is_label or name == b"meta" or not self._was_read(position)
                    if is_new and tag.start() not in read_tags:
                        read_tags.add(tag.start())
                        self._read_tag(tag)
                    if is_label and name != b"meta":
                        self._note_properties(tag[2])
                elif is_label:
                    reach = _AFTER_LABEL.match(source, position).end()  # type: ignore[union-attr]
                    self._texts.append((max(0, position - 48), max(reach, self._end_of_column(position))))
                else:
                    self._texts.append((max(0, position - _MARGIN), position + _MARGIN))

    def _end_of_column(self, position: int) -> int:
        """Of the table or the grid in which the label at a position may be a header. Otherwise 0."""
        if position < self._grid_end or not _HEADS_A_GRID.match(self._source, position):
            return self._outline.end_of_column(position)
        while cell := _NUMBER_CELL.search(self._source, position, position + _LONGEST_ROW):
            position = self._grid_end = cell.end()
        return max(self._grid_end, self._outline.end_of_column(position))

    def _look_everywhere(self) -> None:
        self._texts.append((0, len(self._source)))
        for region, first, last in self._outline.regions(0, len(self._source)):
            if region == SCRIPT:
                self._scripts[first, last].append((first, last))
            elif region == MARKUP:
                for tag in TAG.finditer(self._source, first, last):
                    self._read_tag(tag)

    def _was_read(self, position: int) -> bool:
        """Whether a hit is within a spelling that was read enough. Shops repeat theirs in dozens of links."""
        source = self._source
        for spelling in self._read:
            start = source.find(spelling, position - len(spelling), position + len(spelling))
            if start >= 0:
                end = start + len(spelling)
                if spelling.isdigit() or (
                    end < len(source) and source[end] in _ENDS_AN_ID and source[start - 1] in b"/:=\"'"
                ):
                    return True
        return False

    def _read_tag(self, tag: re.Match[bytes]) -> None:
        sightings = self._add(in_tag(self._kind, tag, self._is_of_site))
        for sighting in sightings:
            identifier, is_enough = sighting.id, True
            if sighting.where == "meta":
                self._own.add(identifier)
            elif identifier not in self._settled:
                if sighting is sightings[0] and not tag[3]:  # A plain link has no properties.
                    self._note_properties(tag[2])
                links: list[Sighting] = []
                if tag[3] or (sighting.where != "data" and tag[1].lower() != b"meta"):
                    (links := self._links.setdefault(identifier, [])).append(sighting)
                is_enough = bool(sighting.link_text) or len(links) >= _LINKS_READ or identifier in self._own
            if is_enough:
                self._read[1:] = [spelling := sighting.spelling.encode("utf-8", "replace")]
                if sighting.link_text and spelling.isdigit():
                    self._linked = (spelling,)

    def _is_of_site(self, address: str) -> bool:
        return self._domain in address or (self._outline.declared_site or self._domain) in address

    def _note_properties(self, markup: bytes) -> None:
        # An address has its owner's name beside it or spells it out, so parsing the whole page adds nothing.
        if not self.has_properties and self._kind.thing != "person" and _HAS_PROPERTY.search(markup):
            names, label = b" ".join(_PROPERTY.findall(markup)).decode(errors="replace"), self._kind.label
            self.has_properties = bool((label and label.search(names)) or _ANY_IDENTIFIER.search(names))

    def _add(self, sightings: list[Sighting]) -> list[Sighting]:
        for each in sightings:
            is_settled = any_firm(each.stated) or not self._kind.has_name(each.id)
            if not is_settled and "@" in each.id:
                each.stated = [*each.stated, *self.owners.of(each.id, each.position)]
                is_settled = any_firm(each.stated)
            if is_settled:
                self._settled.add(each.id)
        self.sightings += sightings
        return sightings

    def _check_text(self, start: int, end: int) -> None:
        kind = self._kind
        start = max(0, start - _MARGIN, self._source.rfind(b"<", max(0, start - _MARGIN), start))
        markup = self._outline.markup(start, end)
        found = [each for each in kind.find(rough_text(markup)) if each[0] not in self._settled]
        if not found:
            return
        named = [each for each in dict(found) if kind.has_name(each)]
        matches = [match for _, match in found]
        if (
            not named
            and all(kind.stands_alone(match[0]) for match in matches)
            and stand_apart(markup, matches)
        ):
            # As info@ in a footer: it needs neither a name nor a label.
            self._add([Sighting(kind, each, match[0], "text", True, start) for each, match in found])
            return
        unnamed = [each for each in named if not any_firm(self.owners.of(each, start))]
        if unnamed:
            self._note_properties(markup)
        self._stretches.add_text(kind, start, end, needs_name=bool(unnamed))

    def _place_links(self) -> None:
        """Parse around the links that do not name their identifier, or that all say the same."""
        named = self._settled | self._own
        uses: dict[str, int] = defaultdict(int)
        texts: dict[str, set[str]] = {}
        for identifier, links in self._links.items():
            said = texts[identifier] = set()
            for each in links:
                # On a book's own page, "Paperback" leads to the same book, unless a whole list says so.
                text = each.link_text or (each.edition if self._own else "")
                if text and text not in said:
                    said.add(text)
                    uses[text] += 1
        telling = {text for text, count in uses.items() if count < _A_LIST}
        for identifier, links in self._links.items():
            if identifier not in named and telling.isdisjoint(texts[identifier]):
                for sighting in links[:_LINKS_READ]:
                    self._stretches.add_tag(sighting)
