"""From features to scores: fixed weights, and what training adds to them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ibex.search.ranking.matching import Array, Features
from ibex.search.ranking.trees import Node, Trees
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
    roots: list[int]
    nodes: list[Node]
    setting: dict[str, Any]  # What the index had attached, which decides what the features mean.

    def scores(self, features: Features) -> Array:
        return weighted(features, self.weights) + self._trees.scores(matrix(features))

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.roots, self.nodes)

    def save(self, folder: Path) -> None:
        write_own_json(folder / RANKER, asdict(self))


def load_ranker(folder: Path) -> Ranker | None:
    content = read_own_json(folder / RANKER, "remove it, and run `ibex train-ranker` again")
    return None if content is None else Ranker(**content)
