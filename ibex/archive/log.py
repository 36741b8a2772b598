"""What happened while a shard was read."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["ok", "damaged", "failed"]


@dataclass(frozen=True)
class Problem:
    uri: str
    offset: int | None
    url: str | None
    kind: str  # The reader's kinds are "damaged", "unreadable", "unreachable" and "refused".
    cause: str


@dataclass
class ReadLog:
    counters: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    bytes_read: int = 0  # Of the stored file, for progress.
    status: Status = "ok"
