"""Changes that a user has made to a result, which every later run and merge must keep."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import pyarrow as pa


class Eraser(Protocol):
    """Takes something out of all that a job stores. It is sent to workers.

    The methods that take rows return the same object if they change nothing, and changing twice is as once.
    """

    @property
    def digest(self) -> str: ...

    @property
    def columns(self) -> Collection[str]:
        """Those that show whether rows need a change."""

    def erased_text(self, text: str) -> str: ...

    def erased_part(self, part: str, rows: pa.Table) -> pa.Table:
        """The journal knows rows by their numbers, so an erased one stays, with null in every column."""

    def erased_table(self, table: str, partition: str, rows: pa.Table) -> pa.Table: ...


class Edits(Protocol):
    @property
    def digest(self) -> str: ...

    @property
    def eraser(self) -> Eraser | None: ...

    def touches(self, table: str, partition: str, first: str, last: str) -> bool:
        """Whether `edited` may change rows whose first column lies between these values."""

    def edited(self, table: str, partition: str, rows: pa.Table) -> pa.Table: ...

    def save(self) -> None:
        """Called before a result that shows the edits is published."""
