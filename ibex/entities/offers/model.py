"""Two small forests: one ranks a page's printed prices, and one tells whether it sells one thing."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ibex.learning.forest import Floats, Forest
from ibex.learning.storing import save_arrays, stored_arrays

FORMAT = 1
SHIPPED = Path(__file__).with_name("model.npz")


@dataclass(frozen=True)
class Model:
    prices: Forest
    pages: Forest

    def save(self, path: Path) -> None:
        save_arrays(path, FORMAT, {name: forest.arrays() for name, forest in vars(self).items()})


@cache
def load_model(path: Path = SHIPPED) -> Model:
    with stored_arrays(path, "an offer model", FORMAT) as arrays:
        return Model(Forest.of_arrays(arrays["prices"]), Forest.of_arrays(arrays["pages"]))


def page_column(of_page: list[float], of_prices: Floats, chances: Floats) -> Floats:
    """What the page's forest sees: the page, and its best price."""
    if not len(chances):
        return np.array(of_page + [-1] * (1 + PRICE_FEATURES), np.float32)
    best = int(chances.argmax())
    return np.array([*of_page, chances[best], *of_prices[:, best]], np.float32)


PRICE_FEATURES = 87
