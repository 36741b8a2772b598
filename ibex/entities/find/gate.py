"""The places in a page's source that may hold an identifier. Most pages have none."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import hyperscan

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
        gated = [kind for kind in types if kind.clues is not None]
        patterns, self._meanings = [_ENCODED_DIGIT], [(gated, False)]
        for kind in gated:
            for clue in kind.clues or ():
                patterns.append(clue.replace("~+", f"{_INTERRUPTION}+").replace("~", f"{_INTERRUPTION}*"))
                self._meanings.append(([kind], False))
            if kind.label and kind.needs_label:
                patterns.append("(?i)" * bool(kind.label.flags & re.IGNORECASE) + kind.label.pattern)
                self._meanings.append(([kind], True))
        try:
            self._scanner = Scanner(patterns)
        except hyperscan.error as error:
            raise UsageError(f"Hyperscan refuses the CLUES or LABEL of a type: {error}") from error

    def hits(self, source: bytes) -> dict[IdType, Hits | None]:
        """The types to look for. One with no clue has None, and must be looked for everywhere."""
        found: dict[IdType, Hits] = {}
        for end, number in self._scanner.scan(source):
            kinds, is_label = self._meanings[number]
            for kind in kinds:
                if kind not in found:
                    found[kind] = Hits([], [])
                found[kind][is_label].append(end - 2 if source[end - 1] == _TAG_OPENS else end - 1)
        return {**self._ungated, **found}
