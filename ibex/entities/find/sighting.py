"""One place where a page holds an identifier."""

from dataclasses import dataclass, field
from typing import Literal

from ibex.entities.find.lines import Lines
from ibex.ids import IdType
from ibex.web import Element

Where = Literal["text", "link", "attribute", "meta", "data"]


@dataclass(slots=True)
class Stated:
    """A name that markup or data ties to the identifier."""

    name: str
    evidence: tuple[str, ...]


@dataclass(slots=True)
class Sighting:
    kind: IdType
    id: str
    where: Where
    labelled: bool
    position: int  # In the source; for text, that of its stretch.
    stated: list[Stated] = field(default_factory=list)
    # Its place in the visible text, if that was parsed.
    lines: Lines | None = None
    start: int = 0
    end: int = 0
    element: Element | None = None  # Whose attribute holds it.
