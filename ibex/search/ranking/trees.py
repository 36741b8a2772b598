"""Boosted trees as plain arrays. Loading LightGBM to apply them would be most of a search's time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ibex.search.ranking.matching import Array

# A column, its threshold, the next node for values up to it and for those above it, and a score.
Node = Sequence[float]


def nodes_of(dumped: dict[str, Any]) -> tuple[list[int], list[Node]]:
    """The roots and nodes of LightGBM's `dump_model`. Features are numbers, and none is ever missing."""
    nodes: list[Node] = []

    def add(node: dict[str, Any]) -> int:
        if "leaf_value" in node:  # It leads to itself.
            nodes.append((0, 0, len(nodes), len(nodes), node["leaf_value"]))
        else:
            below, above = add(node["left_child"]), add(node["right_child"])
            nodes.append((node["split_feature"], node["threshold"], below, above, 0))
        return len(nodes) - 1

    return [add(tree["tree_structure"]) for tree in dumped["tree_info"]], nodes


class Trees:
    def __init__(self, roots: Sequence[int], nodes: Sequence[Node]) -> None:
        table = np.array(nodes, float).reshape(-1, 5)
        self._roots, self._columns = np.array(roots, int), table[:, 0].astype(int)
        self._thresholds, self._next, self._scores = (
            table[:, 1],
            table[:, 2:4].astype(int).ravel(),
            table[:, 4],
        )

    def scores(self, table: Array) -> Array:
        """Every row walks down every tree at once."""
        row_starts = np.arange(0, table.size, table.shape[1])
        at = np.repeat(self._roots[:, None], len(table), 1)
        while True:
            is_above = table.take(row_starts + self._columns[at]) > self._thresholds[at]
            at, before = self._next[2 * at + is_above], at
            if np.array_equal(at, before):
                return self._scores[at].sum(0)
