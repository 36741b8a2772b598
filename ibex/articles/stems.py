"""Look for many word stems at once."""

import re
from collections.abc import Iterable
from itertools import groupby


class Stems:
    """Groups of stems, one bit a group. A stem matches anywhere in a word, unless ^ or $ ties it to an end.

    The longest stem wins, so "update" hides the "date" in it.
    """

    def __init__(self, groups: Iterable[str]) -> None:
        self._bits: dict[str, int] = {}
        for place, group in enumerate(groups):
            for stem in group.split():
                self._bits[stem] = self._bits.get(stem, 0) | 1 << place
        # Sorted under their first letters, the stems are tried several times faster.
        ordered = sorted(self._bits, key=lambda stem: (stem[0], -len(stem)))
        branches = (
            f"{re.escape(first)}(?:{'|'.join(re.escape(stem[1:]) for stem in stems)})"
            for first, stems in groupby(ordered, key=lambda stem: stem[0])
        )
        self._pattern = re.compile("|".join(branches))

    def bits(self, word: str) -> int:
        bits = 0
        for stem in self._pattern.findall(f"^{word.lower()}$"):
            bits |= self._bits[stem]
        return bits
