"""One place where a page holds an identifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ibex.entities.find.lines import Lines
from ibex.ids import IdType

Where = Literal["text", "link", "attribute", "meta", "data"]


@dataclass(slots=True)
class Stated:
    """A name that markup, data or a link ties to the identifier."""

    name: str
    evidence: tuple[str, ...]
    is_firm: bool = False  # So sure that the text around the identifier need not be read.


@dataclass(slots=True)
class Sighting:
    kind: IdType
    id: str
    spelling: str
    where: Where
    is_explicit: bool  # Printed, or under a label: not merely part of an address.
    position: int  # In the source: the end of the tag's name, or the start of the stretch of text.
    stated: Sequence[Stated] = ()
    link_text: str = ""  # Of a link to the thing's own page, if it may be a name.
    edition: str = ""  # Its text, if that only names a format: "Paperback".
    wraps_card: bool = False  # Whether it is such a link, around several blocks of text.
    # Its place in the visible text, if that was parsed.
    lines: Lines | None = None
    start: int = 0


def any_firm(stated: Sequence[Stated]) -> bool:
    for each in stated:  # noqa: SIM110 (several times as fast as a generator)
        if each.is_firm:
            return True
    return False
