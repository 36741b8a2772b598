"""Features that a page gets from the candidates that read like it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibex.search.ranking.matching import FIELD_WEIGHTS, Array, Features, scaled
from ibex.search.store.tokens import Tokens

NEIGHBOURS = 5
FEEDBACK_PAGES = 10
FEEDBACK_TERMS = 30
SHARPNESS = 6.0
# Pages this alike are near copies, and must not vouch for each other.
COPY_LIKENESS = 0.8
# A term on this many candidates is quicker in a matrix product than pair by pair.
_COMMON = 8
_FIELD_BITS = len(FIELD_WEIGHTS).bit_length()
Idf = Callable[[NDArray[np.uint32]], Array]


class _Vectors(NamedTuple):
    """A tf-idf vector of length 1 for each page: its entries, in order of term."""

    pages: NDArray[np.int64]
    terms: NDArray[np.int64]
    values: Array


def likeness_features(tokens: Tokens, idf: Idf, scores: Array) -> tuple[Features, NDArray[np.float32]]:
    """Also the cosine of each two pages.

    `scores` are from 0 to 1. The best pages stand in for the relevant ones, which nobody has named.
    """
    pages, terms, values = vectors = _vectors(tokens, idf)
    trust = np.exp(SHARPNESS * (scores - 1))
    trust[np.argsort(-scores, kind="stable")[FEEDBACK_PAGES:]] = 0
    topic = np.bincount(terms, values * (trust / trust.sum())[pages])
    telling = topic * (topic >= np.sort(topic)[-FEEDBACK_TERMS:][:1].sum())
    likeness = _cosines(vectors, len(scores))
    others = likeness * (likeness < COPY_LIKENESS)
    nearest = others * (others >= np.sort(others)[:, -NEIGHBOURS:][:, :1])
    squares, short = nearest**2, scores.astype(np.float32)
    return {
        "feedback": scaled(np.bincount(pages, values * telling[terms], len(scores)).astype(float)),
        "topic": scaled((likeness @ trust.astype(np.float32)).astype(float)),
        "like_best": likeness[scores.argmax()].astype(float),
        "neighbours": (squares @ short / (squares.sum(1) + 0.01)).astype(float),
        "neighbour_mass": scaled((nearest @ short**2).astype(float)),
    }, likeness


def _vectors(tokens: Tokens, idf: Idf) -> _Vectors:
    # One sort of one array brings the words of a term together, and within them those of a page.
    pages, fields = np.divmod(np.arange(tokens.lengths.size), len(FIELD_WEIGHTS))
    keys = tokens.codes.astype(np.int64)
    keys <<= 32
    keys |= (pages << _FIELD_BITS | fields).take(tokens.slots)
    keys.sort()
    starts = _run_starts(keys >> _FIELD_BITS)
    counts = np.add.reduceat(FIELD_WEIGHTS.take(keys & (1 << _FIELD_BITS) - 1), starts)
    keys = keys.take(starts)  # From here on, one for each term of a page.
    codes = (keys >> 32).astype(np.uint32)
    starts = _run_starts(codes)
    rarities = idf(codes[starts])
    terms = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(codes)))
    kept = np.flatnonzero((rarities > 0).take(terms))
    pages, terms = (keys.take(kept) & 0xFFFFFFFF) >> _FIELD_BITS, terms.take(kept)
    values = (1 + np.log(counts.take(kept))) * rarities.take(terms)
    return _Vectors(pages, terms, values / np.sqrt(np.bincount(pages, values**2))[pages])


def _run_starts(values: NDArray[np.integer]) -> NDArray[np.int64]:
    is_start = np.ones(len(values), bool)
    is_start[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_start)


def _cosines(vectors: _Vectors, size: int) -> NDArray[np.float32]:
    """Of each page with each other one. A sparse product of the whole would take several times as long."""
    pages, terms, values = vectors
    counts = np.bincount(terms)
    is_common = counts >= _COMMON
    common = np.flatnonzero(is_common[terms])
    dense = np.zeros((is_common.sum(), size), np.float32)
    dense[(np.cumsum(is_common) - 1)[terms[common]], pages[common]] = values[common]
    cosines = dense.T @ dense
    left = np.flatnonzero(~is_common[terms])
    for step in range(1, _COMMON - 1):
        left = left[left + step < len(terms)]
        left = left[terms[left + step] == terms[left]]
        products = (values[left] * values[left + step]).astype(np.float32)
        for row, column in (left, left + step), (left + step, left):
            np.add.at(cosines.ravel(), pages[row] * size + pages[column], products)
    np.fill_diagonal(cosines, 0)
    return cosines
