"""How much a text looks like a person's name. This tells "Anna Berg" from "Quick Links"."""

from functools import lru_cache
from typing import NamedTuple

from ibex.web.lexicon import not_names, plain, word_list
from ibex.web.people import clean_person


class Looks(NamedTuple):
    shaped: bool
    given_first: bool
    given_last: bool  # As where the family name leads.
    family_last: bool
    not_name: bool  # A word such as "Office" or "GmbH" is in it.
    common_share: float

    @property
    def person(self) -> bool:
        return self.shaped and self.given_first and not self.not_name


@lru_cache(maxsize=256)  # A page asks several times about each name.
def looks_of(name: str) -> Looks:
    words = plain(name).replace("-", " ").split() or [""]
    given = word_list("given")
    return Looks(
        clean_person(name) is not None,
        words[0] in given,
        words[-1] in given,
        words[-1] in word_list("family"),
        not not_names().isdisjoint(words),
        len(word_list("common").intersection(words)) / len(words),
    )
