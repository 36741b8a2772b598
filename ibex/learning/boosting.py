"""Fit trees with LightGBM, and keep them as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ibex.learning.forest import LEAVES, Forest
from ibex.support.extras import needing_openmp

with needing_openmp():
    import lightgbm

_GRADES = 31  # Of relevance.


@dataclass(frozen=True)
class Boosting:
    trees: int
    rate: float
    leaf_cases: int  # The fewest cases that a leaf may rest on.
    feature_share: float
    leaves: int = LEAVES
    shrinkage: float = 5  # The L2 penalty on leaves.
    random_splits: bool = False  # Smoother, which suits noisy labels.


def fit_forest(
    table: NDArray,
    labels: NDArray,
    weights: NDArray,
    how: Boosting,
    start: Forest | None = None,
    offsets: NDArray | float = 0,
) -> Forest:
    """To a [feature, case] table and labels from 0 to 1.

    With a `start`, the result adds trees to it. `offsets` are what another model adds to its scores.
    """
    scores = None if start is None else start.scores(table) + offsets
    cases = lightgbm.Dataset(table.T, labels, weight=weights, init_score=scores)
    forest = _boosted(cases, how, objective="cross_entropy")
    if start is None:
        return forest
    return Forest(
        np.hstack([start.features, forest.features]),
        np.hstack([start.thresholds, forest.thresholds]),
        np.hstack([start.left_leaves, forest.left_leaves]),
        np.vstack([start.values, forest.values]),
    )


def fit_ranking_forest(
    table: NDArray, grades: NDArray, sizes: NDArray, scores: NDArray, how: Boosting
) -> Forest:
    """Trees that correct `scores`, so that each run of `sizes` cases is sorted by its grades (LambdaRank)."""
    cases = lightgbm.Dataset(table.T, grades, group=sizes, init_score=scores)
    return _boosted(cases, how, objective="lambdarank", label_gain=list(range(_GRADES)))


def _boosted(cases: lightgbm.Dataset, how: Boosting, **task: object) -> Forest:
    settings = {
        "learning_rate": how.rate,
        "num_leaves": how.leaves,
        "min_data_in_leaf": how.leaf_cases,
        "feature_fraction": how.feature_share,
        "lambda_l2": how.shrinkage,
        "extra_trees": how.random_splits,
        "max_bin": 63,
        "use_missing": False,
        "num_threads": 1,
        "force_col_wise": True,
        "deterministic": True,
        "verbose": -1,
    }
    return Forest.of_lightgbm(lightgbm.train(settings | task, cases, how.trees).dump_model())
