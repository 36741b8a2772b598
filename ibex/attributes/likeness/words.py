"""How near in meaning words are, so that "Brand" can stand for "Manufacturer", and "Thai" for "Mexican"."""

import re
import zlib
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, compress
from pathlib import Path

import numpy as np

from ibex.learning.storing import stored_arrays
from ibex.support.memo import Memo

FORMAT = 1
FILE = Path(__file__).parents[1] / "words.npz"
_UNKNOWN_ROWS = 8192
_NAME_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_FILLERS = frozenset({"s", "a", "an", "the", "of", "on", "this", "our", "your"})
_PREFIXES = frozenset({"sub", "non", "pre", "anti"})  # A subtitle is no title.
_STEM = 6  # Letters of an unknown word that count, so that "Rebsorte" matches "Rebsorten".
_STEMS = re.compile(rf"([^\W\d_]{{1,{_STEM}}})[^\W\d_]*")
_UNRELATED = 0.4  # Words with a lower cosine than this have nothing in common.


@cache
def _table() -> tuple[dict[str, int], np.ndarray]:
    with stored_arrays(FILE, "a table of word vectors", FORMAT) as stored:
        words, known = stored["words"].tobytes().decode().split(), stored["vectors"].astype(np.float32)
    # An unknown word gets a random direction, and so matches only itself.
    unknown = np.random.RandomState(0).randint(-8, 9, (_UNKNOWN_ROWS, known.shape[1])).astype(np.float32)
    words[0] = "\n"  # Row 0 marks the end of a value, so no word may have it.
    return dict(zip(words, range(len(words)), strict=True)), unit(np.concatenate([known, unknown]))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)[:, None]


def both(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The harmonic mean of the two shares of an overlap."""
    return 2 * ours * theirs / (ours + theirs + 1e-6)


def vectors_at(rows: np.ndarray | Sequence[int]) -> np.ndarray:
    return _table()[1][rows]


def _row_of(word: str) -> int:
    rows = _table()[0]
    return rows[word] if word in rows else len(rows) + zlib.crc32(word.encode()) % _UNKNOWN_ROWS


row_of = Memo(_row_of).__getitem__


@lru_cache(maxsize=1 << 14)
def phrase(name: str) -> tuple[int, ...]:
    """The rows of a name's words. "Job Title:", "job_title" and "jobtitle" are the same."""
    rows = chain.from_iterable(map(_rows_of, _NAME_WORD.findall(name)))
    return tuple(dict.fromkeys(rows))


@lru_cache(maxsize=1 << 16)
def _rows_of(written: str) -> tuple[int, ...]:
    words = (word for word in _split_compound(written.lower()) if word not in _FILLERS)
    return tuple(row_of(word if word in _table()[0] else word[:_STEM]) for word in words)


def _split_compound(word: str) -> tuple[str, ...]:
    rows = _table()[0]
    if len(word) > 4 and word[-1] == "s" and word[-2] != "s" and word[:-1] in rows:
        return (word[:-1],)
    if word not in rows:
        for at in range(len(word) - 3, 2, -1):
            if word[:at] in rows and word[at:] in rows and word[:at] not in _PREFIXES:
                return word[:at], word[at:]
    return (word,)


def stems_of(text: str) -> list[str]:
    return _STEMS.findall(text.lower())


def stems_near(names: Sequence[str], least: float) -> set[str]:
    """A text with none of these stems has no word that overlaps a word of the names by `least`."""
    rows, vectors = _table()
    ours = vectors_at([row for name in names for row in phrase(name)])
    cosines = (vectors[: len(rows)] @ ours.T).max(axis=1, initial=0)
    near = compress(rows, (cosines >= _UNRELATED + least * (1 - _UNRELATED)).tolist())
    words = [*near, *_NAME_WORD.findall(" ".join(names))]
    return set(stems_of(" ".join(f"{word} {word}s" for word in words))) - _FILLERS


class Phrases:
    """Short texts, ready to be compared word by word with others."""

    def __init__(self, names: Sequence[str]) -> None:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self._distinct = np.array([numbers[name] for name in names])
        phrases = list(map(phrase, numbers))
        self._sizes = np.array([len(rows) or 1 for rows in phrases])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._vectors = vectors_at(list(chain.from_iterable(rows or (0,) for rows in phrases)))
        self._vectors[self._starts[[not rows for rows in phrases]]] = 0

    def meanings(self) -> np.ndarray:
        return unit(np.add.reduceat(self._vectors, self._starts))[self._distinct]

    def overlap(self, other: "Phrases") -> tuple[np.ndarray, np.ndarray]:
        """For each pair: the share of our words that the other has, in meaning, and the reverse."""
        near = np.maximum(self._vectors @ other._vectors.T - _UNRELATED, 0) / (1 - _UNRELATED)
        ours = (
            np.add.reduceat(np.maximum.reduceat(near, other._starts, axis=1), self._starts)
            / self._sizes[:, None]
        )
        theirs = (
            np.add.reduceat(np.maximum.reduceat(near, self._starts), other._starts, axis=1) / other._sizes
        )
        return ours[self._distinct][:, other._distinct], theirs[self._distinct][:, other._distinct]
