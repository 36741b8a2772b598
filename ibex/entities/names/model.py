"""The fitted model: a lexicon, rankers for things and for people, and the weights of the crawl's evidence."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ibex.entities.names.lexicon import Lexicon
from ibex.entities.names.network import Network, Ranker
from ibex.formats import require_format

FORMAT = 3
SHIPPED = Path(__file__).with_name("model.npz")
_RANKERS = ("things", "people")


@dataclass(frozen=True, eq=False)
class Model:
    lexicon: Lexicon
    things: Ranker
    people: Ranker
    crawl: Mapping[str, float] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"format": FORMAT, "crawl": json.dumps(self.crawl), **vars(self.lexicon)}
        for name in _RANKERS:
            for stage, network in getattr(self, name)._asdict().items():
                arrays |= {f"{name}.{stage}.{part}": values for part, values in vars(network).items()}
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)


@cache
def load_model(path: Path = SHIPPED) -> Model:
    with np.load(path) as arrays:
        require_format(path, int(arrays["format"]), FORMAT)

        def network(name: str) -> Network:
            return Network(*(arrays[f"{name}.{part.name}"] for part in fields(Network)))

        things, people = (Ranker(network(f"{name}.screen"), network(f"{name}.judge")) for name in _RANKERS)
        return Model(Lexicon(arrays["words"], arrays["phrases"]), things, people, crawl_weights(path))


@cache
def crawl_weights(path: Path = SHIPPED) -> dict[str, float]:
    with np.load(path) as arrays:
        return dict(json.loads(str(arrays["crawl"])))
