"""What a field's values are like, as vectors: their words, shape, length, magnitude and kind."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from ibex.attributes.likeness.words import row_of, unit, vectors_at
from ibex.attributes.templates.kinds import KINDS, values_in

_READ = 80  # Characters of a value that are compared.
_SHAPES = 512
_WORD_OR_END = re.compile(r"[^\W\d_]+|\n")
_NUMBER = re.compile(r"\d+(?:,\d{3})*")
_YEARS = re.compile(r"(?:(?:1[89]|20)\d\d\n?)+")
_DATE, _PHONE = map(KINDS.index, ("date", "phone"))
_END, _LOWER, _UPPER, _FIGURE, _SPACE, _OTHER = range(6)


@cache
def _character_classes() -> np.ndarray:
    """By code point. Each ASCII mark is a class of its own; all from 0x3000 on count as letters."""

    def class_of(character: str) -> int:
        if character.isalpha():
            return _UPPER if character.isupper() else _LOWER
        if character.isdigit():
            return _FIGURE
        if character in "$€£¥₹":
            return ord("$")
        return {"\n": _END, " ": _SPACE}.get(
            character, ord(character) if " " < character < "\x7f" else _OTHER
        )

    return np.array([*(class_of(chr(code)) for code in range(0x3000)), _LOWER])


class Comparison(NamedTuple):
    words: np.ndarray  # The cosine of the words' meanings.
    kind: np.ndarray
    magnitude: np.ndarray
    quantity: np.ndarray  # Both are dates, say, or numbers of one size, however differently they are spelt.
    meaning: np.ndarray  # The best of these.


class Content:
    """Row i of each array describes `groups[i]`, a list of values that is not empty."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        groups = [list(dict.fromkeys(group)) for group in groups]
        count, sizes = len(groups), np.array(list(map(len, groups)))
        starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(count), sizes)
        values = list(chain.from_iterable(groups))
        self.sizes, self._owner = sizes, owner
        self._text = "\n".join([value[:_READ] for value in values]) + "\n"

        lengths = np.log(np.fromiter(map(len, values), float) + 1)
        self.length = np.add.reduceat(lengths, starts) / sizes
        self.length_spread = np.add.reduceat(np.abs(lengths - self.length[owner]), starts) / sizes

        codes = np.frombuffer(self._text.encode("utf-32-le"), "<u4")
        self._classes = _character_classes()[np.minimum(codes, 0x3000)]
        ends = self._classes == _END
        self._character_owners = owner[np.cumsum(ends) - ends]
        mix = self._histogram(self._character_owners, np.minimum(self._classes, _OTHER), _OTHER + 1)[:, 1:]
        self.mix = np.sqrt(mix / mix.sum(axis=1, keepdims=True))

        self._read_words()
        self.magnitude = np.full(count, np.nan)
        self.kinds = np.zeros((count, len(KINDS)))
        has_digits = (mix[:, _FIGURE - 1] > 0).tolist()
        for index in np.flatnonzero(self.length < 4.2).tolist():
            if has_digits[index] or any("." in value for value in groups[index][:3]):
                self._read_figures(index, groups[index][:3], has_digits[index])

    def _histogram(self, owners: np.ndarray, keys: np.ndarray, width: int) -> np.ndarray:
        counts = np.bincount(owners * width + keys, minlength=len(self.sizes) * width)
        return counts.reshape(-1, width).astype(np.float32)

    @cached_property
    def shape(self) -> np.ndarray:
        """Hashed pairs and triples of runs of one character class. The length of a run of digits counts."""
        runs = np.flatnonzero(np.diff(self._classes, prepend=-1))
        run = self._classes[runs]
        lengths = np.diff(runs, append=len(self._classes))
        figures = np.where(run == _FIGURE, 128 + np.minimum(lengths, 14), run)
        pairs = np.roll(figures, 1) * 149 + figures
        triples = (np.roll(run, 2) * 149 + np.roll(run, 1)) * 149 + run + 1_000_003
        triples = np.where(np.roll(run, 1) == _END, run + 999_983, triples)
        grams = (np.concatenate([pairs, triples]) * 2654435761 >> 11) % _SHAPES
        return unit(np.sqrt(self._histogram(np.tile(self._character_owners[runs], 2), grams, _SHAPES)))

    def _read_words(self) -> None:
        rows = np.fromiter(map(row_of, _WORD_OR_END.findall(self._text.lower())), np.int64)
        ends = rows == row_of("\n")
        self.word_rows = rows[~ends]
        self.word_owners = owners = self._owner[np.minimum(np.cumsum(ends), len(self._owner) - 1)][~ends]
        self.has_words = np.zeros(len(self.sizes), bool)
        self.meaning = np.zeros((len(self.sizes), vectors_at([0]).shape[1]), np.float32)
        if len(owners):
            firsts = np.flatnonzero(np.diff(owners, prepend=-1))
            sums = np.add.reduceat(vectors_at(self.word_rows).T.copy(), firsts, axis=1).T
            self.has_words[owners[firsts]] = True
            self.meaning[owners[firsts]] = unit(sums)

    def compare(self, other: "Content") -> "Comparison":
        """Each of our groups with each of the other's."""
        apart = np.nan_to_num(np.abs(self.magnitude[:, None] - other.magnitude), nan=9)
        magnitude = (other.mix[:, 2] > 0.45) * np.exp(-apart) * (self.mix[:, [2]] > 0.4)
        kind, words = self.kinds @ other.kinds.T, self.meaning @ other.meaning.T
        quantity = np.maximum(kind, 0.7 * magnitude**2)
        wordless = ~self.has_words[:, None] & ~other.has_words
        return Comparison(
            words, kind, magnitude, quantity, np.maximum(words, np.maximum(0.4 * wordless, 0.6 * quantity))
        )

    def _read_figures(self, index: int, values: Sequence[str], has_digits: bool) -> None:
        text = "\n".join(values)
        if has_digits:
            numbers = sorted(
                float(match[0][:20].replace(",", "")) for match in map(_NUMBER.search, values) if match
            )
            if numbers:
                self.magnitude[index] = np.log1p(numbers[len(numbers) // 2])
            figures = sum(map(str.isdigit, values[0]))
            if figures > max(8, 0.7 * len(values[0])):  # A code, whose length says more than its value.
                self.magnitude[index] = 3 * figures
        for column, kind in enumerate(KINDS):
            if has_digits or kind == "address":
                matched = sum(map(len, values_in(text, kind)))
                self.kinds[index, column] = matched / (len(text) - len(values) + 1)
        if not has_digits:
            return
        if _YEARS.fullmatch(text):
            self.kinds[index, _DATE] = 0.8
        if self.kinds[index, _DATE] > 0.5 or self.kinds[index, _PHONE] > 0.5:
            self.magnitude[index] = np.nan

    def word_shares(self, rows: np.ndarray) -> np.ndarray:
        """For each group and each of the sorted `rows`, about what share of its values hold that word."""
        shares = np.zeros((len(self.sizes), len(rows)), np.float32)
        known = np.isin(self.word_rows, rows)
        np.add.at(shares, (self.word_owners[known], np.searchsorted(rows, self.word_rows[known])), 1)
        return np.minimum(shares / self.sizes[:, None], 1)
