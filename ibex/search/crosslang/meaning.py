"""Sentences as vectors of a multilingual model, in which a text and its translation lie close together."""

from array import array
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibex.search.crosslang import models
from ibex.search.store.document import Document
from ibex.search.store.records import Records, load_array
from ibex.search.text.sentences import sentences
from ibex.userfiles import FilePath

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_SENTENCES = 40
# Something is always nearest. Below this cosine it has nothing to do with the query.
LEAST_LIKENESS = 0.2
_START_LENGTH = 1000
_PAGES_AT_ONCE = 64


def checked_model(model: FilePath | None) -> str:
    _encoder(name := models.model_name(model or DEFAULT_MODEL))
    return name


@cache
def _encoder(name: str) -> Any:
    def load(local_files_only: bool) -> Any:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(name, local_files_only=local_files_only)

    return models.load(name, load)


def embed(name: str, texts: list[str], are_queries: bool) -> NDArray[np.float32]:
    encoder = _encoder(name)
    encode = encoder.encode_query if are_queries else encoder.encode_document
    return np.asarray(encode(texts, normalize_embeddings=True, show_progress_bar=False), np.float32)


def passages(page: Document) -> list[str]:
    """The start of the page as a whole, and then its first sentences."""
    first = sentences(page.text[: 500 * MOST_SENTENCES])[:MOST_SENTENCES]
    return [f"{page.title}\n{page.text[:_START_LENGTH]}"[:_START_LENGTH], *first]


def write_vectors(model: str, place: Path, earlier: Path | None, progress: bool) -> None:
    """Pages whose text is in the earlier generation keep their vectors."""
    from xxhash import xxh3_64_intdigest

    from ibex.engine import Progress

    documents, shown_as = Records(place / "documents.json"), load_array(place / "shown_as.npy")
    old = Meanings(earlier, model) if earlier else None
    known = (
        {key: n for n, key in enumerate(load_array(earlier / "vector_keys.npy").tolist())} if earlier else {}
    )
    starts, keys, numbers = array("q", [0]), array("Q"), iter(range(len(documents)))
    with (
        (place / "vectors.f32").open("wb") as file,
        Progress("Embedding", enabled=progress, total=len(documents)) as bar,
    ):
        while batch := list(islice(numbers, _PAGES_AT_ONCE)):
            pages = [passages(Document(*documents[n])) if shown_as[n] == n else [] for n in batch]
            keys.extend(xxh3_64_intdigest("\0".join(page).encode()) for page in pages)
            keyed = list(zip(keys[batch[0] :], pages, strict=True))
            texts = [text for key, page in keyed if key not in known for text in page]
            fresh = iter(embed(model, texts, False) if texts else ())
            for key, page in keyed:
                file.writelines(old.of_page(known[key]) if old and key in known else islice(fresh, len(page)))
                starts.append(starts[-1] + len(page))
            bar.update(len(keys), len(keys))
    np.save(place / "vector_starts.npy", np.asarray(starts))
    np.save(place / "vector_keys.npy", np.asarray(keys))


@dataclass(frozen=True)
class Likeness:
    """The cosine between a query and each page: its closest passage, and its start."""

    best: NDArray[np.float64]
    start: NDArray[np.float64]

    def nearest(self, allowed: NDArray[np.int64] | None, count: int) -> NDArray[np.int64]:
        numbers = np.flatnonzero(self.best >= LEAST_LIKENESS)
        numbers = numbers if allowed is None else np.intersect1d(numbers, allowed)
        return numbers[np.argsort(-self.best[numbers], kind="stable")[:count]]


class Meanings:
    def __init__(self, place: Path, model: str) -> None:
        self._starts = load_array(place / "vector_starts.npy")
        self._vectors = np.asarray(np.memmap(place / "vectors.f32", np.float32, "r")).reshape(
            self._starts[-1], -1
        )
        self._shown = np.flatnonzero(np.diff(self._starts))
        self._of_query = lru_cache(64)(lambda text: embed(model, [text], True)[0])

    def of_page(self, number: int) -> NDArray[np.float32]:
        return self._vectors[self._starts[number] : self._starts[number + 1]]

    def compare(self, query: str) -> Likeness:
        cosines, firsts = self._vectors @ self._of_query(query), self._starts[self._shown]
        best, start = np.zeros((2, len(self._starts) - 1))
        best[self._shown], start[self._shown] = np.maximum.reduceat(cosines, firsts), cosines[firsts]
        return Likeness(best, start)

    def closest_sentence(self, query: str, number: int, page: Document) -> str:
        cosines = self.of_page(number)[1:] @ self._of_query(query)
        return passages(page)[1 + int(cosines.argmax())] if len(cosines) else ""
