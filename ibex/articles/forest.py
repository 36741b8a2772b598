"""Boosted trees, evaluated with numpy, so that extraction needs no training library.

All splits of all trees are tested at once. A split that sends a row to the right rules out the leaves to its
left, and the leftmost leaf that remains is the row's leaf (the QuickScorer method).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ibex.errors import UsageError

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

LEAVES = 16  # One bit each in a uint16.
_ROWS_AT_ONCE = 256  # Keeps the work in the processor's cache, and memory bounded.
_RULED_OUT = np.arange(1 << LEAVES)
_FIRST_LEFT = np.bitwise_count(_RULED_OUT & ~(_RULED_OUT + 1))


@dataclass(frozen=True)
class Forest:
    features: Ints  # [split, tree], as are the next two.
    thresholds: Floats
    left_leaves: NDArray[np.uint16]
    values: Floats  # [tree, leaf]

    @cached_property
    def _features_needed(self) -> int:
        return int(np.abs(self.features).max(initial=0)) + 1

    def chances(self, table: Floats) -> Floats:
        """The probability for each column of a [feature, case] table."""
        return 1 / (1 + np.exp(np.minimum(-self.scores(table), 30)))

    def scores(self, table: Floats) -> Floats:
        if self._features_needed > len(table):
            raise UsageError("the article model is damaged: it asks for features that do not exist")
        starts = np.arange(len(self.values))[:, None] * LEAVES
        scores = np.empty(table.shape[1], np.float32)
        for start in range(0, len(scores), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            goes_right = table[:, part].take(self.features, axis=0) > self.thresholds[:, :, None]
            ruled_out = np.bitwise_or.reduce(goes_right * self.left_leaves[:, :, None], axis=0)
            scores[part] = self.values.take(_FIRST_LEFT.take(ruled_out) + starts).sum(axis=0)
        return scores
