"""The models, and their file."""

import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ibex.articles.body.other_pages import OtherPagesModel
from ibex.articles.body.wording import WordModel
from ibex.articles.page_types import TypeModel
from ibex.learning.bags import WordWeights
from ibex.learning.forest import Forest
from ibex.learning.network import Network
from ibex.learning.storing import Arrays, save_arrays, stored_arrays
from ibex.userfiles import FilePath

# A feature that a stored forest reads must keep its place and its meaning. New ones go last.
FORMAT = 3
_OLDEST_FORMAT = 2  # It has only the four forests.
SHIPPED = Path(__file__).with_name("models.npz")
FORESTS = ("body", "title", "date", "authors")


@dataclass(frozen=True)
class Models:
    body: Forest
    title: Forest
    date: Forest
    authors: Forest
    page_types: TypeModel
    other_pages: OtherPagesModel | None  # Without it, `body` reads every page.

    def save(self, path: FilePath) -> None:
        arrays: dict[str, Any] = {name: getattr(self, name).arrays() for name in FORESTS}
        arrays["page_types"] = {"words": self.page_types.words.arrays(), "shape": self.page_types.shape}
        if other := self.other_pages:
            words = {"texts": other.words.texts.arrays(), "names": other.words.names.arrays()}
            arrays["other_pages"] = words | {"forest": other.forest.arrays(), "network": vars(other.network)}
        save_arrays(Path(path), FORMAT, arrays)


def load_models(path: FilePath | None = None) -> Models:
    """From a file that `ibex.articles.train` wrote, or else those that come with ibex."""
    return _shipped() if path is None else _read(Path(path))


def is_model_file(path: Path) -> bool:
    """Of any format."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "body.values.npy" in archive.namelist()


@cache
def _shipped() -> Models:
    return _read(SHIPPED)


def _read(path: Path) -> Models:
    with stored_arrays(path, "an article model", FORMAT, _OLDEST_FORMAT) as arrays:
        body, title, date, authors = (Forest.of_arrays(arrays[name]) for name in FORESTS)
        types, other = arrays.get("page_types"), arrays.get("other_pages")
        page_types = (
            TypeModel(WordWeights(**types["words"]), types["shape"]) if types else _shipped().page_types
        )
        return Models(body, title, date, authors, page_types, _other_pages(other) if other else None)


def _other_pages(arrays: Arrays) -> OtherPagesModel:
    words = WordModel(WordWeights(**arrays["texts"]), WordWeights(**arrays["names"]))
    return OtherPagesModel(words, Forest.of_arrays(arrays["forest"]), Network(**arrays["network"]))
