"""Follows the gate's hits through one HTML page, and parses as little of it as it can.

Tags and scripts are read on the bytes. Text is checked on the bytes first. Only the stretches around
identifiers that still need a name are parsed in full.
"""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from ibex.entities.find.gate import Hits
from ibex.entities.find.in_data import in_data
from ibex.entities.find.in_tags import TAG, in_tag, tag_at
from ibex.entities.find.outline import MARKUP, SCRIPT, Outline
from ibex.entities.find.sighting import Sighting, Stated
from ibex.entities.find.spans import Span, merged
from ibex.entities.find.stretches import Stretches
from ibex.entities.people.lookup import names_fitting
from ibex.ids import IdType
from ibex.web import BLOCK_TAGS

_LINKS_READ = 3  # Of one identifier; more seldom show anything new.
_ADDRESSES_LOOKED_UP = 60  # Each takes a pass over the page. A longer list has its names beside it.
_MARGIN = 300
# However wordy the tags between a label and its value are, there are few of them.
_AFTER_LABEL = re.compile(rb"(?:[^<]{0,300}+<[^<>]*+>){0,10}+[^<]{0,300}")
_BLOCK_TAG = re.compile(rf"</?(?:{'|'.join(sorted(BLOCK_TAGS))})\b[^<>]*+>".encode(), re.IGNORECASE)
_ANY_TAG = re.compile(rb"<[A-Za-z/!][^<>]*+>")
_SOFT_BREAK = re.compile("[\u00ad\u200b]")
_TAG_IN_A_WORD = re.compile(rb"\0(?<=[^\s\0]\0)\0*+[^\s\0]")
_PROPERTY = re.compile(rb"""(?:item[pP]rop|property)=["']?([^"'<>]*)""")
_ANY_IDENTIFIER = re.compile(r"(?i)identifier|sameAs|productID|sku|mpn|value")
_ENDS_AN_ID = frozenset(b"\"'<>?&# ")


