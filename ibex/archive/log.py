"""What happened while a shard was read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Status = Literal["ok", "damaged", "failed"]
SKIPPED_REVISITS = "skipped_revisits"
SKIPPED_PDF = "skipped_pdf"
_WORDS = {SKIPPED_PDF: "PDF (--pdf reads them)"}


@dataclass(frozen=True)
class Problem:
    uri: str
    offset: int | None
    url: str | None
    kind: str  # The reader's kinds are "damaged", "unreadable", "unreachable" and "refused".
    cause: str


class Revisit(NamedTuple):
    url: str
    date: str | None
    capture_key: int  # Of its original's URL and date. Either key is 0 if the record does not tell.
    payload_key: int


@dataclass
class ReadLog:
    counters: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    bytes_read: int = 0  # Of the stored file, for progress.
    status: Status = "ok"
    # Its server told too little to be sure that the file was whole, or is still the same.
    is_unconfirmed: bool = False
    # These are filled only for a caller who sets them to a list.
    originals: list[tuple[int, int, int]] | None = None  # The offset and keys of what a revisit may point to.
    revisits: list[Revisit] | None = None
    fetched: list[bytes] | None = None  # The records that an index chose, as gzip members.

    def add(self, other: "ReadLog") -> None:
        self.counters.update(+other.counters)
        self.problems += other.problems

    def damaged(self, uri: str, offset: int | None, url: str | None, cause: str) -> None:
        self.problems.append(Problem(uri, offset, url, "damaged", cause))
        if self.status == "ok":
            self.status = "damaged"


def skipped_counts(counters: Mapping[str, int]) -> dict[str, int]:
    """What was passed over, by its name in words."""
    return {
        _WORDS.get(name) or name.removeprefix("skipped_").replace("_", " ").replace("pdf", "PDF"): count
        for name, count in counters.items()
        if name.startswith("skipped_")
    }


class Unreadable(Exception):
    """The bytes are there, but are not what they should be. The message is the cause."""

    kind = "unreadable"


class Unreachable(Exception):
    """The bytes cannot be had. The message is the cause, and holds no credentials."""

    kind = "unreachable"
