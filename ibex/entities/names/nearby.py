"""Candidates from the visible text around an identifier."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

from ibex.entities.find.lines import BLANK, HEADINGS, Lines
from ibex.entities.find.sighting import Sighting
from ibex.entities.find.tables import title_of_table
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.citations import stands_by_itself, titles_in
from ibex.entities.names.cleaning import Cleaned
from ibex.entities.names.model import Scorer
from ibex.entities.names.phrases import CITED, LONGEST_LINE, Phrase, may_stand_out, phrases, slot_of
from ibex.entities.names.records import Records
from ibex.web import Element, squeeze, text_of

_PLAIN_LINES = 4  # Beyond these, only lines that stand out are candidates.
_REACH, _PERSON_REACH = (24, 6), (10, 3)  # Lines before and after.
ENOUGH = 3.0  # With a name this likely, lines further off are not read.
_HOPELESS = -3.0
_LONGEST_SOURCE = 4 * LONGEST_LINE  # Before its white space is squeezed.
_JUST_BEFORE = 80
_BEHIND = 3.5  # A name this far behind the best is not worth keeping.
_BEST_WORDING, _BEST_FIT = 1.5, 5.0  # About the most that these add to a score.
_REST_OF_CITATION = re.compile(r"\S*(?:[^;]{0,40};)?\W*(?:[a-z]\))?")
_CLAUSE_START = re.compile(
    r".*(?:[.;:!?)]\s|,\s|\b(?:in|of|with|and|or|is|are|as|the|a|an|to|for|from|by|uses?|used|using|contains?|containing"
    r"|mit|von|und|oder|aus|enthält|ist|der|die|das|avec|et|le|la|du|con|y|el)\s)",
    re.IGNORECASE | re.DOTALL,
)


_Scored = tuple[str, tuple[str, ...], Element, float]  # A phrase, and the score of its evidence.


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
        self._starts = sorted(each.start for each in sightings)
        self._by_line: dict[int, list[_Scored]] = {}

    def candidates(self, sighting: Sighting, floor: float = _HOPELESS) -> list[Candidate]:
        lines = self._lines
        floor -= _BEST_FIT * (self._thing == "person")
        number = lines.number_at(sighting.start)
        found = self._placed(self._scored(self._running_up_to(sighting, number)), (), floor)
        crowded = len(self._records.ids_on[number]) > 1
        own_line = self._in_line(number)
        is_long = lines.length(number) > _LONGEST_SOURCE
        is_whole = self._thing in CITED and (is_long or stands_by_itself(lines.line(number)))
        if (
            is_whole
            and not is_long
            and not any("after_authors" in evidence for _, evidence, _, _ in own_line)
        ):
            return self._in_prose(own_line, sighting, number, floor)
        place = ("in_crowded_line" if crowded else "in_own_line", *("opens_card",) * sighting.wraps_card)
        found += self._placed(own_line, place, floor)
        if self._thing in CITED:
            if crowded or is_long:
                found += self._placed(
                    self._scored(self._since_last_id(sighting, number)), ("in_own_line",), floor
                )
            # A sentence or a whole citation says all that there is to say about the identifier in it.
            if is_whole:
                return found
        best = max([each.score for each in found], default=None)
        if lines.has_table and (top := title_of_table(lines.blocks[number])) is not None:
            found += self._placed(self._scored([(text_of(top), ("table_title",), top)]), (), floor)
        return found + self._around(number, sighting.id, floor, best)

    def _around(self, number: int, identifier: str, floor: float, best: float | None) -> list[Candidate]:
        found: list[Candidate] = []
        is_person, record_has_text, best = self._thing == "person", best is not None, best or _HOPELESS
        for side in self._records.around(number, identifier, _PERSON_REACH if is_person else _REACH):
            seen = top_rank = 0
            for other, is_beside, evidence in side:
                if best > ENOUGH and not is_person:
                    return found
                if is_beside and record_has_text and best > -1:
                    break
                rank = HEADINGS.get(str(self._lines.blocks[other].tag))
                if seen >= _PLAIN_LINES and not (is_person or rank or may_stand_out(self._lines, other)):
                    continue
                in_line = self._in_line(other)
                if not in_line:
                    continue
                _, of_first, _, _ = in_line[0]
                if "name_label" in of_first and not is_beside:
                    evidence = ("named_field",)  # Its label says what it is, however many fields lie between.
                if rank and other < number:
                    # A heading of higher rank owns the nearer one. Any other heads an earlier section.
                    evidence += (
                        "outer_heading"
                        if rank < top_rank
                        else "further_heading"
                        if top_rank
                        else "nearest_heading",
                    )
                    top_rank = min(rank, top_rank or rank)
                if rank and "in_record_after" in evidence:
                    evidence += ("heading_in_record",)
                if not seen:
                    evidence += ("nearest_text",)
                if is_beside and record_has_text:
                    evidence += ("record_has_text",)
                if "same_row" in evidence and "name_column" in of_first:
                    evidence += ("name_in_row",)
                placed = self._placed(in_line, evidence, floor if is_person else max(floor, best - _BEHIND))
                if placed:
                    best = max(best, *[each.score for each in placed])
                    found += placed
                seen, record_has_text = seen + 1, record_has_text or not is_beside
        return found

    def _in_prose(
        self, own_line: list[_Scored], sighting: Sighting, number: int, floor: float
    ) -> list[Candidate]:
        """Running text quotes and links many things. Only the one just before the identifier is likely."""
        before = squeeze(
            self._lines.text[max(self._lines.starts[number], sighting.start - _JUST_BEFORE) : sighting.start]
        )
        near = [each for each in own_line if each[0][-12:] in before]
        far = [each for each in own_line if each[0][-12:] not in before]
        return self._placed(near, ("in_own_line", "in_prose"), floor) + self._placed(
            far, ("far_in_prose",), floor
        )

    def _in_line(self, number: int) -> list[_Scored]:
        if number not in self._by_line:
            is_long = self._lines.length(number) > _LONGEST_SOURCE
            self._by_line[number] = [] if is_long else self._scored(phrases(self._lines, number, self._thing))
        return self._by_line[number]

    def _scored(self, found: Iterable[Phrase]) -> list[_Scored]:
        return [(text, evidence, element, self._score(evidence)) for text, evidence, element in found]

    def _placed(self, scored: list[_Scored], place: tuple[str, ...], floor: float) -> list[Candidate]:
        """Cleaning costs the most, so it is done only for texts that their wording could still save."""
        if not scored:
            return []
        found: dict[str, tuple[str, tuple[str, ...], Element]] = {}
        least = floor - self._score(("nearby", *place)) - _BEST_WORDING
        for text, evidence, element, score in scored:
            if score > least and (result := self._clean(text)):
                name, key, traits = result
                if key not in found:
                    found[key] = name, ("nearby", *evidence, *traits, *place), element
                elif "in_sentence" not in evidence:
                    found[key] = (
                        name,
                        tuple(dict.fromkeys(found[key][1] + evidence + traits + place)),
                        element,
                    )
        placed = []
        for key, (name, words, element) in found.items():
            if (score := self._score(words)) > floor:
                placed.append(Candidate(name, key, words, slot_of(element), score))
        return placed

    def _since_last_id(self, sighting: Sighting, number: int) -> Iterator[Phrase]:
        """The citation that ends with the identifier, in a line that holds several."""
        lines = self._lines
        start = max(lines.starts[number], sighting.start - LONGEST_LINE)
        earlier = bisect_left(self._starts, sighting.start) - 1
        text = lines.text[start : sighting.start]
        if earlier >= 0 and self._starts[earlier] >= start:
            text = _REST_OF_CITATION.sub("", lines.text[self._starts[earlier] : sighting.start], count=1)
        for title, evidence in titles_in(squeeze(text)):
            yield title, evidence, lines.blocks[number]

    def _running_up_to(self, sighting: Sighting, number: int) -> Iterator[Phrase]:
        """The words just before the identifier, as in "acetone (CAS 67-64-1)"."""
        if self._thing in ("book", "paper"):
            return
        lines, label = self._lines, sighting.kind.label
        before = lines.text[max(lines.starts[number], sighting.start - 200) : sighting.start].replace(
            BLANK, ""
        )
        earlier = bisect_left(self._starts, sighting.start) - 1
        # The label of an identifier just before is not this one's.
        reach = min(30, sighting.start - self._starts[earlier]) if earlier >= 0 else 30
        labels = list(label.finditer(before, max(0, len(before) - reach))) if label else []
        words = squeeze(before[: labels[0].start()] if labels else before).rstrip(" ([<,;:–—-")
        if words:
            clause = _CLAUSE_START.match(words) if self._thing != "product" else None
            evidence: tuple[str, ...] = ("runs_up_to_id", "end_of_clause") if clause else ("runs_up_to_id",)
            if before.rstrip().endswith(("(", "[", "<")) or (
                labels and before[: labels[0].start()].rstrip().endswith(("(", "["))
            ):
                evidence += ("id_in_brackets",)
            yield words[clause.end() if clause else 0 :], evidence, lines.blocks[number]
