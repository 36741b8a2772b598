"""Candidates for the authors, one for each name in a byline or in the markup, and the choice among them."""

import re
from collections.abc import Iterable

from ibex.articles.fields.bylines import (
    Byline,
    bare_bylines,
    declared_bylines,
    far_bylines,
    labelled_bylines,
    marked_bylines,
)
from ibex.articles.fields.candidates import Candidate, Candidates, Choices, Ranked
from ibex.articles.fields.names import MAX_BYLINE, names_in
from ibex.articles.fields.people import looks_of
from ibex.articles.reading import Located
from ibex.web import letters, squeeze
from ibex.web.people import clean_person

_AS_AUTHOR = ("label", "author", "byline", "profile")
_DECLARED = ("item", "page", "meta", "other meta", "script")
_SIGNS = (
    *_AS_AUTHOR,
    *_DECLARED,
    "late label",
    "other role",
    "name",
    "bare",
    "dated",
    "signed",
    "later in list",
)
_TEAM = re.compile(r"team|staff|reda[kc]|rédac|editor|desk|news|press|media")
_WEAK = ("bare", "name", "signed")
_OPENING_BLOCKS = 15
_MOST_CITED = 10_000


def cited_authors(page: Located) -> list[str]:
    """A paper's citation tags name all its authors, one in each, so there is nothing to choose."""
    names = []
    for tag in page.reading.declared.meta.get("citation_author", ())[:_MOST_CITED]:
        for name in squeeze(tag[:MAX_BYLINE]).split(";"):
            family, _, given = name.strip(" ,").partition(",")
            names.append(clean_person(name) or clean_person(f"{given} {family}") or name.strip(" ,"))
    names, half = list(filter(None, names)), len(names) // 2
    # Two authors may share a name, but some pages hold all their tags twice.
    return names[:half] if half > 1 and names[:half] == names[half:] else names


def author_choices(page: Located) -> Choices:
    declared, texts = page.reading.declared, page.reading.measures.texts
    found = Candidates(page, _SIGNS)
    read: dict[str, list[tuple[str, str]]] = {}

    def add(bylines: Iterable[Byline]) -> None:
        for byline, signs, block in bylines:
            if byline not in read:
                read[byline] = [(letters(name), name) for name in names_in(byline)]
            for place, (key, name) in enumerate(read[byline]):
                if signs[0] in _WEAK and looks_of(name).not_name and not _TEAM.search(name.lower()):
                    continue
                found.add(key, name, [*signs, "later in list"] if place else signs, block)
                if len(read[byline]) > 1 and key in found.by_key:
                    found.by_key[key].lists.add(byline)

    add((*declared_bylines(page), *labelled_bylines(page)))
    # Where the markup and the byline name the same people, there is no need to look further.
    if not found.by_key or not all(_in_byline(page, each) and each.has(_DECLARED) for each in found):
        add(marked_bylines(page))
        if not any(
            each.has(_AS_AUTHOR) and _at_head(page, each) and looks_of(each.value).shaped for each in found
        ):
            add((*bare_bylines(page), *far_bylines(page)))

    margin = {place: texts[place][:MAX_BYLINE].lower() for place in page.margins} if found.by_key else {}
    for candidate in found:
        name = candidate.value.lower()
        candidate.blocks.update([place for place, text in margin.items() if name in text])
    title = declared.title.lower()
    people = sum([looks_of(each.value).person for each in found])
    shown_people = sum([looks_of(each.value).person for each in found if each.blocks])
    # Pages that are no posts seldom name an author.
    of_page = (
        bool(declared.articles),
        "article:published_time" in declared.meta,
        page.span[1] - page.span[0],
    )
    opening = " ".join(texts[page.span[0] : page.span[0] + _OPENING_BLOCKS])[:5000]

    def describe(key: str, candidate: Candidate) -> list[float]:
        name, lower = candidate.value, candidate.value.lower()
        words, looks = name.split(), looks_of(name)
        return [
            len(words),
            sum([word[0].islower() for word in words]) / len(words),
            *looks,
            looks.person,
            looks.person + looks.family_last + looks.given_first - looks.not_name,
            people - looks.person,
            shown_people - (looks.person and bool(candidate.blocks)),
            *of_page,
            name.isupper(),
            _TEAM.search(lower) is not None,
            declared.likeness_to_site(key),
            lower in title,
            opening.count(name),
            # Words that the article also writes in lower case are seldom names.
            sum([word in opening for word in lower.split() if len(word) > 3]) / len(words),
            sum([key in other for other in found.by_key]),
            sum([other in key for other in found.by_key]),
        ]

    return found.choices(describe)


