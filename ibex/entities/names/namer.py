"""The scored candidates of each identifier of one type on a page."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

from ibex.entities.find.lines import Lines
from ibex.entities.find.outline import Outline
from ibex.entities.find.sighting import Sighting
from ibex.entities.names.candidate import Candidate
from ibex.entities.names.citations import titles_in
from ibex.entities.names.headline import Headline
from ibex.entities.names.model import BOTH, both
from ibex.entities.names.nearby import ENOUGH, Nearby
from ibex.entities.names.page_names import CLEANERS, PageNames
from ibex.entities.names.subject import subject_evidence
from ibex.entities.people.fit import fit, is_code
from ibex.web import squeeze

_PLACES_READ = 3  # Of one identifier on one page.
_NOT_THE_SUBJECT = -3.0
_LISTED = -1.0  # A nearby text must score this to count as an entry of a list.
# A nearby text must score this to be worth comparing with the headline of a declared subject.
_BESIDE_SUBJECT = 0.0
_by_score = attrgetter("score")


class Namer:
    def __init__(self, sightings: Sequence[Sighting], page: PageNames, outline: Outline | None) -> None:
        self._kind, self._page, self._outline = sightings[0].kind, page, outline
        self._score, self._clean = page.model.scorer(self._kind.thing), CLEANERS[self._kind.thing]
        self._by_id: dict[str, list[Sighting]] = defaultdict(list)
        by_stretch: dict[Lines, list[Sighting]] = defaultdict(list)
        for sighting in sightings:
            self._by_id[sighting.id].append(sighting)
            if sighting.lines is not None:
                by_stretch[sighting.lines].append(sighting)
        self._nearby: dict[Lines | None, Nearby] = {
            lines: Nearby(lines, seen, self._clean, self._score) for lines, seen in by_stretch.items()
        }

    def candidates(self) -> dict[str, list[Candidate]]:
        """Best first."""
        found = {each: self._of(each) if self._kind.has_name(each) else [] for each in self._by_id}
        uses = Counter(
            [each.key for named in found.values() for each in named if each.evidence[0] != "headline"]
        )
        for candidates in found.values():
            for each in candidates:
                if (count := uses.get(each.key, 0)) > 1 and each.evidence[0] in ("nearby", "link_name"):
                    many = "near_many_in_headline" if self._headline.holds(each.key) else "near_many_ids"
                    self._add(each, ("near_two_ids",) if count == 2 else (many,))
            if len(candidates) > 1:
                candidates.sort(key=_by_score, reverse=True)
        if self._nearby and len(found) > 2 and self._kind.thing != "person":
            self._weigh_listing(found)
        return found

    def _weigh_listing(self, found: dict[str, list[Candidate]]) -> None:
        """Where most identifiers have different names in one slot, the headline only heads a list."""
        likeliest = {
            identifier: next((each for each in named if each.evidence[0] == "nearby"), None)
            for identifier, named in found.items()
        }
        by_slot: dict[str, dict[str, tuple[str, Candidate]]] = defaultdict(dict)
        for identifier, each in likeliest.items():
            if each and each.score > _LISTED and "one_word" not in each.evidence:
                by_slot[each.slot][each.key] = identifier, each
        for listed in by_slot.values():
            if len(listed) < max(3, len(found) / 2):
                continue
            for identifier, name in listed.values():
                if "declared_own" not in self._subject[identifier]:
                    self._add(name, ("listed_alike",))
                    for each in found[identifier]:
                        self._add(each, ("heads_a_list",) * (each.evidence[0] == "headline"))
                    found[identifier].sort(key=_by_score, reverse=True)

    @property
    def _headline(self) -> Headline:
        return self._page.headline(self._outline)

    @property
    def _headlines(self) -> list[Candidate]:
        return self._page.headlines(self._outline, self._kind.thing)

    @cached_property
    def _subject(self) -> dict[str, tuple[str, ...]]:
        return subject_evidence(self._by_id, self._page.url, self._headline)

    def _of(self, identifier: str) -> list[Candidate]:
        seen = self._by_id[identifier]
        proposed, is_firm = self._from_statements(seen)
        if "@" in identifier:
            return self._of_address(identifier, proposed, is_firm)
        subject = self._subject[identifier]
        is_declared = "declared_own" in subject
        if self._nearby:
            proposed += self._from_text(seen, proposed, is_firm, is_declared)
        if is_declared:
            for candidate in proposed:
                if candidate.evidence[0] != "markup" and "name_label" not in candidate.evidence:
                    self._add(candidate, ("beside_subject",))
        if self._score(subject) > _NOT_THE_SUBJECT:
            proposed += self._as_subject(subject, proposed)
        return self._merged(proposed) if len(proposed) > 1 else proposed

    def _from_statements(self, seen: list[Sighting]) -> tuple[list[Candidate], bool]:
        """The names that markup and links give, and whether one is firm."""
        proposed: list[Candidate] = []
        read: dict[tuple[str, tuple[str, ...]], None] = {}
        is_firm = False
        for sighting in seen:
            for stated in sighting.stated:
                is_firm |= stated.is_firm
                read[stated.name, stated.evidence] = None
        for text, evidence in read:
            if "|" in text and evidence[0] == "markup":
                text = self._headline.without_suffix(text)
            self._propose(proposed, text, evidence)
            if self._kind.thing == "paper" and "link_text" in evidence and ("." in text or "," in text):
                # The link may wrap a whole citation.
                for title, more in titles_in(squeeze(text)):
                    self._propose(proposed, title, evidence + more)
        if len(proposed) > 1:
            links = [each for each in proposed if "link_text" in each.evidence]
            if len({each.key for each in links}) > 1:
                for each in links:
                    self._add(each, ("links_disagree",))
        return proposed, is_firm and bool(proposed)

    def _propose(self, proposed: list[Candidate], text: str, origin: tuple[str, ...]) -> None:
        if result := self._clean(text):
            name, key, traits = result
            if "like_source" in traits and self._kind.thing == "book":
                # What a link or markup calls a book is no citation, though it may say "Vol. 3".
                traits = tuple(each for each in traits if each != "like_source")
            evidence = origin + traits
            proposed.append(Candidate(name, key, evidence, " ".join(origin), self._score(evidence)))

    def _from_text(
        self, seen: list[Sighting], stated: list[Candidate], is_firm: bool, is_declared: bool
    ) -> list[Candidate]:
        teaches = is_firm and len(self._by_id) == 1
        places = [each for each in seen if each.lines is not None]
        found: list[Candidate] = []
        for sighting in places[: 1 if teaches else 0 if is_firm else _PLACES_READ]:
            if not teaches and any(each.score > ENOUGH for each in stated + found):
                break
            nearby = self._nearby[sighting.lines]
            found += (
                nearby.candidates(sighting, _BESIDE_SUBJECT) if is_declared else nearby.candidates(sighting)
            )
        for candidate in found:
            if "nearest_heading" in candidate.evidence and not self._headline.h1_count:
                self._add(candidate, ("stands_in_for_h1",))
            elif "h1" in candidate.evidence and self._headline.h1_count == 1:
                self._add(candidate, ("only_h1",))  # It heads the page, whichever identifier is near it.
        return found

    def _of_address(self, address: str, proposed: list[Candidate], is_firm: bool) -> list[Candidate]:
        """How a name fits the address outweighs the rest, so the headline is read only if one may."""
        if not is_firm:
            may_fit = bool(proposed) or is_code(address)
            for sighting in [each for each in self._by_id[address] if each.lines is not None][:_PLACES_READ]:
                proposed += self._nearby[sighting.lines].candidates(sighting)
            if may_fit or any("h1" in each.evidence for each in proposed):
                subject = self._subject[address]
                score = self._score(subject)
                proposed += [
                    replace(each, evidence=each.evidence + subject, score=each.score + score)
                    for each in self._headlines
                ]
        return self._merged(self._fitted(proposed, address))

    def _fitted(self, candidates: list[Candidate], address: str) -> list[Candidate]:
        fits = {name: fit(name, address) for name in {each.name for each in candidates}}
        for each in candidates:
            self._add(each, fits[each.name])
        return candidates

    def _as_subject(self, subject: tuple[str, ...], others: list[Candidate]) -> list[Candidate]:
        """A headline is right if the identifier is the subject, and the headline is the subject's name."""
        best = max(self._headlines, key=_by_score).key if self._headlines else ""
        rival = max(
            [each.score for each in others if each.key not in best and best not in each.key], default=-9
        )
        subject += ("named_clearly_nearby",) if rival > 2 else ("named_nearby",) if rival > 0.5 else ()
        wording = ("of_declared",) * ("declared_own" in subject)
        is_subject, more = self._score(subject), self._score(wording)
        return [
            Candidate(
                each.name,
                each.key,
                (*each.evidence, *wording, BOTH, *subject, BOTH),
                each.slot,
                both(each.score + more, is_subject),
            )
            for each in self._headlines
        ]

    def _merged(self, proposed: list[Candidate]) -> list[Candidate]:
        """One candidate a name: the best, which gains from the other sources that agree with it."""
        merged: dict[str, Candidate] = {}
        for each in sorted(proposed, key=_by_score, reverse=True):
            best = merged.setdefault(each.key, each)
            also = f"also_{each.evidence[0]}"
            if each.evidence[0] != best.evidence[0] and also not in best.evidence:
                self._add(best, (also,))
                if best.evidence[0] == "markup":
                    best.slot = each.slot  # What markup teaches is where the name stands in the visible text.
        return list(merged.values())

    def _add(self, candidate: Candidate, evidence: tuple[str, ...]) -> None:
        candidate.evidence += evidence
        candidate.score += self._score(evidence)
