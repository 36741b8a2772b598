"""The words of each page as numbers, so that ranking reads no text, and features are array operations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from ibex.search.store.document import FIELDS
from ibex.search.store.records import load_array, map_file

# Of each field. Matches further down count through the first stage's score.
MOST_WORDS = 3000
CODE = np.dtype("<u4")


def code_of(term: str) -> int:
    """A hash needs no vocabulary in memory. Two terms of one query's candidates hardly ever share one."""
    return xxh32_intdigest(term.encode())


@dataclass(frozen=True)
class Tokens:
    """The words of some pages, one after another."""

    codes: NDArray[np.uint32]
    slots: NDArray[np.int64]  # Of each word: page * len(FIELDS) + field.
    lengths: NDArray[np.float64]  # [page, field]


class TokenWriter:
    def __init__(self, place: Path, pages: int) -> None:
        self._place, self._file = place, (place / "tokens.u32").open("wb")
        self._starts = np.zeros(pages, np.int64)
        self._lengths = np.zeros((pages, len(FIELDS)), np.uint16)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._file:
            self._file.write(bytes(CODE.itemsize))  # An empty file cannot be mapped.
        np.save(self._place / "token_starts.npy", self._starts)
        np.save(self._place / "token_lengths.npy", self._lengths)

    def add(self, numbers: Sequence[int], codes: NDArray[np.uint32], lengths: NDArray[np.integer]) -> None:
        """Takes the codes of the pages' fields in order, and how many each field has."""
        self._lengths[numbers] = by_page = lengths.reshape(-1, len(FIELDS))
        totals = by_page.sum(1)
        self._starts[numbers] = self._file.tell() // CODE.itemsize + np.cumsum(totals) - totals
        self._file.write(codes.data)

    def usual_lengths(self) -> list[float]:
        """The mean length of each field, on the pages that have it."""
        return np.maximum(self._lengths.sum(0) / np.maximum((self._lengths > 0).sum(0), 1), 1).tolist()


def write_rarities(place: Path, pages_by_term: Iterable[tuple[str, int]]) -> None:
    """Terms that are left out count as being on one page."""
    pairs = np.fromiter(((code_of(term), pages) for term, pages in pages_by_term), np.dtype((CODE, 2)))
    np.save(place / "rarities.npy", np.ascontiguousarray(pairs[np.argsort(pairs[:, 0], kind="stable")].T))


class TokenStore:
    def __init__(self, place: Path) -> None:
        self._codes = map_file(place / "tokens.u32")
        self._starts = load_array(place / "token_starts.npy")
        self._lengths = load_array(place / "token_lengths.npy")
        self._listed, self._pages = load_array(place / "rarities.npy")

    def of_pages(self, numbers: NDArray[np.int64]) -> Tokens:
        starts, lengths = self._starts[numbers], self._lengths[numbers].astype(np.int64)
        spans = CODE.itemsize * np.stack([starts, starts + lengths.sum(1)], 1)
        codes = np.frombuffer(b"".join([self._codes[start:end] for start, end in spans.tolist()]), CODE)
        return Tokens(codes, np.repeat(np.arange(lengths.size), lengths.ravel()), lengths.astype(float))

    def web_titles(self, numbers: Sequence[int]) -> dict[int, bytes]:
        """The codes of the title, for those of the pages that have an address."""
        starts, lengths = CODE.itemsize * self._starts[numbers], self._lengths[numbers].astype(np.int64)
        ends = starts + CODE.itemsize * lengths[:, FIELDS.index("title")]  # It is the first field.
        spans = np.stack([numbers, starts, ends], 1)[lengths[:, FIELDS.index("url")] > 0].astype(np.int64)
        return {number: self._codes[start:end] for number, start, end in spans.tolist()}

    def pages_with(self, codes: NDArray[np.uint32]) -> NDArray[np.float64]:
        if not len(self._listed):
            return np.ones(len(codes))
        places = np.searchsorted(self._listed, codes) % len(self._listed)
        return np.where(self._listed[places] == codes, self._pages[places], 1.0)
