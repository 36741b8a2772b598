"""Features that a page gets from links: its importance, and the candidates that it links with."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ibex.search.ranking.matching import Array, Features
from ibex.search.store.records import load_array


class LinkGraph:
    def __init__(self, place: Path) -> None:
        self._starts, self._targets = (
            load_array(place / "link_starts.npy"),
            load_array(place / "link_targets.npy"),
        )
        self._links_in = load_array(place / "links_in.npy")
        self.importance = load_array(place / "importance.npy")  # Logarithms: of the page, and of its domain.

    def features(self, numbers: NDArray[np.int64], scores: Array) -> Features:
        size, starts = len(numbers), self._starts[numbers]
        counts = self._starts[numbers + 1] - starts
        sources = np.repeat(np.arange(size), counts)
        targets = self._targets[np.arange(len(sources)) + (starts - np.cumsum(counts) + counts)[sources]]
        order = np.argsort(numbers)
        found = order[np.searchsorted(numbers[order], targets) % size]
        among = numbers[found] == targets
        sources, found = sources[among], found[among]
        # A menu's links say little: they count less the more links the two pages have.
        degrees = counts + self._links_in[numbers] + 3.0

        def weigh(left: NDArray[np.int64], right: NDArray[np.int64]) -> Array:
            return 1 / np.sqrt(degrees[left] * degrees[right])

        def summed(pages: NDArray[np.int64], values: Array) -> Array:
            return np.bincount(pages, values, size).astype(float)

        # Each pair of pages with a link either way, once from each side.
        is_linked = np.zeros((size, size), bool)
        is_linked[sources, found] = is_linked[found, sources] = True
        pages, others = np.divmod(np.flatnonzero(is_linked), size)
        votes, weights, best = scores**2, weigh(pages, others), np.zeros(size)
        np.maximum.at(best, pages, votes[others])
        around = summed(pages, weights * votes[others])
        return {
            "links_in": summed(found, weigh(sources, found) * votes[sources]),
            "links_out": summed(sources, weigh(sources, found) * votes[found]),
            "links_best": best,
            "links_mean": around / (summed(pages, weights) + 0.1),
            "links_second": summed(pages, weights * around[others]) - summed(pages, weights**2) * votes,
            "opic": self.importance[numbers, 0] * 1.0,
            "opic_domain": self.importance[numbers, 1] * 1.0,
        }
