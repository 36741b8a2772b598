"""Every sighting of an identifier on a page."""

import html
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import orjson

from ibex.entities.find.documents import text_as_html, xml_as_json
from ibex.entities.find.gate import Gate, Span, merged
from ibex.entities.find.in_data import in_data
from ibex.entities.find.in_tags import TAG, in_tag
from ibex.entities.find.in_text import in_text
from ibex.entities.find.lines import BREAK, MARK, Lines
from ibex.entities.find.outline import MARKUP, SCRIPT, Outline
from ibex.entities.find.sighting import Sighting
from ibex.ids import IdType
from ibex.web import BLOCK_TAGS, Page, microdata, parse_html

# How many tags before and after an identifier are parsed, to see the identifier whole or to see its name too.
_WHOLE, _WITH_NAME = (6, 6), (70, 30)
_LINKS_READ = 3  # Of one identifier; more seldom show anything new.
_TEXT_MARGIN = 300
_BLOCK_TAG = re.compile(rf"</?(?:{'|'.join(sorted(BLOCK_TAGS))})\b[^<>]*+>".encode(), re.IGNORECASE)
_ANY_TAG = re.compile(rb"<[A-Za-z/!][^<>]*+>|\xc2\xad|\xe2\x80\x8b|&shy;|&#8203;")
_TABLE_END = re.compile(rb"</table", re.IGNORECASE)
_FIRST_ROW = re.compile(rb".*?</t[hd]>.*?(?:</tr>|(?=<tr))", re.IGNORECASE | re.DOTALL)
_PROPERTY = re.compile(rb"\s(?:itemprop|property)\s*=", re.IGNORECASE)
_SCOPE = re.compile(rb"\s(?:itemscope|typeof\s*=)", re.IGNORECASE)


class Finder:
    def __init__(self, types: Sequence[IdType]) -> None:
        self._gate = Gate(types)

    def find(self, page: Page) -> tuple[list[Sighting], Outline | None]:
        source = page.source
        spans = self._gate.spans(source)
        if not spans:
            return [], None
        if page.kind == "html":
            search = _Search(source)
        elif page.kind == "text":
            search = _Search(text_as_html(page))
        else:
            return self._in_json(xml_as_json(page) if page.kind == "xml" else source), None
        for kind, its_spans in (spans if page.kind == "html" else self._gate.spans(search.source)).items():
            search.look(kind, its_spans)
        search.read_text()
        if search.has_properties and (scope := _SCOPE.search(source)):
            items = search.outline.markup(max(0, source.rfind(b"<", 0, scope.start())), len(source))
            tree = parse_html(items.decode(errors="replace").encode())
            search.sightings += self._in_json(orjson.dumps(microdata(tree)))
        return search.sightings, search.outline

    def _in_json(self, source: bytes) -> list[Sighting]:
        spans = self._gate.spans(source)
        return [each for kind in spans for each in in_data(kind, source, spans[kind], 0, len(source))]


