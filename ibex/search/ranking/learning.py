"""Fit a ranker to judged queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ibex.learning.boosting import Boosting, fit_ranking_forest
from ibex.search.ranking.matching import Array
from ibex.search.ranking.model import DEFAULT, Ranker, matrix
from ibex.search.ranking.retrieval import Candidates

# How firmly the weights are held to the default ones. A few queries must not move them far.
PRIOR = 15.0
DEFAULT_SCALE = 4.0
_BOOSTING = Boosting(trees=60, rate=0.02, leaf_cases=50, feature_share=0.3, leaves=8, shrinkage=10)


@dataclass(frozen=True)
class Example:
    candidates: Candidates
    grades: Array  # Of the head.


def fit(examples: Sequence[Example], setting: dict[str, Any]) -> Ranker:
    names = sorted(examples[0].candidates.features)
    table = np.concatenate([matrix(example.candidates.features) for example in examples])
    grades = np.concatenate([example.grades for example in examples])
    sizes = np.array([len(example.grades) for example in examples])
    weights = _linear(
        table, grades, sizes, DEFAULT_SCALE * np.array([DEFAULT.get(name, 0) for name in names])
    )
    trees = fit_ranking_forest(table.T, grades, sizes, table @ weights, _BOOSTING)
    return Ranker(dict(zip(names, weights.tolist(), strict=True)), trees, setting)


def _linear(table: Array, grades: Array, sizes: NDArray[np.int64], prior: Array) -> Array:
    """ListNet: the softmax of a query's scores is to put its weight on the relevant pages."""
    starts, query = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    centred = table - (np.add.reduceat(table, starts) / sizes[:, None])[query]
    spread = np.maximum(centred.std(0), 0.05)
    standard, base = centred / spread, centred @ prior
    wanted = grades / np.add.reduceat(grades, starts)[query]

    def loss(change: Array) -> tuple[float, Array]:
        scores = base * (1 + change[-1]) + standard @ change[:-1]
        scores -= np.maximum.reduceat(scores, starts)[query]
        chances = scores - np.log(np.add.reduceat(np.exp(scores), starts))[query]
        errors, held = np.exp(chances) - wanted, np.append(change[:-1], 0)
        slope = np.append(errors @ standard, errors @ base) + 2 * PRIOR * held
        return float(PRIOR * held @ held - wanted @ chances), slope

    change = minimize(loss, np.zeros(len(prior) + 1), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    return prior * (1 + change[-1]) + change[:-1] / spread
