"""Train trees with LightGBM, and keep them as plain arrays."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from ibex.articles.forest import LEAVES, Floats, Forest


@dataclass(frozen=True)
class Boosting:
    trees: int
    rate: float
    leaf_cases: int  # The fewest cases that a leaf may rest on.
    feature_share: float


def fit_forest(
    table: Floats, labels: NDArray, weights: NDArray, how: Boosting, start: Forest | None = None
) -> Forest:
    """With a `start`, the result is that forest and more trees."""
    settings = {
        "objective": "cross_entropy",
        "learning_rate": how.rate,
        "num_leaves": LEAVES,
        "min_data_in_leaf": how.leaf_cases,
        "feature_fraction": how.feature_share,
        "lambda_l2": 5,
        "max_bin": 63,
        "use_missing": False,
        "num_threads": 1,
        "force_col_wise": True,
        "deterministic": True,
        "verbose": -1,
    }
    data = lightgbm.Dataset(
        table.T, labels, weight=weights / weights.mean(), init_score=start and start.scores(table)
    )
    trees = lightgbm.train(settings, data, how.trees).dump_model()["tree_info"]
    splits = (LEAVES - 1, len(trees))
    forest = Forest(
        np.zeros(splits, np.intp),
        np.zeros(splits, np.float32),
        np.zeros(splits, np.uint16),
        np.zeros((len(trees), LEAVES), np.float32),
    )
    for number, tree in enumerate(trees):
        _copy(tree["tree_structure"], forest, number, 0)
    if start is None:
        return forest
    return Forest(
        np.hstack([start.features, forest.features]),
        np.hstack([start.thresholds, forest.thresholds]),
        np.hstack([start.left_leaves, forest.left_leaves]),
        np.vstack([start.values, forest.values]),
    )


def _copy(node: dict[str, Any], forest: Forest, tree: int, first_leaf: int) -> int:
    """Number the leaves from left to right, and return the next free number."""
    if "leaf_value" in node:
        forest.values[tree, first_leaf] = node["leaf_value"]
        return first_leaf + 1
    middle = _copy(node["left_child"], forest, tree, first_leaf)
    split = node["split_index"], tree
    forest.features[split], forest.thresholds[split] = node["split_feature"], node["threshold"]
    forest.left_leaves[split] = (1 << middle) - (1 << first_leaf)
    return _copy(node["right_child"], forest, tree, middle)
