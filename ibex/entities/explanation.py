"""`explain`: why an identifier has the name that it has, or none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ibex.display import printable
from ibex.engine.progress import counted
from ibex.entities.names.model import BOTH, Model, Scorer, both, load_model
from ibex.entities.schemas import CRAWL_EVIDENCE
from ibex.entities.stored import Row, StoredHarvest
from ibex.errors import IbexError
from ibex.userfiles import FilePath

_SHOWN = 4  # Pieces of evidence for a name, and as many against it.
_LEAST_WEIGHT = 0.05
_FROM_THE_CRAWL = {
    "template": "its place in the site's template",
    "boilerplate": "repeated beside other identifiers of the site",
    "outvoted": "loses on other pages of the site",
    "specific": "the only name that the site does not repeat",
    "shared": "other things on other sites have it",
    "votes": "other sites agree",
    "rival": "another name is likely too",
}
# The other words of evidence speak for themselves.
_FROM_THE_PAGE = {
    "nearby": "only stands near the ID",
    "declared_own": "the page declares the ID its own",
    "only_field": "the page's only ID in a field",
    "is_og": "is og:title",
    "part_of_og": "part of og:title",
    "name_class": "its CSS class says name",
    "other_class": "its CSS class says something else",
    "misfit": "does not fit the address",
    "rises_0": "in the same element as the ID",
    **{f"rises_{n}": f"{n} up in the page's tree" for n in (1, 2, 3)},
    **{f"headlines_agree_{n}": f"in {n} of the headlines" for n in (1, 2, 3)},
    **{f"{side}_1": f"the line {side} the ID" for side in ("before", "after")},
    **{
        f"{side}_{n}": f"{n.replace('_', ' to ')} lines {side} the ID"
        for side in ("before", "after")
        for n in ("2", "3", "4_6")
    },
}


@dataclass(frozen=True)
class WeighedName:
    name: str
    verdict: str  # "chosen", "outscored", "not specific" or "unlikely".
    reason: str
    confidence: float
    score: float  # The log odds on its best page alone.
    url: str  # That page.
    sites: int
    evidence: dict[str, float]  # What each piece adds to the log odds, the most favourable first.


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
            yield f"   confidence {each.confidence:.2f}, from {counted(each.sites, 'site')}"
            yield f"   score {each.score:+.1f} on {each.url}"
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
    harvest, text = StoredHarvest(folder), printable(identifier).strip()
    read = harvest.readings(text)
    keys = [*((kind, text) for kind in harvest.types), *read]
    found = harvest.rows("entities", keys)
    key = next((key for key in keys if key in found), None)
    if key is None:
        raise IbexError(_not_found(harvest, text, read))
    kind, model = harvest.installed.get(key[0]), load_model()
    scorer = model.scorer(kind.thing if kind else "thing")
    rows = harvest.rows("candidates", [key]).get(key, [])
    notes = []
    if kind and not kind.has_name(key[1]):
        notes.append("It belongs to no one person or thing, as info@ does not, so no name was looked for.")
    elif not rows:
        notes.append("None of its pages holds a text that could be its name.")
    if any(abs(_page_score(row["evidence"].split(), scorer) - row["score"]) > 0.01 for row in rows):
        notes.append("The harvest was scored with other weights than those shown for its evidence.")
    candidates = [_weighed(row, rows[0], model, scorer) for row in rows]
    return Explanation(type=key[0], **found[key][0], candidates=candidates, notes=notes)


def _not_found(harvest: StoredHarvest, text: str, read: list[tuple[str, str]]) -> str:
    types = ", ".join(harvest.types)
    if not read:
        return (
            f"{text!r} is no identifier in {harvest.place} ({types}): check its digits, "
            "or find it by name with `ibex lookup`"
        )
    kind, identifier = read[0]
    cause = "" if kind in harvest.types else f", which was harvested for {types} only"
    return f"{kind} {identifier} is not in {harvest.place}{cause}"


def _weighed(row: Row, first: Row, model: Model, scorer: Scorer) -> WeighedName:
    words = row["evidence"].split()
    whole = _page_score(words, scorer)
    # A headline's weights do not simply add up, so each word is worth what the score loses without it.
    weights = {
        _FROM_THE_PAGE.get(word, word.replace("_", " ")): whole
        - _page_score([each for each in words if each != word], scorer)
        for word in words
        if word != BOTH
    }
    weights |= {_FROM_THE_CRAWL[name]: model.crawl[name] * row[name] for name in CRAWL_EVIDENCE}
    evidence = {
        what: round(weight, 2)
        for what, weight in sorted(weights.items(), key=lambda piece: -piece[1])
        if abs(weight) >= _LEAST_WEIGHT
    }
    fields = {column: row[column] for column in ("name", "verdict", "confidence", "score", "url", "sites")}
    return WeighedName(**fields, reason=_reason(row, first, model), evidence=evidence)


def _page_score(words: Sequence[str], scorer: Scorer) -> float:
    if BOTH not in words:
        return scorer(tuple(words))
    wording, subject, extras = (tuple(part.split()) for part in " ".join(words).split(BOTH))
    return both(scorer(wording), scorer(subject)) + scorer(extras)


def _reason(row: Row, first: Row, model: Model) -> str:
    if row["verdict"] == "chosen":
        return "the likeliest name"
    if row["verdict"] == "unlikely":
        return "the best there is, but more likely wrong than right"
    if row["verdict"] == "not specific":
        weightiest = min(
            ("boilerplate", "outvoted", "shared"), key=lambda name: model.crawl[name] * row[name]
        )
        return _FROM_THE_CRAWL[weightiest]
    leads = {
        name: model.crawl[name] * (first[name] - row[name])
        for name in ("score", "votes", "template", "specific")
    }
    return {
        "score": "the first name has better evidence on its page",
        "votes": "more sites give the first name",
        "template": "the first name stands where the site's other pages put theirs",
        "specific": "the first name is more specific to this identifier",
    }[max(leads, key=leads.__getitem__)]