class _Search:
    """Scripts and tags are read on the bytes. Text is checked on the bytes, and parsed only if it passes."""

    def __init__(self, source: bytes) -> None:
        self.source, self.outline = source, Outline(source)
        self.sightings: list[Sighting] = []
        self.has_properties = False
        self._stretches: list[Span] = []
        self._in_text: list[tuple[int, IdType]] = []
        self._to_place: dict[int, list[Sighting]] = defaultdict(list)  # By where the name of their tag ends.
        self._marked_tags: set[str] = set()
        self._links: Counter[str] = Counter()
        self._seen_tags: set[tuple[IdType, int]] = set()

    def look(self, kind: IdType, spans: list[Span]) -> None:
        scripts: dict[Span, list[Span]] = defaultdict(list)
        texts: list[Span] = []
        for start, end in spans:
            for region, first, last in self.outline.regions(start, end):
                span = max(start, first), min(end, last)
                if region == SCRIPT:
                    scripts[first, last].append(span)
                elif region == MARKUP and self._look_in_tags(kind, *span, first):
                    texts.append((max(0, span[0] - _TEXT_MARGIN), span[1] + _TEXT_MARGIN))
        for (first, last), its_spans in scripts.items():
            self.sightings += in_data(kind, self.source, its_spans, first, last)
        for start, end in merged(texts):
            self._look_in_text(kind, start, end)

    def _look_in_tags(self, kind: IdType, start: int, end: int, floor: int) -> bool:
        """Return whether the span reaches beyond one tag."""
        source = self.source
        position = max(floor, source.rfind(b"<", floor, start + 1))
        while (position := source.find(b"<", position, end)) >= 0:
            tag = TAG.match(source, position)
            position = tag.end() if tag else position + 1
            if tag is None or position <= start:
                continue
            if tag[2] and (kind, position) not in self._seen_tags:
                self._seen_tags.add((kind, position))
                self._read_tag(kind, tag)
            if tag.start() <= start and end <= position:
                return False
        return True

    def _read_tag(self, kind: IdType, tag: re.Match[bytes]) -> None:
        for sighting in in_tag(kind, tag):
            self.sightings.append(sighting)
            if sighting.where in ("meta", "data") or sighting.stated or not kind.has_name(sighting.id):
                continue
            self.has_properties = self.has_properties or bool(_PROPERTY.search(tag[2]))
            self._links[sighting.id] += 1
            if self._links[sighting.id] <= _LINKS_READ and tag[1].lower() != b"meta":
                self._to_place[tag.end(1)].append(sighting)
                self._marked_tags.add(tag[1].lower().decode(errors="replace"))
                self._stretches.append(self.outline.widen(*tag.span(), *_WITH_NAME))

    def _look_in_text(self, kind: IdType, start: int, end: int) -> None:
        start = max(0, start - _TEXT_MARGIN, self.source.rfind(b"<", 0, start))
        markup = _BLOCK_TAG.sub(b"\n", self.outline.markup(start, end))
        # A tag may interrupt an identifier, or be all that parts it from its neighbour.
        text = html.unescape((_ANY_TAG.sub(b"", markup) + b"\n" + _ANY_TAG.sub(b" ", markup)).decode(errors="replace"))
        ids = (canonical for canonical, _ in kind.find(text))
        first_id = next(ids, None)
        if first_id is None:
            return
        named = kind.has_name(first_id) or any(map(kind.has_name, ids))
        self.has_properties = self.has_properties or (named and bool(_PROPERTY.search(markup)))
        self._stretches.append(self.outline.widen(start, end, *(_WITH_NAME if named else _WHOLE)))
        self._in_text.append((start, kind))

    def read_text(self) -> None:
        self._in_text.sort(key=lambda spot: spot[0])
        spots, tags = [position for position, _ in self._in_text], sorted(self._to_place)
        for start, end in merged(self._stretches):
            marked = tags[bisect_left(tags, start) : bisect_right(tags, end)]
            lines = Lines(b"".join([self._table_head(start), *self._with_marks(start, end, marked)]), self._marked_tags)
            if not len(lines):
                continue
            for offset, element in lines.marks:
                mark = element.get(MARK, "")
                offset += lines.text.startswith(BREAK, offset)
                for sighting in self._to_place.get(int(mark) if mark.isdecimal() else -1, ()):
                    sighting.lines, sighting.start, sighting.end = lines, offset, offset
                    sighting.element = element
            here = self._in_text[bisect_left(spots, start) : bisect_right(spots, end)]
            for kind in dict.fromkeys(kind for _, kind in here):
                self.sightings += in_text(kind, lines, start)

    def _with_marks(self, start: int, end: int, tags: list[int]) -> Iterator[bytes]:
        for position in tags:
            yield self.outline.markup(start, position)
            yield f" {MARK}={position} ".encode()
            start = position
        yield self.outline.markup(start, end)

    def _table_head(self, start: int) -> bytes:
        """The top of the table that a stretch starts in, so that its cells keep their column headers."""
        tables = self.outline.landmarks["table"]
        index = bisect_left(tables, start) - 1
        if index < 0 or _TABLE_END.search(self.source, tables[index], start):
            return b""
        top = tables[index] - len("<table>")
        rows = _FIRST_ROW.match(self.source, top, start)
        return self.outline.markup(top, rows.end()) + b"<tr><td>" if rows else self.outline.markup(top, start)
