"""From features to scores: fixed weights, and what training adds to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ibex.errors import UsageError
from ibex.learning.forest import Forest
from ibex.search.ranking.matching import Array, Features
from ibex.search.store.folder import RANKER, read_own_json, write_own_json

# The evidence in a page itself, in the units of BM25.
EVIDENCE = {
    "bm25f_topical": 0.8,
    "first_stage": 0.2,
    "pairs": 0.2,
    "near": 0.1,
    "meaning_best": 20.0,
    "meaning_start": 10.0,
}
# Over the evidence, scaled so that the best page has 1.
DEFAULT = {
    "evidence": 1.0,
    "feedback": 0.4,
    "topic": 0.1,
    "neighbours": 0.5,
    "links_in": 0.5,
    "links_out": 0.5,
    "links_best": 0.15,
    "opic": 0.02,
    "all_words": 0.5,
    "title_phrase": 0.2,
    "url_idf": 0.15,
    "anchors_bm25": 0.1,
    "entity_id": 2.0,
    "entity_name": 0.3,
    "entity_own": 0.5,
}


def weighted(features: Features, weights: Mapping[str, float]) -> Array:
    return np.sum([weight * features[name] for name, weight in weights.items()], axis=0)


def default_scores(features: Features) -> Array:
    return weighted(features, DEFAULT)


def matrix(features: Features) -> Array:
    return np.stack([features[name] for name in sorted(features)], axis=1)


@dataclass
class Ranker:
    """A linear model, and boosted trees that correct it."""

    weights: dict[str, float]
    trees: Forest
    setting: dict[str, Any]  # What the index had attached, which decides what the features mean.

    def scores(self, features: Features) -> Array:
        table = np.ascontiguousarray(matrix(features).T, np.float32)
        return weighted(features, self.weights) + self.trees.scores(table)

    def save(self, folder: Path) -> None:
        trees = {name: array.tolist() for name, array in self.trees.arrays().items()}
        write_own_json(folder / RANKER, {"weights": self.weights, "trees": trees, "setting": self.setting})


def load_ranker(folder: Path) -> Ranker | None:
    remedy = "remove it, and run `ibex train-ranker` again"
    if (content := read_own_json(folder / RANKER, remedy)) is None:
        return None
    try:
        return Ranker(content["weights"], Forest.of_arrays(content["trees"]), content["setting"])
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{folder / RANKER} is damaged: {remedy}") from error
