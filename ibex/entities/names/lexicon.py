"""A small model of text: how much each word and phrase belongs to titles, products, people, menus and so on.

It is a naive Bayes table over hashes. A site adds only a few counts to a word, however many pages it has.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ibex.entities.names.tokens import Hashes, Ints, Tokens, mixed

KINDS = (
    *("menu", "button", "label", "variant", "lower_case"),
    *("book", "paper", "product", "chemical", "person", "organisation", "source", "place"),
)
BITS = 19
SCALE = 16  # Of the stored whole numbers.
_PRIOR_SITES = 3
_PHRASE = np.uint64(0x5851F42D4C957F2D)


def buckets(hashes: Hashes) -> Ints:
    return (hashes >> np.uint64(64 - BITS)).astype(np.intp)


def phrase_buckets(hashes: Hashes) -> Ints:
    return buckets(mixed(hashes + _PHRASE))


@dataclass(frozen=True)
class Lexicon:
    words: NDArray[np.int8]  # [bucket, kind]: log odds. A last column has the log of the word's sites.
    phrases: NDArray[np.int8]  # [bucket]: the log of the sites that have it as a whole line or link.

    @classmethod
    def of_counts(cls, words: NDArray, phrases: NDArray) -> "Lexicon":
        """What was seen only once is left out."""
        total = words.sum(axis=1)
        known = np.flatnonzero(total > 1)
        shares = (words.sum(axis=0) + 1) / (total.sum() + 1)
        expected = total[known, None] * shares
        odds = np.log((words[known] + _PRIOR_SITES * shares) / (expected + _PRIOR_SITES * shares))
        table = np.zeros((1 << BITS, len(KINDS) + 1), np.int8)
        table[known] = _stored(np.column_stack([odds, np.log(total[known])]))
        return cls(table, _stored(np.log(np.maximum(phrases, 1))))

    def of_words(self, tokens: Tokens) -> NDArray[np.int8]:
        """[word, kind]. An unknown word is judged by its ending, and keeps a count of 0."""
        rows = self.words.take(buckets(tokens.hashes), axis=0)
        unknown = np.flatnonzero(rows[:, -1] == 0)
        rows[unknown, :-1] = self.words.take(buckets(tokens.endings().take(unknown)), axis=0)[:, :-1]
        return rows


def _stored(values: NDArray) -> NDArray[np.int8]:
    return np.clip(np.rint(values * SCALE / 2) * 2, -126, 126).astype(np.int8)
