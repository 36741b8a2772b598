"""Boosted trees, evaluated with numpy, so that using a model needs no training library.

All splits of all trees are tested at once. A split that sends a row to the right rules out the leaves to its
left, and the leftmost leaf that remains is the row's leaf (the QuickScorer method).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ibex.errors import UsageError

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

LEAVES = 16  # One bit each in a uint16.
_ROWS_AT_ONCE = 256  # Keeps the work in the processor's cache, and memory bounded.
_FEW_ROWS = 12
PARTS = {"features": np.intp, "thresholds": np.float32, "left_leaves": np.uint16, "values": np.float32}


def chance_of(log_odds: NDArray) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-log_odds, 30)))


@dataclass(frozen=True)
class Forest:
    features: Ints  # [split, tree], as are the next two.
    thresholds: Floats
    left_leaves: NDArray[np.uint16]
    values: Floats  # [tree, leaf]

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, ArrayLike]) -> "Forest":
        """Raises ValueError or KeyError if they are no forest."""
        parts: dict[str, Any] = {name: np.array(arrays[name], kind) for name, kind in PARTS.items()}
        *splits, values = parts.values()
        trees = len(values)
        if values.shape != (trees, LEAVES) or any(part.shape != (LEAVES - 1, trees) for part in splits):
            raise ValueError("the arrays differ in shape")
        return cls(**parts)

    @classmethod
    def of_lightgbm(cls, dumped: Mapping[str, Any]) -> "Forest":
        """From `dump_model`. Features are numbers, and none is ever missing."""
        trees = dumped["tree_info"]
        splits = dict.fromkeys(PARTS, np.zeros((LEAVES - 1, len(trees))))
        forest = cls.of_arrays(splits | {"values": np.zeros((len(trees), LEAVES))})
        for number, tree in enumerate(trees):
            forest._copy(tree["tree_structure"], number, 0)
        return forest

    def arrays(self) -> dict[str, NDArray]:
        return {name: getattr(self, name) for name in PARTS}

    def _copy(self, node: Mapping[str, Any], tree: int, first_leaf: int) -> int:
        """Number the leaves from left to right, and return the next free number."""
        if "leaf_value" in node:
            self.values[tree, first_leaf] = node["leaf_value"]
            return first_leaf + 1
        middle = self._copy(node["left_child"], tree, first_leaf)
        split = node["split_index"], tree
        self.features[split], self.thresholds[split] = node["split_feature"], node["threshold"]
        self.left_leaves[split] = (1 << middle) - (1 << first_leaf)
        return self._copy(node["right_child"], tree, middle)

    @cached_property
    def _features_needed(self) -> int:
        return int(np.abs(self.features).max(initial=0)) + 1

    @cached_property
    def _tests(self) -> tuple[Ints, Floats, Ints]:
        """Trees share many splits. The distinct features and thresholds, and which of them each split is."""
        features, thresholds = self.features.ravel(), self.thresholds.ravel()
        pairs = features << 32 | thresholds.view(np.uint32)
        _, distinct, places = np.unique(pairs, return_index=True, return_inverse=True)
        return features[distinct], thresholds[distinct, None], places.reshape(self.features.shape)

    @cached_property
    def _before_tree(self) -> Ints:
        return np.arange(len(self.values))[:, None] * LEAVES - 1

    def chances(self, table: Floats) -> Floats:
        """The probability for each column of a [feature, case] table."""
        return chance_of(self.scores(table))

    def scores(self, table: Floats) -> Floats:
        if self._features_needed > len(table):
            raise UsageError("the model is damaged: it asks for features that do not exist")
        count = table.shape[1]
        if count > _ROWS_AT_ONCE:
            starts = range(0, count, _ROWS_AT_ONCE)
            return np.concatenate([self.scores(table[:, start : start + _ROWS_AT_ONCE]) for start in starts])
        # numpy is quick along the last axis, so the longer of cases and trees goes there.
        if count <= _FEW_ROWS:
            goes_right = table.T.take(self.features, axis=1) > self.thresholds
            ruled_out = np.bitwise_or.reduce(goes_right * self.left_leaves, axis=1).T
        else:
            features, thresholds, test_of_split = self._tests
            tested = (table.take(features, axis=0) > thresholds).astype(np.uint16)
            leaves: NDArray[np.uint16] = tested.take(test_of_split, axis=0)
            leaves *= self.left_leaves[:, :, None]
            ruled_out = np.bitwise_or.reduce(leaves, axis=0)
        # Adding one flips the bits up to the first that is clear, which is the leaf's.
        reached = np.bitwise_count(ruled_out ^ (ruled_out + 1)) + self._before_tree
        return self.values.take(reached, mode="wrap").sum(axis=0)  # The quickest mode.
