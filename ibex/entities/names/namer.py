"""The scored candidates of each identifier on a page."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from operator import attrgetter

from ibex.entities.find.lines import Lines
from ibex.entities.find.outline import Outline
from ibex.entities.find.sighting import Sighting
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.cleaning import Cleaned, cleaned
from ibex.entities.names.headline import Headline
from ibex.entities.names.model import Model
from ibex.entities.names.nearby import Nearby
from ibex.entities.names.people import as_person, fit
from ibex.entities.names.subject import subject_evidence
from ibex.ids import IdType

_PLACES_READ = 4  # Of one identifier on one page.
_HOPELESS = -7.0
_by_score = attrgetter("score")


class Namer:
    """For one page."""

    def __init__(self, url: str, outline: Outline | None, model: Model) -> None:
        self._url, self._outline, self._model = url, outline or Outline(b""), model

    @cached_property
    def _headline(self) -> Headline:
        return Headline(self._outline, self._url)

    def candidates(self, kind: IdType, sightings: Sequence[Sighting]) -> dict[str, list[Candidate]]:
        """For each identifier of one type, its candidates, best first."""
        by_id: dict[str, list[Sighting]] = defaultdict(list)
        by_stretch: dict[Lines, list[Sighting]] = defaultdict(list)
        for sighting in sightings:
            by_id[sighting.id].append(sighting)
            if sighting.lines:
                by_stretch[sighting.lines].append(sighting)
        found: dict[str, list[Candidate]] = {identifier: [] for identifier in by_id}
        named = [identifier for identifier in by_id if kind.has_name(identifier)]
        if not named:
            return found
        clean = cache(as_person if kind.thing == "person" else partial(cleaned, thing=kind.thing))
        nearby = {lines: Nearby(lines, seen, clean) for lines, seen in by_stretch.items()}
        subject = subject_evidence(by_id, self._url, self._headline)
        headlines = self._headline.candidates(clean)
        for identifier in named:
            proposed = [*_stated(by_id[identifier], clean), *_near(by_id[identifier], nearby)]
            proposed += [Candidate(h.name, h.key, "headline", h.evidence + subject[identifier], h.slot) for h in headlines]
            found[identifier] = self._merged(kind, identifier, proposed, subject[identifier])
        self._compare(kind, found)
        return found

    def _merged(self, kind: IdType, identifier: str, proposed: list[Candidate], subject: tuple[str, ...]) -> list[Candidate]:
        """One candidate a name: the best, which gains from the other sources that agree with it."""
        by_key: dict[str, list[Candidate]] = defaultdict(list)
        score, thing = self._model.score, kind.thing
        fits = cache(partial(fit, address=identifier)) if "@" in identifier else None
        for candidate in proposed:
            if fits:
                candidate.evidence += (fits(candidate.name),)
            if candidate.source == "nearby" and "declared_own" in subject:
                candidate.evidence += ("beside_subject",)
            candidate.score = score(thing, candidate.evidence)
            if candidate.score > _HOPELESS:
                by_key[candidate.key].append(candidate)
        merged = []
        for key, same in by_key.items():
            best = max(same, key=_by_score)
            more = sorted({f"also_{each.source}" for each in same if each.source != best.source})
            if best.source != "headline" and "also_headline" not in more and self._headline.holds(key):
                more.append("within_headline")
            if best.source == "markup" and len(same) > 1:
                # The site's template shows in the visible text, so that is the place to learn.
                best.slot = max(same, key=lambda each: (each.source != "markup", each.score)).slot
            self._add(thing, best, more)
            merged.append(best)
        return merged

    def _compare(self, kind: IdType, found: dict[str, list[Candidate]]) -> None:
        """Add the evidence that comes from the other candidates and identifiers on the page."""
        uses = Counter(each.key for candidates in found.values() for each in candidates if each.source == "nearby")
        for candidates in found.values():
            for each in candidates:
                if each.source == "nearby" and uses[each.key] > 1:
                    self._add(kind.thing, each, ["near_two_ids" if uses[each.key] == 2 else "near_many_ids"])
            candidates.sort(key=_by_score, reverse=True)

    def _add(self, thing: str, candidate: Candidate, evidence: list[str]) -> None:
        candidate.evidence += tuple(evidence)
        candidate.score += self._model.score(thing, evidence)


def _stated(sightings: Sequence[Sighting], clean: Callable[[str], Cleaned | None]) -> Iterator[Candidate]:
    statements = dict.fromkeys((each.name, each.evidence) for sighting in sightings for each in sighting.stated)
    for text, evidence in statements:
        if result := clean(text):
            yield Candidate(result[0], result[1], "markup", ("markup", *evidence, *result[2]), " ".join(evidence))


def _near(sightings: Sequence[Sighting], nearby: dict[Lines, Nearby]) -> Iterator[Candidate]:
    for sighting in [each for each in sightings if each.lines][:_PLACES_READ]:
        yield from nearby[sighting.lines].candidates(sighting)  # type: ignore[index]
