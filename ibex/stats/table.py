"""What a report is asked for, and what it gives."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ibex.errors import UsageError

Row = tuple[Any, ...]
DEFAULT_TOP = 20
# Anything that may be an address, plain or escaped as in a URL or in HTML. Python and DuckDB both read it.
AT_SIGN = r"(?:[@＠﹫]|%(?:25)*40|(?i:%EF%BC%A0)|&#0*64;|&#[xX]0*40;|&commat;)"
_AT_SIGN = re.compile(AT_SIGN)
ADDRESS_MASK = "[address]"


def without_addresses(text: str) -> str:
    if not _AT_SIGN.search(text):
        return text
    return " ".join(ADDRESS_MASK if _AT_SIGN.search(word) else word for word in text.split())


@dataclass(frozen=True)
class Scope:
    """`top` rows are kept of each ranking; 0 keeps all. A row needs a count of `least`."""

    top: int = DEFAULT_TOP
    by: Literal["domain", "host"] = "domain"
    least: int = 1

    def __post_init__(self) -> None:
        if self.top < 0:
            raise UsageError(f"top must be 0 (all rows) or more, not {self.top}")
        if self.by not in ("domain", "host"):
            raise UsageError(f"by must be 'domain' or 'host', not {self.by!r}")

    @property
    def limit(self) -> int:
        return self.top or 2**62

    @property
    def grouping(self) -> str:
        return "host" if self.by == "host" else "site"


@dataclass
class Table:
    name: str
    title: str
    columns: Mapping[str, type]
    notes: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    lengths: dict[str, int] = field(default_factory=dict)  # Of each whole ranking, by what it is `of`.

    def add(self, rows: Iterable[Row]) -> None:
        # The one way into a report, so no report can show an address.
        for row in rows:
            self.rows.append(tuple(without_addresses(c) if isinstance(c, str) else c for c in row))

    def add_ranking(self, rows: Iterable[Row], length: int, what: str, of: str = "") -> None:
        """Add the head of a ranking of `length` rows, and say so if that is not all of it."""
        self.lengths[of] = length
        before = len(self.rows)
        self.add(rows)
        if (shown := len(self.rows) - before) < length:
            self.notes.append(f"Top {shown:,} of {length:,} {what}.")

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]
