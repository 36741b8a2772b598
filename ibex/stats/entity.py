"""An entity with its attributes, as look-ups and exports give it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ibex.entities import FACT_TYPES, FactColumns
from ibex.stats.harvest import Harvest
from ibex.stats.votes import Attributes, voted_attributes
from ibex.support.display import csv_cell

COLUMNS = ("type", "id", "name", "confidence", "pages", "domains", "url", *FACT_TYPES)


class Names(list[str]):
    """A list that makes one harmless cell of CSV."""

    def __str__(self) -> str:
        return csv_cell(" | ".join(self))


@dataclass
class _Named:
    type: str
    id: str
    name: str | None
    confidence: float | None
    pages: int
    domains: int
    url: str | None


@dataclass
class Entity(FactColumns, _Named):
    attributes: Attributes


def entities(
    harvest: Harvest, id_type: str, ids: str | None = None, wanted: str = "true"
) -> Iterator[Entity]:
    """Stream entities in order of ID. `ids` is a condition on the ID alone, and `wanted` one on the rest."""
    voted = voted_attributes(harvest, id_type, ids or "true")
    upcoming = next(voted, None)
    query = f"SELECT {', '.join(COLUMNS[1:])} FROM {harvest.entities(id_type)} WHERE {wanted}"
    # The table is sorted, and a plain scan keeps that order. A join with chosen IDs does not.
    for row in harvest.stream(f"{query} AND {ids} ORDER BY id" if ids else query):
        while upcoming and upcoming[0] < row[0]:
            upcoming = next(voted, None)
        attributes = upcoming[1] if upcoming and upcoming[0] == row[0] else {}
        cells: list[Any] = [id_type, *(Names(cell) if type(cell) is list else cell for cell in row)]
        yield Entity(**dict(zip(COLUMNS, cells, strict=True)), attributes=attributes)
