"""The fitted model: a lexicon, rankers for things and for people, and the weights of the crawl's evidence."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ibex.entities.names.lexicon import Lexicon
from ibex.learning.network import Network, Ranker
from ibex.learning.storing import save_arrays, stored_arrays

FORMAT = 5
SHIPPED = Path(__file__).with_name("model.npz")
_RANKERS = ("things", "people")


@dataclass(frozen=True, eq=False)
class Model:
    lexicon: Lexicon
    things: Ranker
    people: Ranker
    crawl: Mapping[str, float] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"crawl": json.dumps(self.crawl), **vars(self.lexicon)}
        for name in _RANKERS:
            arrays[name] = {stage: vars(network) for stage, network in getattr(self, name)._asdict().items()}
        save_arrays(path, FORMAT, arrays)


@cache
def load_model(path: Path = SHIPPED) -> Model:
    with stored_arrays(path, "a name model", FORMAT) as arrays:
        things, people = (
            Ranker(*(Network(**arrays[name][stage]) for stage in Ranker._fields)) for name in _RANKERS
        )
        return Model(Lexicon(arrays["words"], arrays["phrases"]), things, people, crawl_weights(path))


@cache
def crawl_weights(path: Path = SHIPPED) -> dict[str, float]:
    with np.load(path) as arrays:
        return dict(json.loads(str(arrays["crawl"])))
