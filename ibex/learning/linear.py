"""Fit linear models. Needs the `train` extra."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

_MOST_STEPS = 60


def common_only(cases: sparse.csr_array, sites: Sequence[str], least: int) -> sparse.csr_array:
    """Without the features that fewer than `least` sites have: they would teach only those sites."""
    numbers = np.unique(sites, return_inverse=True)[1]
    cases_of_site = sparse.csr_array((np.ones(len(numbers)), (numbers, np.arange(len(numbers)))))
    is_common = np.bincount((cases_of_site @ cases).indices, minlength=cases.shape[1]) >= least
    common = cases.copy()
    common.data *= is_common[common.indices]
    common.eliminate_zeros()
    return common


def fit_logistic(cases: sparse.csr_array, labels: NDArray, weights: NDArray, penalty: float) -> NDArray:
    """[feature, class] for [case, class] labels. Several classes are rivals; one alone is a chance."""
    used = np.unique(cases.indices)
    narrow = cases[:, used]

    def loss(flat: NDArray) -> tuple[float, NDArray]:
        scores = narrow @ flat.reshape(len(used), -1)
        if labels.shape[1] == 1:
            totals = np.logaddexp(scores, 0)
        else:
            totals = special.logsumexp(scores, axis=1, keepdims=True)
        slope = narrow.T @ ((np.exp(scores - totals) - labels) * weights[:, None])
        misfit = weights @ (totals[:, 0] - (labels * scores).sum(axis=1))
        return misfit + penalty * flat @ flat / 2, slope.ravel() + penalty * flat

    start = np.zeros(len(used) * labels.shape[1])
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _MOST_STEPS}).x
    fitted = np.zeros((cases.shape[1], labels.shape[1]), np.float32)
    fitted[used] = best.reshape(len(used), -1)
    return fitted


def fit_near_prior(
    table: NDArray, outcomes: NDArray, shares: NDArray, prior: NDArray, pull: float
) -> NDArray:
    """Logistic regression on a small [case, feature] table, whose first feature is the constant."""

    def loss(fitted: NDArray) -> float:
        odds = table @ fitted
        return shares @ (np.logaddexp(0, odds) - odds * outcomes) + pull * ((fitted - prior)[1:] ** 2).sum()

    return optimize.minimize(loss, prior).x


def fit_choices(
    problems: Sequence[tuple[NDArray, NDArray, float]],
    prior: NDArray,
    pull: float,
    bounds: Sequence[tuple[float, float | None]],
) -> NDArray:
    """Weights near a prior, with which a softmax over the options expects the most worth.

    A problem is an [option, question, feature] table, the [option, question] worths, and its weight.
    """
    total = sum(weight * table.shape[1] for table, _, weight in problems)

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        value, slope = pull * ((weights - prior) ** 2).sum(), 2 * pull * (weights - prior)
        for table, worth, weight in problems:
            chance = special.softmax(table @ weights, axis=0)
            expected = (chance * worth).sum(axis=0)
            value -= weight / total * np.log(expected).sum()
            slope -= weight / total * np.tensordot(chance * worth / expected - chance, table, 2)
        return value, slope

    return optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-5).x
