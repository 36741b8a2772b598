"""Features that a page gets from other candidates: those that read alike, and those it links with."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ibex.search.ranking.lexicon import Lexicon, Tokens
from ibex.search.ranking.matching import FIELD_WEIGHTS, Array, Features
from ibex.search.store.records import load_array

NEIGHBOURS = 5
FEEDBACK_TERMS = 30
SHARPNESS = 6.0
# Pages this alike are near copies, and must not vouch for each other.
COPY_LIKENESS = 0.8


def likeness_features(tokens: Tokens, lexicon: Lexicon, scores: Array) -> Features:
    """`scores` are from 0 to 1. The best pages stand in for the relevant ones, which nobody has named."""
    vectors = _vectors(tokens, lexicon)
    trust = np.exp(SHARPNESS * (scores - 1))
    trust[np.argsort(-scores, kind="stable")[10:]] = 0
    topic = vectors.T @ (trust / trust.sum())
    telling = np.where(topic >= np.sort(topic)[-FEEDBACK_TERMS:][:1].sum(), topic, 0)
    likeness = (vectors @ vectors.T).toarray()
    np.fill_diagonal(likeness, 0)
    others = np.where(likeness < COPY_LIKENESS, likeness, 0)
    nearest = np.where(others >= np.sort(others)[:, -NEIGHBOURS:][:, :1], others, 0)
    return {
        "feedback": scaled(vectors @ telling),
        "topic": scaled(likeness @ trust),
        "like_best": likeness[scores.argmax()],
        "neighbours": nearest**2 @ scores / ((nearest**2).sum(1) + 0.01),
        "neighbour_mass": scaled(nearest @ scores**2),
    }


def scaled(values: Array) -> Array:
    return values / (values.max() or 1)


def _vectors(tokens: Tokens, lexicon: Lexicon) -> sparse.csr_array:
    """A tf-idf row of length 1 for each page."""
    pages, fields = np.divmod(tokens.slots, len(FIELD_WEIGHTS))
    is_used = np.zeros(len(lexicon.numbers), bool)
    is_used[tokens.terms] = True
    idf = lexicon.idf(np.flatnonzero(is_used))
    columns = (np.cumsum(is_used) - 1)[tokens.terms]
    kept = idf[columns] > 0
    shape = len(tokens.lengths), len(idf)
    # Built by columns, where the rows are already in order and need no sorting.
    vectors = sparse.csc_array((FIELD_WEIGHTS[fields[kept]], (pages[kept], columns[kept])), shape).tocsr()
    vectors.data = (1 + np.log(vectors.data)) * idf[vectors.indices]
    rows = np.repeat(np.arange(shape[0]), np.diff(vectors.indptr))
    vectors.data /= np.sqrt(np.bincount(rows, vectors.data**2))[rows]
    return vectors


class LinkGraph:
    def __init__(self, place: Path) -> None:
        self._starts, self._targets = (
            load_array(place / "link_starts.npy"),
            load_array(place / "link_targets.npy"),
        )
        self._links_in = load_array(place / "links_in.npy")
        self.importance = load_array(place / "importance.npy")  # Logarithms: of the page, and of its domain.

    def features(self, numbers: NDArray[np.int64], scores: Array) -> Features:
        starts, ends = self._starts[numbers], self._starts[numbers + 1]
        sources = np.repeat(np.arange(len(numbers)), ends - starts)
        targets = np.concatenate([self._targets[start:end] for start, end in zip(starts, ends, strict=True)])
        order = np.argsort(numbers)
        found = order[np.searchsorted(numbers[order], targets) % len(numbers)]
        among = numbers[found] == targets
        sources, found = sources[among], found[among]
        # A menu's links say little: they count less the more links the two pages have.
        degrees = ends - starts + self._links_in[numbers] + 3.0
        weights = 1 / np.sqrt(degrees[sources] * degrees[found])
        votes = scores**2
        linked = sparse.coo_array((weights, (sources, found)), (len(numbers),) * 2).toarray()
        linked = np.maximum(linked, linked.T)
        around = linked @ votes
        return {
            "links_in": np.bincount(found, weights * votes[sources], len(numbers)) * 1.0,
            "links_out": np.bincount(sources, weights * votes[found], len(numbers)) * 1.0,
            "links_best": ((linked > 0) * votes).max(1),
            "links_mean": around / (linked.sum(1) + 0.1),
            "links_second": linked @ around - (linked**2).sum(1) * votes,
            "opic": self.importance[numbers, 0] * 1.0,
            "opic_domain": self.importance[numbers, 1] * 1.0,
        }
