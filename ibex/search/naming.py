"""The entities that a query names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ibex import stats
from ibex.search.entities import Entities, name_key
from ibex.search.query import MOST_KEYWORDS
from ibex.search.text.words import words

_MOST_COMPARED = 200


@dataclass(frozen=True)
class Namesakes:
    keys: list[str]  # Those that a page is about come first, and then the best known.
    name: str  # As `name_key` gives it.
    share: float  # How much of the query the name is.


def namesakes(
    query: Sequence[str], entities: Entities, is_expression: Callable[[Sequence[str], list[str]], bool]
) -> Namesakes | None:
    """The entities whose name is the longest run of the words, if the other words leave it a name.

    `is_expression` tells whether pages without these entities have a run of words.
    """
    for others in range(min(len(query) // 2, MOST_KEYWORDS) + 1 if query else 0):
        for start in range(others + 1):
            end = start + len(query) - others
            if not (keys := entities.named(name := name_key(query[start:end]))):
                continue
            rest = {*query[:start], *query[end:]}
            keys, unshown = _showing_most(rest, keys, entities) if rest else (keys, rest)
            # "War" is not meant by "Cold War", "New York" by "New York Times", nor "Phone 16" by "Phone 17".
            longer = [query[start - 1 : end]] * (start > 0) + [query[start : end + 1]] * (end < len(query))
            if not unshown or (
                _has_several_words(query[start:end], name)
                and not any(map(str.isdigit, "".join(unshown)))
                and not any(is_expression(run, keys) for run in longer)
            ):
                return Namesakes(keys, name, (end - start) / len(query))
    return None


def _has_several_words(run: Sequence[str], name: str) -> bool:
    """An article does not count."""
    return name != name_key(run[-1:])


def _showing_most(asked: set[str], keys: list[str], entities: Entities) -> tuple[list[str], set[str]]:
    """The entities whose cards show the most of the words, such as a colour or an author, and the words that
    they lack. The shortest names come first."""
    cards = {key: entities.card(key) for key in keys[:_MOST_COMPARED]}
    unshown = {key: asked - _words_on(card) for key, card in cards.items()}
    if (fewest := min(unshown.values(), key=len)) == asked:
        return keys, asked
    best = [key for key in cards if unshown[key] == fewest]
    return sorted(best, key=lambda key: len(cards[key]["name"].split())), fewest


def _words_on(card: dict[str, Any]) -> set[str]:
    values = [value for _, value in stats.card_details(card | {"offers": []})]
    return set(words(" ".join([card["type"], card["name"], *values])))
