"""The entities that can be cited, as both formats of bibliography need them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ibex.errors import UsageError
from ibex.stats.filters import Filters, all_of
from ibex.stats.harvest import Harvest
from ibex.support.display import printable
from ibex.web.lexicon import not_names, plain
from ibex.web.people import clean_person

CITABLE = ("arxiv", "doi", "isbn", "issn", "pmid")
KEY_START = f"(?:{'|'.join(CITABLE)}):"
# What BibTeX or pandoc's Markdown would take for the end of a key.
_UNSAFE_IN_KEY = re.compile(r"[^A-Za-z0-9:./-]|(?<![A-Za-z0-9])[:./-]|[:./-]$")
_INITIALS = re.compile(r"(?:[A-Z]\.?){1,3}")
_SUFFIX = re.compile(r"(?:Jr|Sr)\.?|I{2,3}")


class Author(NamedTuple):
    family: str  # Or the whole of a name that has no parts, such as an organisation's.
    given: str = ""
    suffix: str = ""

    @classmethod
    def of(cls, name: str) -> "Author":
        words = (clean_person(name) or "").split()
        if len(words) < 2 or len(not_names().intersection(plain(name).split())) > (len(words) == 2):
            return cls(name)
        suffix = words.pop() if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else ""
        if _INITIALS.fullmatch(words[-1]) and not name.isupper():  # As in "Lind AB".
            return cls(" ".join(words[:-1]), words[-1], suffix)
        start = next((at for at in range(1, len(words)) if words[at].islower()), len(words) - 1)
        return cls(" ".join(words[start:]), " ".join(words[:start]), suffix)


class Work(NamedTuple):
    type: str
    id: str
    title: str
    authors: list[Author]
    year: int | None
    journal: str
    publisher: str
    et_al: bool = False

    @property
    def key(self) -> str:
        """The same in every export, and different for each identifier."""
        return f"{self.type}:" + _UNSAFE_IN_KEY.sub(lambda unsafe: f"_{unsafe[0].encode().hex()}", self.id)


def citable_types(harvest: Harvest, were_chosen: bool) -> list[str]:
    types = [name for name in harvest.types if name in CITABLE]
    if not types or (were_chosen and types != harvest.types):
        others = ", ".join(name for name in harvest.types if name not in CITABLE)
        raise UsageError(f"a bibliography holds the types {', '.join(CITABLE)}, and not {others}")
    return types


def works(harvest: Harvest, id_type: str, filters: Filters) -> Iterator[Work]:
    own, joined = filters.conditions(harvest, "entities", id_type)
    query = f"""SELECT id, name, journal, publisher, authors, year, et_al FROM {harvest.entities(id_type)}
                WHERE {all_of(own + joined)} {"ORDER BY id" if joined else ""}"""
    for *texts, authors, year, et_al in harvest.stream(query):
        identifier, title, journal, publisher = (printable(text or "") for text in texts)
        people = [Author.of(printable(name)) for name in authors or () if name]
        yield Work(id_type, identifier, title, people, year, journal, publisher, bool(people and et_al))
