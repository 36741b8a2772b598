"""The facts that `entities` has a column for. The schema, look-ups and exports all take them from here."""

from dataclasses import dataclass
from typing import Any, get_args, get_type_hints


@dataclass
class FactColumns:
    aliases: list[str] | None
    authors: list[str] | None
    year: int | None
    journal: str | None
    publisher: str | None
    brand: str | None
    et_al: bool | None  # True if the work has more authors than are listed.


FACT_TYPES: dict[str, Any] = {name: get_args(kind)[0] for name, kind in get_type_hints(FactColumns).items()}
