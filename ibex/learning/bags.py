"""Texts as bags of hashed words, made for many texts at once. A linear model has a weight for each bucket."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibex.learning.forest import Ints

BITS = 18
BUCKETS = 1 << BITS

_IN_WORD = b"$abcdefghijklmnopqrstuvwxyz" + bytes(range(128, 256))
# All digits are alike, and so are all signs that stand between words.
_PLAIN = bytes(
    ord("0") if bytes([code]).isdigit() else lower * (lower in _IN_WORD)
    for code, lower in enumerate(bytes(range(256)).lower())
)
_STEM = 8  # Bytes of a word that count.
_STEM_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_STEM + 1)], np.uint64)
_FIELD_STEP = 40_503
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Bags(NamedTuple):
    """One entry for each word."""

    buckets: Ints
    texts: Ints  # The number of its text.
    text_count: int

    def sums(self, values: NDArray) -> NDArray:
        """For each text, the sum of a value of each of its words."""
        return np.bincount(self.texts, values, self.text_count)

    def sizes(self) -> Ints:
        return np.bincount(self.texts, minlength=self.text_count)

    def shares(self) -> NDArray:
        """Of each word. They give every text, short or long, a vector of about one length."""
        return ((self.sizes() + 1) ** -0.5).take(self.texts)

    def as_fields(self) -> "Bags":
        """Each word once in its text, and in a bucket that differs from text to text."""
        keys = np.sort(self.texts << BITS | (self.buckets + self.texts * _FIELD_STEP) & (BUCKETS - 1))
        keys = np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])
        return Bags(keys & (BUCKETS - 1), keys >> BITS, self.text_count)


@dataclass(frozen=True)
class WordWeights:
    buckets: NDArray[np.int32]  # Those that have weights.
    weights: NDArray[np.float16]  # [bucket, output]

    def __post_init__(self) -> None:
        if len(self.buckets) != len(self.weights) or not np.all(
            (self.buckets >= 0) & (self.buckets < BUCKETS)
        ):
            raise ValueError("the buckets do not fit their weights")

    @classmethod
    def of_table(cls, table: NDArray) -> "WordWeights":
        buckets = np.flatnonzero(table.any(axis=1))
        return cls(buckets.astype(np.int32), table[buckets].astype(np.float16))

    def arrays(self) -> dict[str, NDArray]:
        return {"buckets": self.buckets, "weights": self.weights}

    def of(self, bags: Bags) -> NDArray[np.float32]:
        """[word, output]"""
        rows, weights = self._table
        return weights.take(rows.take(bags.buckets), axis=0)

    @cached_property
    def _table(self) -> tuple[NDArray, NDArray[np.float32]]:
        rows = np.zeros(BUCKETS, np.min_scalar_type(len(self.buckets)))
        rows[self.buckets] = np.arange(1, len(self.buckets) + 1)
        return rows, np.pad(self.weights.astype(np.float32), ((1, 0), (0, 0)))


def bags_of(texts: Sequence[str]) -> Bags:
    """A capital after a small letter starts a word, as in class names."""
    joined = "\x1e".join(["", *texts, "\0" * _STEM])
    if joined.count("\x1e") > len(texts) + 1:
        return bags_of([text.replace("\x1e", " ") for text in texts])
    source = joined.encode(errors="replace")
    plain = source.translate(_PLAIN)
    given, codes = np.frombuffer(source, np.uint8), np.frombuffer(plain, np.uint8)
    in_word = codes > 0
    is_hump = (given[1:] + np.uint8(32) == codes[1:]) & (given[:-1] - np.uint8(ord("a")) < 26) & in_word[1:]
    starts = ((in_word[1:] > in_word[:-1]) | is_hump).nonzero()[0] + 1
    ends = ((in_word[1:] < in_word[:-1]) | is_hump).nonzero()[0] + 1
    stems = np.ndarray(len(plain) - _STEM + 1, "<u8", plain, strides=(1,))[starts]
    stems &= _STEM_MASKS.take(ends - starts, mode="clip")
    firsts = starts.searchsorted((given == 0x1E).nonzero()[0])
    owners = np.arange(len(texts)).repeat(firsts[1:] - firsts[:-1])
    return Bags((stems * _MIX >> np.uint64(64 - BITS)).astype(np.intp), owners, len(texts))
