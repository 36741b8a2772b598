"""The places in a page's source that may hold an identifier. Most pages have none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import hyperscan

from ibex.entities.find.outline import LANDMARKS, Landmarks
from ibex.entities.find.scanner import Scanner
from ibex.errors import UsageError
from ibex.ids import IdType

_INTERRUPTION = r"(?:<[^<>]*>|\xc2\xad|\xe2\x80\x8b|&shy;|&#8203;)"
_ENCODED_DIGIT = r"&#0*(?:4[89]|5[0-7])[^\d]|&#[xX]0*3\d[^\da-fA-F]"
_TAG_OPENS = ord("<")  # A pattern may end with the start of the next tag.


class Hits(NamedTuple):
    """Offsets within the matches, in order."""

    clues: list[int]
    labels: list[int]


class Gate:
    def __init__(self, types: Sequence[IdType]) -> None:
        self._ungated = dict.fromkeys(kind for kind in types if kind.clues is None)
        self._gated = [kind for kind in types if kind.clues is not None]
        # The landmarks come along, since a second pass would cost more than they do on pages with no hits.
        groups = [[f"(?i){pattern}"] for pattern in LANDMARKS.values()] + [[_ENCODED_DIGIT]]
        for kind in self._gated:
            groups += _clues_of(kind), _labels_of(kind)
        try:
            self._scanner = Scanner(groups)
        except hyperscan.error as error:
            raise UsageError(f"Hyperscan refuses the CLUES or LABEL of a type: {error}") from error

    def scan(self, source: bytes) -> tuple[dict[IdType, Hits | None], Landmarks]:
        """The types to look for. One with no clue has None, and must be looked for everywhere."""
        ends = self._scanner.scan(source)
        encoded, *of_types = ends[len(LANDMARKS) :]
        found: dict[IdType, Hits | None] = dict(self._ungated)
        for kind, clues, labels in zip(self._gated, of_types[::2], of_types[1::2], strict=True):
            if clues or labels or encoded:
                found[kind] = Hits(_within(source, sorted(clues + encoded)), _within(source, labels))
        return found, dict(zip(LANDMARKS, ends, strict=False))


def _clues_of(kind: IdType) -> list[str]:
    return [
        clue.replace("~+", f"{_INTERRUPTION}+").replace("~", f"{_INTERRUPTION}*") for clue in kind.clues or ()
    ]


def _labels_of(kind: IdType) -> list[str]:
    if not (kind.label and kind.needs_label):
        return []
    return ["(?i)" * bool(kind.label.flags & re.IGNORECASE) + kind.label.pattern]


def _within(source: bytes, ends: list[int]) -> list[int]:
    return [end - 2 if source[end - 1] == _TAG_OPENS else end - 1 for end in ends]
