"""Candidates from the visible text around an identifier."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ibex.entities.find.lines import BLANK, HEADINGS, Lines
from ibex.entities.find.sighting import Sighting
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.cleaning import Cleaned
from ibex.entities.names.model import Scorer
from ibex.entities.names.phrases import Phrase, phrases, slot_of
from ibex.entities.names.records import Records
from ibex.web import squeeze

_PLAIN_LINES = 4  # Beyond these, only lines that stand out are candidates.
_REACH, _PERSON_REACH = (24, 6), (10, 3)  # Lines before and after.
_ENOUGH = 2.5  # With a name this likely, lines further off are not read.
_HOPELESS = -4.5
_STANDS_OUT = frozenset(
    {"h1", "heading", "name_class", "name_label", "name_column", "term", "bold", "cite", "after_authors"}
)
_CLAUSE_START = re.compile(
    r".*(?:[.;:!?)]\s|,\s|\b(?:in|of|with|and|or|is|are|as|the|a|an|to|for|from|by|uses?|used|using|contains?|containing"
    r"|mit|von|und|oder|aus|enthält|ist|der|die|das|avec|et|le|la|du|con|y|el)\s)",
    re.IGNORECASE | re.DOTALL,
)


class Nearby:
    """For the identifiers of one type, in one stretch of a page."""

    def __init__(
        self,
        lines: Lines,
        sightings: Sequence[Sighting],
        clean: Callable[[str], Cleaned | None],
        score: Scorer,
    ) -> None:
        self._lines, self._clean, self._score, self._thing = lines, clean, score, sightings[0].kind.thing
        self._records = Records(lines, sightings)
        self._by_line: dict[int, list[Candidate]] = {}

    def candidates(self, sighting: Sighting) -> list[Candidate]:
        lines, is_person = self._lines, self._thing == "person"
        number = lines.number_at(sighting.start)
        found = self._made(self._running_up_to(sighting, number))
        crowded = len(self._records.ids_on[number]) > 1
        found += self._placed(self._in_line(number), ("in_crowded_line",) if crowded else ("in_own_line",))
        best = max([each.score for each in found], default=_HOPELESS)
        record_has_text = bool(found)
        for side in self._records.around(number, sighting.id, _PERSON_REACH if is_person else _REACH):
            seen = headings = 0
            for other, is_beside, evidence in side:
                if best > _ENOUGH and not is_person:
                    return found
                if is_beside and record_has_text and best > -1:
                    break
                in_line = self._in_line(other)
                if not in_line:
                    continue
                if other < number and lines.blocks[other].tag in HEADINGS:
                    evidence += ("further_heading",) if headings else ("nearest_heading",)
                    headings += 1
                if not seen:
                    evidence += ("nearest_text",)
                elif seen >= _PLAIN_LINES and not is_person:
                    in_line = [each for each in in_line if not _STANDS_OUT.isdisjoint(each.evidence)]
                if is_beside and record_has_text:
                    evidence += ("record_has_text",)
                if in_line and "same_row" in evidence and "name_column" in in_line[0].evidence:
                    evidence += ("name_in_row",)
                placed = self._placed(in_line, evidence)
                best = max([best, *[each.score for each in placed]])
                found += placed
                seen, record_has_text = seen + 1, record_has_text or not is_beside
        return found

    def _placed(self, candidates: list[Candidate], evidence: tuple[str, ...]) -> list[Candidate]:
        score, floor = self._score(evidence), _HOPELESS - 6 * (self._thing == "person")
        return [
            Candidate(each.name, each.key, each.evidence + evidence, each.slot, each.score + score)
            for each in candidates
            if each.score + score > floor
        ]

    def _in_line(self, number: int) -> list[Candidate]:
        if number not in self._by_line:
            merged: dict[str, Candidate] = {}
            for each in self._made(phrases(self._lines, number, self._thing)):
                first = merged.setdefault(each.key, each)
                if first is not each and "in_sentence" not in each.evidence:
                    first.evidence = tuple(dict.fromkeys(first.evidence + each.evidence))
                    first.score = self._score(first.evidence)
            self._by_line[number] = list(merged.values())
        return self._by_line[number]

    def _made(self, found: Iterable[Phrase]) -> list[Candidate]:
        made = []
        for text, evidence, element in found:
            if result := self._clean(text):
                evidence = ("nearby", *evidence, *result[2])
                made.append(
                    Candidate(result[0], result[1], evidence, slot_of(element), self._score(evidence))
                )
        return made

    def _running_up_to(self, sighting: Sighting, number: int) -> Iterator[Phrase]:
        """The words just before the identifier, as in "acetone (CAS 67-64-1)"."""
        if self._thing in ("book", "paper"):
            return
        lines, label = self._lines, sighting.kind.label
        before = lines.text[max(lines.starts[number], sighting.start - 200) : sighting.start].replace(
            BLANK, ""
        )
        labels = list(label.finditer(before, max(0, len(before) - 30))) if label else []
        words = squeeze(before[: labels[0].start()] if labels else before).rstrip(" ([<,;:–—-")
        if words:
            clause = _CLAUSE_START.match(words) if self._thing != "product" else None
            evidence = ("runs_up_to_id", "end_of_clause") if clause else ("runs_up_to_id",)
            if before.rstrip().endswith(("(", "[", "<")) or (
                labels and before[: labels[0].start()].rstrip().endswith(("(", "["))
            ):
                evidence += ("id_in_brackets",)
            yield words[clause.end() if clause else 0 :], evidence, lines.blocks[number]