def pick_authors(page: Located, ranked: Ranked, threshold: float) -> tuple[list[str], float | None]:
    """The likeliest name and its co-authors, in the page's order, and the chance that it is right."""
    ranked = [(chance, each) for chance, each in ranked if chance >= _least_chance(page, each)]
    # Where given names have an element of their own, "Ann B." is only the start of a name.
    ranked = [
        pair for pair in ranked if not any(_is_cut_from(pair[1].value, each.value) for _, each in ranked)
    ]
    if not ranked:
        return [], None
    if not any(block in page.margins for block in ranked[0][1].blocks):
        bylined = [(chance, each) for chance, each in ranked if _in_byline(page, each)]
        if bylined:
            # A byline beats a name that readers do not see by the article. It was that rival that made the
            # byline look doubtful, so it takes over the rival's chance.
            ranked = [(ranked[0][0], bylined[0][1]), *bylined[1:]]
    if _is_the_site(page, ranked[0][1]):
        people = [(chance, each) for chance, each in ranked if chance >= 0.1 and _is_credited(page, each)]
        if people:  # The site's own name is a default, wherever it stands.
            ranked = people
    confidence, best = ranked[0]
    if confidence < threshold:
        return [], None
    chosen, words = [best], set(best.value.lower().split())
    for chance, other in ranked[1:]:
        own = set(other.value.lower().split())
        if _is_co_author(page, other, chance / confidence, best) and not (own <= words or words <= own):
            chosen.append(other)
            words |= own
    return [each.value for each in sorted(chosen, key=lambda each: each.order)], round(confidence, 3)


def is_plainly_author(candidate: Candidate) -> bool:
    declared = candidate.has(("item", "page")) and looks_of(candidate.value).given_first
    return declared or sum(sign in candidate.signs for sign in _AS_AUTHOR) > (
        not looks_of(candidate.value).given_first
    )


def _is_cut_from(name: str, other: str) -> bool:
    return len(name.rpartition(" ")[2].rstrip(".")) == 1 and other.startswith(f"{name} ")


def _least_chance(page: Located, candidate: Candidate) -> float:
    """A name that nothing calls the author's is often a place, a button or someone in the story."""
    looks = looks_of(candidate.value)
    if not candidate.has((*_AS_AUTHOR, *_DECLARED, "late label")):
        headline = page.reading.headline
        is_subject = headline is not None and candidate.value == page.reading.measures.texts[headline]
        if (looks.not_name or is_subject) and "dated" not in candidate.signs:
            return 1
        return (0.2 if "dated" in candidate.signs else 0.35) if looks.person else 0.5
    is_default = not looks.person and not any(block in page.margins for block in candidate.blocks)
    return 0.3 if is_default else 0


def _is_co_author(page: Located, other: Candidate, relative_chance: float, best: Candidate) -> bool:
    if other.lists & best.lists:
        return relative_chance >= (0.1 if looks_of(other.value).given_first else 0.5)
    # Co-authors are named in the same way: declared side by side, or shown side by side.
    beside = any(abs(one - two) <= 4 for one in other.blocks for two in best.blocks if one in page.margins)
    declared_alike = any(sign in other.signs and sign in best.signs for sign in _DECLARED)
    return relative_chance >= 0.5 and (beside or declared_alike) and "other role" not in other.signs


def _is_the_site(page: Located, candidate: Candidate) -> bool:
    likeness = page.reading.declared.likeness_to_site(letters(candidate.value))
    return likeness > 0.8 and not looks_of(candidate.value).person


def _is_credited(page: Located, candidate: Candidate) -> bool:
    shown = any(block in page.margins for block in candidate.blocks) and "other role" not in candidate.signs
    return shown and candidate.has(_AS_AUTHOR) and looks_of(candidate.value).person


def _at_head(page: Located, candidate: Candidate) -> bool:
    return any(page.top - 3 <= block <= max(page.top + 3, page.span[0]) for block in candidate.blocks)


def _in_byline(page: Located, candidate: Candidate) -> bool:
    """Whether a person's name stands, labelled as the author, at the head of the article."""
    labelled = candidate.has(("label", "byline")) and "other role" not in candidate.signs
    return labelled and _at_head(page, candidate) and looks_of(candidate.value).shaped
