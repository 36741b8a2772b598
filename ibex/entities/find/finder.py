"""Every sighting of an identifier on a page."""

from collections.abc import Sequence

import orjson
from stringzilla import find

from ibex.entities.find.documents import text_as_html, xml_as_json
from ibex.entities.find.gate import Gate
from ibex.entities.find.in_data import in_data
from ibex.entities.find.outline import Outline
from ibex.entities.find.search import Search
from ibex.entities.find.sighting import Sighting
from ibex.ids import IdType
from ibex.web import Page, microdata, parse_html


_SCOPES = (b"itemscope", b"itemScope", b"typeof=")


class Finder:
    def __init__(self, types: Sequence[IdType]) -> None:
        self._gate = Gate(types)

    def find(self, page: Page) -> tuple[list[Sighting], Outline | None]:
        source = page.source
        hits = self._gate.hits(source)
        if not hits:
            return [], None
        if page.kind in ("json", "xml"):
            return self._in_json(xml_as_json(page) if page.kind == "xml" else source), None
        if page.kind == "text":
            source = text_as_html(page)
            hits = self._gate.hits(source)
        search = Search(source, page.url)
        sightings = search.run(hits)
        scopes = [at for word in _SCOPES if (at := find(source, word)) >= 0] if search.has_properties else []
        if scopes:
            # An item may span the page, so this is the one case that parses most of it.
            markup = search.outline.markup(max(0, source.rfind(b"<", 0, min(scopes))), len(source))
            items = microdata(parse_html(markup.decode(errors="replace").encode()))
            sightings += self._in_json(orjson.dumps(items))
        return sightings, search.outline

    def _in_json(self, source: bytes) -> list[Sighting]:
        found = []
        for kind, hits in self._gate.hits(source).items():
            spans = [(at, at) for at in hits.clues + hits.labels] if hits else [(0, len(source))]
            found += in_data(kind, source, spans, 0, len(source))
        return found
