"""Group operations on one partition, over hashes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ibex.entities.schemas import CRAWL_EVIDENCE

# Past this, more evidence from one page adds little, so that several sites can outvote one.
_SURE = 4.0


def mixed(*hashes: pd.Series | np.ndarray) -> np.ndarray:
    """One hash of several."""
    result = np.zeros(len(hashes[0]), np.uint64)
    for column in hashes:
        result = (result ^ (result >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + np.asarray(
            column, np.uint64
        )
    return result


def best_first(scores: pd.Series | np.ndarray, draws: pd.Series | np.ndarray) -> np.ndarray:
    """The order of rows by falling score. It does not depend on the order that they came in."""
    steps = np.rint((256 - np.clip(np.asarray(scores), -255, 255)) * 2048).astype(np.uint64)
    return np.argsort(steps << np.uint64(44) | np.asarray(draws) >> np.uint64(20))


def firsts(groups: np.ndarray) -> np.ndarray:
    """Whether each row is the first of its group."""
    return ~pd.Series(groups).duplicated().to_numpy()


def places(groups: np.ndarray) -> np.ndarray:
    """How many rows of its group come before each row."""
    return pd.Series(groups).groupby(groups, sort=False).cumcount().to_numpy()


def totals(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the sum over its group."""
    codes = pd.factorize(groups)[0]
    return np.bincount(codes, values)[codes]


def leaders(groups: np.ndarray) -> np.ndarray:
    """For each row, the position of the first row of its group."""
    return np.flatnonzero(firsts(groups))[pd.factorize(groups)[0]]


def chances(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(scores, -50, 50)))


def damped(scores: np.ndarray) -> np.ndarray:
    return np.minimum(scores, _SURE + (scores - _SURE) / 4)


def weighed(rows: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    """The log odds of each row, by its page's score and what the reductions have added so far."""
    total = weights["bias"] + weights["score"] * damped(rows["score"].to_numpy())
    for name in CRAWL_EVIDENCE:
        if name in rows:
            total = total + weights[name] * rows[name].to_numpy()
    return total
