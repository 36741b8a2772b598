"""The scored candidates of each identifier of one type on a page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

from ibex.entities.find.lines import Lines
from ibex.entities.find.outline import Outline
from ibex.entities.find.sighting import Sighting, Stated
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
_BESIDE_SUBJECT = (
    0.0  # A nearby text must score this to be worth comparing with the headline of a declared subject.
)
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
                if uses[each.key] > 1 and each.evidence[0] in ("nearby", "link_name"):
                    many = "near_many_in_headline" if self._headline.holds(each.key) else "near_many_ids"
                    self._add(each, ("near_two_ids",) if uses[each.key] == 2 else (many,))
            candidates.sort(key=_by_score, reverse=True)
        if len(found) > 2 and self._kind.thing != "person":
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
        statements = {(each.name, each.evidence): each for sighting in seen for each in sighting.stated}
        proposed = [candidate for each in statements.values() for candidate in self._stated(each)]
        if len({each.key for each in proposed if "link_text" in each.evidence}) > 1:
            for candidate in proposed:
                self._add(candidate, ("links_disagree",) * ("link_text" in candidate.evidence))
        is_firm = bool(proposed) and any(each.is_firm for each in statements.values())
        if "@" in identifier:
            return self._of_address(identifier, proposed, is_firm)
        subject = self._subject[identifier]
        is_declared = "declared_own" in subject
        teaches = is_firm and len(self._by_id) == 1
        places = [each for each in seen if each.lines is not None][
            : 1 if teaches else 0 if is_firm else _PLACES_READ
        ]
        for sighting in places:
            if not teaches and any(each.score > ENOUGH for each in proposed):
                break
            nearby = self._nearby[sighting.lines]
            proposed += (
                nearby.candidates(sighting, _BESIDE_SUBJECT) if is_declared else nearby.candidates(sighting)
            )
        for candidate in proposed:
            if "nearest_heading" in candidate.evidence and not self._headline.h1_count:
                self._add(candidate, ("stands_in_for_h1",))
            elif "h1" in candidate.evidence and self._headline.h1_count == 1:
                self._add(candidate, ("only_h1",))  # It heads the page, whichever identifier is near it.
        if is_declared:
            for candidate in proposed:
                self._add(
                    candidate,
                    ("beside_subject",)
                    * (candidate.evidence[0] != "markup" and "name_label" not in candidate.evidence),
                )
        if self._score(subject) > _NOT_THE_SUBJECT:
            proposed += self._as_subject(subject, proposed)
        return self._merged(proposed)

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

    def _stated(self, stated: Stated) -> Iterator[Candidate]:
        readings = [(stated.name, stated.evidence)]
        if "|" in stated.name and stated.evidence[0] == "markup":
            readings = [(self._headline.without_suffix(stated.name), stated.evidence)]
        if (
            self._kind.thing == "paper"
            and "link_text" in stated.evidence
            and ("." in stated.name or "," in stated.name)
        ):
            # The link may wrap a whole citation.
            readings += [(title, stated.evidence + more) for title, more in titles_in(squeeze(stated.name))]
        for text, evidence in readings:
            if result := self._clean(text):
                # What a link or markup calls a book is no citation, though it may say "Vol. 3".
                is_book = self._kind.thing == "book"
                all_evidence = evidence + tuple(
                    [each for each in result[2] if not (is_book and each == "like_source")]
                )
                yield Candidate(
                    result[0], result[1], all_evidence, " ".join(evidence), self._score(all_evidence)
                )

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
        if len(proposed) < 2:
            return proposed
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
