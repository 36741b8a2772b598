"""What a search gives."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Hit:
    rank: int
    id: str
    url: str | None
    title: str
    score: float
    language: str
    snippet: str
    highlights: list[tuple[int, int]]  # Ranges of characters in the snippet.
    duplicates: list[str]  # The IDs of the first few.
    summary: str | None = None
    translation: str | None = None  # Of the snippet, into the query's language.
    near_copies: list[str] = field(
        default_factory=list
    )  # The IDs of the pages that are folded into this one.

    def pieces(self) -> list[tuple[str, bool]]:
        """The snippet, cut into what is highlighted and what is not."""
        cuts = [0, *(cut for span in self.highlights for cut in span), len(self.snippet)]
        return [(self.snippet[cuts[n] : cuts[n + 1]], n % 2 == 1) for n in range(len(cuts) - 1)]


@dataclass
class Results:
    query: str
    language: str
    hits: list[Hit]
    more: bool  # Whether there are hits after these.
    entities: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    suggestion: str | None = None  # The query with its misspelt words mended.
    is_language_sure: bool = False  # Else `language` is a guess from a few words.