class Search:
    def __init__(self, source: bytes, url: str) -> None:
        self._source, self._url = source, url
        self.outline = Outline(source)
        self.has_properties = False  # Whether microdata or RDFa may hold an identifier.
        self._stretches = Stretches(self.outline)
        self._sightings: list[Sighting] = []
        self._fitting: dict[str, list[Stated]] = {}
        # Of the type at hand.
        self._own: set[str] = set()
        self._settled: set[str] = set()  # Needing no more context.
        self._links: dict[str, list[Sighting]] = {}
        self._read: list[bytes] = []  # Spellings that need not be read in another link.

    def run(self, hits: Mapping[IdType, Hits | None]) -> list[Sighting]:
        for kind, its_hits in hits.items():
            self._own = {identifier for identifier, _ in kind.find(unquote(self._url))}
            self._settled, self._links, self._read = set(), {}, []
            scripts, texts = self._follow(kind, its_hits) if its_hits else self._everywhere(kind)
            for (first, last), spans in scripts.items():
                self._add(in_data(kind, self._source, spans, first, last))
            for start, end in merged(texts):
                self._check_text(kind, start, end)
            self._place_links()
        in_text = self._stretches.read()
        for sighting in in_text:
            sighting.stated = self._fitting.get(sighting.id, ())
        return self._sightings + in_text

    def _follow(self, kind: IdType, hits: Hits) -> tuple[dict[Span, list[Span]], list[Span]]:
        """Read the tags that were hit, and return the spans of scripts and of text that were."""
        source, outline = self._source, self.outline
        scripts: dict[Span, list[Span]] = defaultdict(list)
        texts: list[Span] = []
        read_tags = set()
        for is_label, positions in enumerate(hits):
            for position in positions:
                region, first, last = outline.region_at(position)
                if region == SCRIPT:
                    if is_label or b"ld+json" in source[first : first + 200] or not self._was_read(position):
                        scripts[first, last].append((position, position))
                elif region != MARKUP:
                    continue
                elif tag := tag_at(source, position, first):
                    if tag.start() not in read_tags and (
                        is_label or not self._was_read(position) or tag[1] == b"meta"
                    ):
                        read_tags.add(tag.start())
                        self._read_tag(kind, tag)
                    if is_label and tag[1] != b"meta":
                        self._note_properties(kind, tag[2])
                elif is_label:
                    reach = _AFTER_LABEL.match(source, position).end()  # type: ignore[union-attr]
                    texts.append((max(0, position - 48), max(reach, outline.end_of_column(position))))
                else:
                    texts.append((max(0, position - _MARGIN), position + _MARGIN))
        return scripts, texts

    def _everywhere(self, kind: IdType) -> tuple[dict[Span, list[Span]], list[Span]]:
        scripts: dict[Span, list[Span]] = {}
        for region, first, last in self.outline.regions(0, len(self._source)):
            if region == SCRIPT:
                scripts[first, last] = [(first, last)]
            elif region == MARKUP:
                for tag in TAG.finditer(self._source, first, last):
                    self._read_tag(kind, tag)
        return scripts, [(0, len(self._source))]

    def _was_read(self, position: int) -> bool:
        """Whether the hit is within a spelling that has been read enough. Shops repeat theirs in dozens of links."""
        source = self._source
        for spelling in self._read[-1:] + self._read[:1]:
            start = source.find(spelling, max(0, position - len(spelling)), position + len(spelling))
            if start >= 0:
                after = source[start + len(spelling) : start + len(spelling) + 1]
                if spelling.isdigit() or (
                    after and after[0] in _ENDS_AN_ID and source[start - 1] in b"/:=\"'"
                ):
                    return True
        return False

    def _read_tag(self, kind: IdType, tag: re.Match[bytes]) -> None:
        for sighting in self._add(in_tag(kind, tag)):
            identifier = sighting.id
            if sighting.where == "meta":
                self._own.add(identifier)
            elif sighting.where != "data" and tag[1].lower() != b"meta":
                self._links.setdefault(identifier, []).append(sighting)
            if sighting.where != "meta" and identifier not in self._settled:
                self._note_properties(kind, tag[2])
            is_known = identifier in self._own or identifier in self._settled
            if is_known or sighting.link_text or len(self._links.get(identifier, ())) >= _LINKS_READ:
                self._read.append(sighting.spelling.encode(errors="replace"))

    def _note_properties(self, kind: IdType, markup: bytes) -> None:
        if not self.has_properties and (b"rop=" in markup or b"property=" in markup):
            names = b" ".join(_PROPERTY.findall(markup)).decode(errors="replace")
            self.has_properties = bool(
                (kind.label and kind.label.search(names)) or _ANY_IDENTIFIER.search(names)
            )

    def _add(self, sightings: Iterable[Sighting]) -> list[Sighting]:
        added = list(sightings)
        for sighting in added:
            if sighting.kind.thing == "person" and not any(each.is_firm for each in sighting.stated):
                sighting.stated = [
                    *sighting.stated,
                    *self._spelt_out(sighting.kind, sighting.id, sighting.position),
                ]
            if not sighting.kind.has_name(sighting.id) or any(each.is_firm for each in sighting.stated):
                self._settled.add(sighting.id)
        self._sightings += added
        return added

    def _spelt_out(self, kind: IdType, identifier: str, position: int) -> list[Stated]:
        """The names on the page that fit an address. Finding one in full saves parsing for it."""
        if "@" not in identifier or not kind.has_name(identifier):
            return []
        if identifier not in self._fitting and len(self._fitting) < _ADDRESSES_LOOKED_UP:
            found = self._fitting[identifier] = []
            for name, how in names_fitting(identifier, self._source, position):
                found.append(
                    Stated(
                        name,
                        ("on_page", "later_on_page" if found else "nearest_on_page"),
                        how == "fits_in_full",
                    )
                )
                if found[-1].is_firm:
                    break
        return self._fitting.get(identifier, [])

    def _check_text(self, kind: IdType, start: int, end: int) -> None:
        start = max(0, start - _MARGIN, self._source.rfind(b"<", 0, start))
        markup = self.outline.markup(start, end)
        # A tag may be all that parts an identifier from its neighbour, or it may interrupt the identifier.
        plain = _ANY_TAG.sub(b"\0", markup)
        if _TAG_IN_A_WORD.search(plain):
            plain += b"\n" + _ANY_TAG.sub(b"", _BLOCK_TAG.sub(b"\n", markup))
        text = _SOFT_BREAK.sub("", html.unescape(plain.decode(errors="replace")))
        ids = {identifier for identifier, _ in kind.find(text)} - self._settled
        if self.outline.landmarks["h1"] and self._read:
            ids -= self._own.intersection(each.id for each in self._sightings[:20])
        if ids:
            stated = {each: self._spelt_out(kind, each, start) for each in ids if kind.has_name(each)}
            needs_name = not all(any(each.is_firm for each in names) for names in stated.values())
            if needs_name:
                self._note_properties(kind, markup)
            self._stretches.add_text(kind, start, end, needs_name)

    def _place_links(self) -> None:
        """Parse around the links that do not name their identifier, or all say the same."""
        texts = Counter(text for links in self._links.values() for text in {each.link_text for each in links})
        for identifier, links in self._links.items():
            is_named = any(each.link_text and texts[each.link_text] < 3 for each in links)
            if not (is_named or identifier in self._settled or identifier in self._own):
                for sighting in links[:_LINKS_READ]:
                    self._stretches.add_tag(sighting)
