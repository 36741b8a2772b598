"""Candidates from the visible text around an identifier."""

import re
from collections.abc import Callable, Iterator, Sequence

from ibex.entities.find.lines import BLANK, HEADINGS, Lines
from ibex.entities.find.sighting import Sighting
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.cleaning import Cleaned
from ibex.entities.names.phrases import LONGEST_LINE, Phrase, phrases, slot_of
from ibex.entities.names.records import Records
from ibex.web import squeeze, text_of

_PLAIN_LINES = 4  # Beyond these, only lines that stand out are candidates.
_STANDS_OUT = frozenset({"h1", "heading", "name_class", "name_label", "term", "bold", "cite", "after_authors"})
_LEADS_TO_ID = re.compile(r"\s*[(\[,;:–—<-]\s*(?:[^\W\d]{2,9}\b[\w .#-]{0,16}[:：#]?\s*)?$")
_CLAUSE_START = re.compile(
    r".*(?:[.;:!?)]\s|,\s|\b(?:in|of|with|and|or|is|are|as|the|a|an|to|for|from|by|uses?|used|using|contains?|containing"
    r"|mit|von|und|oder|aus|enthält|ist|der|die|das|avec|et|le|la|du|con|y|el)\s)",
    re.IGNORECASE | re.DOTALL,
)


class Nearby:
    """For the identifiers of one type, in one stretch of a page."""

    def __init__(self, lines: Lines, sightings: Sequence[Sighting], clean: Callable[[str], Cleaned | None]) -> None:
        self._lines, self._clean, self._thing = lines, clean, sightings[0].kind.thing
        self._records = Records(lines, sightings)
        self._by_line: dict[int, list[Candidate]] = {}

    def candidates(self, sighting: Sighting) -> Iterator[Candidate]:
        lines = self._lines
        number = lines.number_at(sighting.start)
        crowded = len(self._records.ids_on[number]) > 1
        yield from self._made(self._touching(sighting, number))
        for each in self._in_line(number):
            yield _with(each, ("in_crowded_line",) if crowded else ("in_own_line",))
        seen, headings = 0, 0
        for other, evidence in self._records.around(number, sighting.id):
            found = self._in_line(other)
            if found and lines.blocks[other].tag in HEADINGS and other < number:
                evidence += ("nearest_heading",) if not headings else ("further_heading",)
                headings += 1
            seen = 0 if other == number + 1 else seen
            for each in found:
                if seen < _PLAIN_LINES or self._thing == "person" or not _STANDS_OUT.isdisjoint(each.evidence):
                    yield _with(each, (*evidence, "nearest_text") if not seen else evidence)
            seen += bool(found)

    def _in_line(self, number: int) -> list[Candidate]:
        if number not in self._by_line:
            merged: dict[str, Candidate] = {}
            for each in self._made(phrases(self._lines, number, self._thing)):
                first = merged.setdefault(each.key, each)
                if first is not each and "in_sentence" not in each.evidence:
                    first.evidence = tuple(dict.fromkeys(first.evidence + each.evidence))
            self._by_line[number] = list(merged.values())
        return self._by_line[number]

    def _made(self, found: Iterator[Phrase]) -> Iterator[Candidate]:
        for text, evidence, element in found:
            if result := self._clean(text):
                yield Candidate(result[0], result[1], "nearby", ("nearby", *evidence, *result[2]), slot_of(element))

    def _touching(self, sighting: Sighting, number: int) -> Iterator[Phrase]:
        """The identifier's own link, or the words that run up to it, as in "acetone (CAS 67-64-1)"."""
        lines, element = self._lines, sighting.element
        if element is not None:
            text = text_of(element)
            if len(text) < LONGEST_LINE:
                yield text, ("own_link",), element
            for holder in (element, *element.iter("img")):
                for attribute in ("title", "alt", "data-name", "data-title", "data-product-name"):
                    if value := holder.get(attribute):
                        yield value, ("own_attribute",), holder
            return
        start = max(lines.starts[number], sighting.start - 200)
        before = lines.text[start : sighting.start].replace(BLANK, "")
        lead = _LEADS_TO_ID.search(before, max(0, len(before) - 40))
        words = squeeze(before[: lead.start()] if lead else before)
        if self._thing in ("chemical", "person", "product", "thing") and words:
            clause = _CLAUSE_START.match(words) if self._thing != "product" else None
            evidence = ("runs_up_to_id", "end_of_clause") if clause else ("runs_up_to_id",)
            yield words[clause.end() if clause else 0 :], evidence, lines.blocks[number]


def _with(candidate: Candidate, evidence: tuple[str, ...]) -> Candidate:
    return Candidate(candidate.name, candidate.key, "nearby", candidate.evidence + evidence, candidate.slot)
