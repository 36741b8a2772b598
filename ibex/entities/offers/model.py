"""Small forests: whether a page sells one thing and has it in stock, and its price, SKU and brand."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

from ibex.learning.forest import Forest
from ibex.learning.storing import save_arrays, stored_arrays

FORMAT = 3
SHIPPED = Path(__file__).with_name("model.npz")


@dataclass(frozen=True)
class Model:
    prices: Forest
    pages: Forest
    stock: Forest
    skus: Forest
    brands: Forest

    def save(self, path: Path) -> None:
        save_arrays(path, FORMAT, {name: forest.arrays() for name, forest in vars(self).items()})


@cache
def load_model(path: Path = SHIPPED) -> Model:
    with stored_arrays(path, "an offer model", FORMAT) as arrays:
        return Model(*(Forest.of_arrays(arrays[field.name]) for field in fields(Model)))
