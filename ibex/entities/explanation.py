"""`explain`: why an identifier has the name that it has, or none."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ibex.engine.reporting.progress import counted
from ibex.entities.corrections.ledger import Correction
from ibex.entities.names.model import crawl_weights
from ibex.entities.schemas import CRAWL_EVIDENCE, FACTS
from ibex.entities.stored import Row, StoredHarvest, stored_harvest
from ibex.errors import IbexError
from ibex.support.display import printable
from ibex.userfiles import FilePath

_SHOWN = 4  # Pieces of evidence for a name, and as many against it.
_LEAST_WEIGHT = 0.05
_FROM_THE_CRAWL = {
    "template": "its place in the site's template",
    "boilerplate": "repeated beside other identifiers of the site",
    "outvoted": "loses on other pages of the site",
    "specific": "the only name that the site does not repeat",
    "shared": "other things on other sites have it",
    "secondhand": "a page about the thing itself gives another name",
    "votes": "other sites agree",
    "rival": "another name is likely too",
}
# The groups of features, whose effects on the score are stored with each candidate.
_FROM_THE_PAGE = {
    "source": "where it comes from",
    "place": "its place beside the ID",
    "wording": "its wording",
    "setting": "the marks and words around it",
    "agreement": "the page's other texts",
    "person": "how it fits a person and the address",
    "identifier": "how the page shows the ID",
}


@dataclass(frozen=True)
class WeighedName:
    name: str
    verdict: str  # "chosen", "outscored", "not specific", "unlikely", "corrected" or "overruled".
    reason: str
    confidence: float
    score: float | None  # The log odds on its best page alone. A corrected name has no page.
    url: str | None  # That page.
    sites: int
    evidence: dict[str, float]  # What each piece adds to the log odds, the most favourable first.
    clues: list[str]  # Where on its page it was found, and what the page says of it.


@dataclass(frozen=True)
class Explanation:
    type: str
    id: str
    name: str | None
    confidence: float | None
    pages: int
    domains: int
    url: str
    candidates: list[WeighedName]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield f"{self.type} {self.id}: {self.name or 'no name'}"
        yield f"Seen on {counted(self.pages, 'page')} of {counted(self.domains, 'site')}: {self.url}"
        for place, each in enumerate(self.candidates, start=1):
            yield ""
            yield f"{place}. {each.name}"
            yield f"   {each.verdict}: {each.reason}"
            if each.score is None:
                continue
            yield f"   confidence {each.confidence:.2f}, from {counted(each.sites, 'site')}"
            yield f"   score {each.score:+.1f} on {each.url}"
            yield f"   found as: {', '.join(each.clues)}"
            pieces = list(each.evidence.items())
            for heading, side in (
                ("for", [piece for piece in pieces if piece[1] > 0]),
                ("against", [piece for piece in reversed(pieces) if piece[1] < 0]),
            ):
                if side:
                    yield f"   {heading}: " + ", ".join(f"{what} {by:+.1f}" for what, by in side[:_SHOWN])
        for note in self.notes:
            yield from ("", note)


def explain(folder: FilePath, identifier: str) -> Explanation:
    """The names that were weighed for an identifier, given in any spelling, and why each won or lost."""
    with stored_harvest(folder) as harvest:
        return _explained(harvest, printable(identifier).strip())


def _explained(harvest: StoredHarvest, text: str) -> Explanation:
    read = harvest.readings(text)
    keys = [*((kind, text) for kind in harvest.types), *read]
    found = harvest.rows_of("entities", keys)
    key = next((key for key in keys if key in found), None)
    if key is None:
        raise IbexError(_not_found(harvest, text, read))
    kind, crawl = harvest.installed.get(key[0]), crawl_weights()
    rows = harvest.rows_of("candidates", [key]).get(key, [])
    notes = []
    if kind and not kind.has_name(key[1]):
        notes.append("It belongs to no one person or thing, as info@ does not, so no name was looked for.")
    elif not rows:
        notes.append("None of its pages holds a text that could be its name.")
    if any("=" not in row["evidence"] for row in rows):
        notes.append("An earlier release scored its pages, with other weights. Harvest again to see them.")
    candidates = [_weighed(row, rows[0], crawl) for row in rows]
    if correction := harvest.corrections.get(key):
        candidates = _corrected(candidates, correction)
        notes += [] if correction.name else [f"The user marked its name as wrong on {correction.time[:10]}."]
    entity = {column: value for column, value in found[key][0].items() if column not in FACTS.names}
    return Explanation(type=key[0], **entity, candidates=candidates, notes=notes)


def _corrected(candidates: list[WeighedName], correction: Correction) -> list[WeighedName]:
    others = [
        replace(each, verdict="overruled", reason="the likeliest name, but the user's correction holds")
        if each.verdict == "chosen"
        else each
        for each in candidates
        if each.name != correction.name
    ]
    if correction.name is None:
        return others
    reason = f"the user's own name, given with `ibex correct` on {correction.time[:10]}"
    return [WeighedName(correction.name, "corrected", reason, 1.0, None, None, 0, {}, []), *others]


def _not_found(harvest: StoredHarvest, text: str, read: list[tuple[str, str]]) -> str:
    types = ", ".join(harvest.types)
    if not read:
        return (
            f"{text!r} is no identifier in {harvest.result.store} ({types}): check its digits, "
            "or find it by name with `ibex lookup`"
        )
    kind, identifier = read[0]
    cause = "" if kind in harvest.types else f", which was harvested for {types} only"
    return f"{kind} {identifier} is not in {harvest.result.store}{cause}"


def _weighed(row: Row, first: Row, crawl: Mapping[str, float]) -> WeighedName:
    words = [word.partition("=") for word in row["evidence"].split()]
    weights = {
        _FROM_THE_PAGE[group]: float(effect)
        for group, _, effect in words
        if group in _FROM_THE_PAGE and effect
    }
    weights |= {_FROM_THE_CRAWL[name]: crawl[name] * row[name] for name in CRAWL_EVIDENCE if name in row}
    # The rest makes the sum the log odds of the confidence.
    chance = min(max(row["confidence"], 1e-4), 1 - 1e-4)
    weights["the odds before any evidence, and the page's other names"] = math.log(
        chance / (1 - chance)
    ) - sum(weights.values())
    clues = [word.replace("_", " ") for word, is_effect, _ in words if not is_effect and word[0].isalpha()]
    evidence = {
        what: round(weight, 2)
        for what, weight in sorted(weights.items(), key=lambda piece: -piece[1])
        if abs(weight) >= _LEAST_WEIGHT
    }
    fields = {column: row[column] for column in ("name", "verdict", "confidence", "score", "url", "sites")}
    return WeighedName(**fields, reason=_reason(row, first, crawl), evidence=evidence, clues=clues)


def _reason(row: Row, first: Row, crawl: Mapping[str, float]) -> str:
    if row["verdict"] == "chosen":
        return "the likeliest name"
    if row["verdict"] == "unlikely":
        return "the best there is, but more likely wrong than right"
    if row["verdict"] == "not specific":
        weightiest = min(("boilerplate", "outvoted", "shared"), key=lambda name: crawl[name] * row[name])
        return _FROM_THE_CRAWL[weightiest]
    leads = {
        name: crawl[name] * (first[name] - row[name])
        for name in ("score", "votes", "template", "specific", "secondhand")
        if name in row
    }
    return {
        "score": "the first name has better evidence on its page",
        "secondhand": "a page about the thing itself gives the first name",
        "votes": "more sites give the first name",
        "template": "the first name stands where the site's other pages put theirs",
        "specific": "the first name is more specific to this identifier",
    }[max(leads, key=leads.__getitem__)]
