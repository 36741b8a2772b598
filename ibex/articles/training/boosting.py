"""Train trees with LightGBM, and keep them as plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ibex.extras import needing_openmp
from ibex.forest import LEAVES, Floats, Forest

with needing_openmp():
    import lightgbm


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
    forest = Forest.of_lightgbm(lightgbm.train(settings, data, how.trees).dump_model())
    if start is None:
        return forest
    return Forest(
        np.hstack([start.features, forest.features]),
        np.hstack([start.thresholds, forest.thresholds]),
        np.hstack([start.left_leaves, forest.left_leaves]),
        np.vstack([start.values, forest.values]),
    )
