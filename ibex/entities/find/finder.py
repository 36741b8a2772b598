"""Every sighting of an identifier on a page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import orjson
from stringzilla import find

from ibex.entities.find.documents import text_as_html, xml_as_json
from ibex.entities.find.gate import Gate
from ibex.entities.find.in_data import in_data
from ibex.entities.find.outline import Outline
from ibex.entities.find.search import Search
from ibex.entities.find.sighting import Sighting
from ibex.entities.find.stretches import Stretches
from ibex.entities.memory import remembered, turn_to
from ibex.ids import IdType
from ibex.web import Page, microdata, parse_html

_SCOPES = (b"itemscope", b"itemScope", b"typeof=")


class Finder:
    def __init__(self, types: Sequence[IdType]) -> None:
        self._gate = Gate([replace(kind, normalize=remembered(kind.normalize)) for kind in types])

    def find(
        self, page: Page, headline_is_clear: Callable[[Outline, IdType], bool]
    ) -> tuple[list[Sighting], Outline | None]:
        """Where the headline clearly names a thing, the text around the page's own identifier is not read."""
        source = page.source
        hits, landmarks = self._gate.scan(source)
        if not hits:
            return [], None
        turn_to(page.domain, len(source))
        if page.kind in ("json", "xml"):
            return self._in_json(xml_as_json(page) if page.kind == "xml" else source), None
        if page.kind == "text":
            source = text_as_html(page)
            hits, landmarks = self._gate.scan(source)
        outline = Outline(source, landmarks)
        stretches = Stretches(outline)
        searches = {kind: Search(kind, outline, stretches, page) for kind in hits}
        sightings: list[Sighting] = []
        for kind, search in searches.items():
            search.run(hits[kind], partial(headline_is_clear, outline, kind))
            sightings += search.sightings
        for sighting in stretches.read():
            sighting.stated = searches[sighting.kind].owners.found.get(sighting.id, ())
            sightings.append(sighting)
        if any(search.has_properties for search in searches.values()):
            sightings += self._in_items(outline)
        return sightings, outline

    def _in_items(self, outline: Outline) -> list[Sighting]:
        """An item of microdata or RDFa may span the page, so this is the one case that parses most of it."""
        source = outline.source
        scopes = [position for word in _SCOPES if (position := find(source, word)) >= 0]
        if not scopes:
            return []
        markup = outline.markup(max(0, source.rfind(b"<", 0, min(scopes))), len(source))
        return self._in_json(orjson.dumps(microdata(parse_html(markup.decode(errors="replace").encode()))))

    def _in_json(self, source: bytes) -> list[Sighting]:
        found = []
        for kind, hits in self._gate.scan(source)[0].items():
            spans = [(at, at) for at in hits.clues + hits.labels] if hits else [(0, len(source))]
            found += in_data(kind, source, spans, 0, len(source))
        return found
