"""What one page says of one thing. It is stored as one JSON text, so that it is only ever chosen whole."""

from collections.abc import Collection
from typing import Any

import orjson

from ibex.engine.tables.parquet import well_formed

Facts = dict[str, Any]  # By the columns of `entities`. An unknown fact is left out.

# Every edition, version and variant of a work has these in common. It has its own year and publisher.
OF_THE_WORK = frozenset({"authors", "journal", "brand", "aliases"})
FIELDS_OF_THING = {
    "paper": frozenset({"authors", "year", "journal", "publisher"}),
    "book": frozenset({"authors", "year", "publisher"}),
    "product": frozenset({"brand"}),
    "chemical": frozenset({"aliases"}),
}
# Beside the facts: whether the page is about the thing, and whether its markup ties them to the identifier.
OWN, STATED = "own", "stated"


def add_missing(facts: Facts, more: Facts, fields: Collection[str]) -> None:
    for field, value in more.items():
        if value and field in fields:
            facts.setdefault(field, value)


def encoded(facts: Facts) -> str:
    try:
        return orjson.dumps(facts).decode()
    except orjson.JSONEncodeError:  # Half a character, from a JSON escape.
        return encoded({field: well_formed(value) for field, value in facts.items()})


def decoded(text: str) -> Facts:
    return orjson.loads(text)
