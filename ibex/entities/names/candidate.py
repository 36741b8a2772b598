"""A possible name, and the evidence for it."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["markup", "headline", "nearby"]


@dataclass(slots=True)
class Candidate:
    name: str
    key: str  # The same for all spellings of the name.
    source: Source
    evidence: tuple[str, ...]  # Each word has a weight in the model.
    slot: str  # Its place in the page's template.
    score: float = 0.0

    @property
    def is_subject(self) -> bool:
        """Whether it names what the page is about."""
        return not {"headline", "also_headline", "h1"}.isdisjoint(self.evidence)
