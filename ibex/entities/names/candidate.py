"""A possible name, and the evidence for it."""

from dataclasses import dataclass


@dataclass(slots=True)
class Candidate:
    name: str
    key: str  # The same for all spellings of the name.
    # Each word has a weight. The first is the source: markup, link_name, headline or nearby.
    evidence: tuple[str, ...]
    slot: str  # Its place in the page's template.
    score: float

    @property
    def is_subject(self) -> bool:
        """Whether it names what the page is about."""
        return self.evidence[0] == "headline" or "also_headline" in self.evidence
