"""Two small forests: one ranks a page's printed prices, and one tells whether it sells one thing."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ibex.forest import PARTS, Floats, Forest
from ibex.formats import require_format

FORMAT = 1
SHIPPED = Path(__file__).with_name("model.npz")


@dataclass(frozen=True)
class Model:
    prices: Forest
    pages: Forest

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"format": FORMAT}
        for name, forest in vars(self).items():
            arrays |= {f"{name}.{part}": values for part, values in forest.arrays().items()}
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)


@cache
def load_model(path: Path = SHIPPED) -> Model:
    with np.load(path) as arrays:
        require_format(path, int(arrays["format"]), FORMAT)
        return Model(
            *(
                Forest.of_arrays({part: arrays[f"{name}.{part}"] for part in PARTS})
                for name in ("prices", "pages")
            )
        )


def page_column(of_page: list[float], of_prices: Floats, chances: Floats) -> Floats:
    """What the page's forest sees: the page, and its best price."""
    if not len(chances):
        return np.array(of_page + [-1] * (1 + PRICE_FEATURES), np.float32)
    best = int(chances.argmax())
    return np.array([*of_page, chances[best], *of_prices[:, best]], np.float32)


PRICE_FEATURES = 87
