"""Pages as arrays of term numbers, so that features are a few array operations a query."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from ibex.search.store.document import FIELDS
from ibex.search.store.postings import Postings
from ibex.search.text.languages import stop_word_test
from ibex.search.text.words import Memo, term_of, words

# Of each field. Matches further down count through the first stage's score.
READ_CHARACTERS = 12_000
_MOST_TERMS = 500_000


@dataclass(frozen=True)
class Tokens:
    """The words of some pages, one after another."""

    terms: NDArray[np.int32]
    slots: NDArray[np.int64]  # Of each word: page * len(FIELDS) + field.
    lengths: NDArray[np.float64]  # [page, field]


class Lexicon:
    def __init__(self, postings: Postings) -> None:
        self._postings = postings
        self._forget()

    def _forget(self) -> None:
        self.numbers: dict[str, int] = {}
        self._pages = array("f")
        self._readers = cache(lambda tag: Memo(partial(self._packed, tag)).__getitem__)

    def tokens(self, pages: Sequence[tuple[Sequence[str], str]]) -> Tokens:
        """Takes the fields and the tag of each page."""
        if len(self.numbers) > _MOST_TERMS:
            self._forget()
        packed = [
            b"".join(map(read, text[:READ_CHARACTERS].split())) if text else b""
            for fields, tag in pages
            for read in [self._readers(tag)]
            for text in fields
        ]
        lengths = np.fromiter(map(len, packed), np.int64) // 4
        slots = np.repeat(np.arange(len(packed)), lengths)
        return Tokens(
            np.frombuffer(b"".join(packed), np.int32), slots, lengths.reshape(-1, len(FIELDS)).astype(float)
        )

    def idf(self, numbers: NDArray[np.integer]) -> NDArray[np.float64]:
        """Zero for stop words."""
        pages = np.frombuffer(self._pages, np.float32)[numbers].astype(np.float64)
        return np.where(pages > 0, self._postings.idf(pages), 0)

    def _packed(self, tag: str, chunk: str) -> bytes:
        numbers = array("i")
        for word in words(chunk):
            if (term := term_of(word, tag)) not in self.numbers:
                self.numbers[term] = len(self._pages)
                self._pages.append(0 if self._is_stop_term(tag, term) else self._postings.pages_with(term))
            numbers.append(self.numbers[term])
        return numbers.tobytes()

    @staticmethod
    def _is_stop_term(tag: str, term: str) -> bool:
        # By the stem, so that the answer does not depend on which form of a word was met first.
        return stop_word_test(tag)(term.partition(":")[2])
