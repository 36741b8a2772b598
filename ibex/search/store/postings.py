"""The positional index. Terms are made before tantivy sees them, so it only splits at spaces."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import Occur, Query

from ibex.errors import IbexError
from ibex.search.text.compounds import is_alias
from ibex.userfiles import utf8_path

# How often the terms of each of FIELDS are entered. Repeating them makes plain BM25 weigh the fields.
REPEATS = (2, 1, 1, 1, 1)
_HEAP_BYTES = 400_000_000
_FOLDER = "postings"


@contextmanager
def postings_writer(place: Path) -> Iterator[tantivy.IndexWriter]:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace")
    # Sites, entities, languages and aliases.
    builder.add_text_field("labels", tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("number", fast=True)
    (place / _FOLDER).mkdir()
    try:
        # One thread keeps up with Python, and gives ties the same order in every build.
        with (
            utf8_path(str(place / _FOLDER)) as path,
            tantivy.Index(builder.build(), path).writer(_HEAP_BYTES, 1) as writer,
        ):
            yield writer
    except ValueError as error:  # Its only kind of error, also for a full disk.
        raise IbexError(f"cannot write to {place.parent}: {error}") from error
    # tantivy leaves its own JSON files readable to their owner alone, whatever the umask.
    for file in (place / _FOLDER).glob("*.json"):
        file.chmod((place / _FOLDER).stat().st_mode & 0o666)


def entry(number: int, fields: Sequence[str], labels: Sequence[str]) -> tantivy.Document:
    document = tantivy.Document()
    document.add_unsigned("number", number)
    for text, repeats in zip(fields, REPEATS, strict=True):
        if text:
            for _ in range(repeats):
                document.add_text("words", text)  # Phrases do not run from one value into the next.
    for label in labels:
        document.add_text("labels", label)
    return document


def _field_of(term: str) -> str:
    """Among the words, aliases would make a page longer for BM25."""
    return "labels" if is_alias(term) else "words"


def _opened(folder: Path) -> tuple[tantivy.Schema, tantivy.Searcher]:
    with utf8_path(str(folder)) as path:
        index = tantivy.Index.open(path)
        index.config_reader("manual")
        return index.schema, index.searcher()


class Postings:
    def __init__(self, place: Path) -> None:
        try:
            self._schema, self._searcher = _opened(place / _FOLDER)
        except ValueError:
            # tantivy makes a lock file even to read. It keeps the files open, so the links may go at once.
            with tempfile.TemporaryDirectory(prefix="ibex-") as writable:
                for file in (place / _FOLDER).iterdir():
                    if file.suffix != ".lock":
                        Path(writable, file.name).symlink_to(file)
                self._schema, self._searcher = _opened(Path(writable))
        self.size = self._searcher.num_docs

    def pages_with(self, term: str) -> int:
        """Takes a term, or a phrase with spaces between its terms."""
        if " " not in term:
            return self._searcher.doc_freq(_field_of(term), term)
        return self.count(self.phrase(terms)) if all(map(self.pages_with, terms := term.split(" "))) else 0

    def count(self, query: Query) -> int:
        return self._searcher.search(query, 1).count  # type: ignore[attr-defined]

    def idf(self, pages: NDArray[np.floating] | float) -> NDArray[np.float64]:
        return np.log1p((self.size - np.minimum(pages, self.size) + 0.5) / (pages + 0.5))

    def commonest_terms(self, tag: str, limit: int) -> list[tuple[str, int]]:
        """Each with the number of its pages."""
        return self.terms_from(f"{tag}:", limit)

    def terms_from(self, start: str, limit: int) -> list[tuple[str, int]]:
        """The commonest terms that start so."""
        return self._searcher.terms_with_prefix(_field_of(start), start, limit=limit)

    def phrase(self, terms: Sequence[str]) -> Query:
        if len(terms) == 1:
            return Query.term_query(self._schema, _field_of(terms[0]), terms[0], "freq")
        return Query.phrase_query(self._schema, "words", list(terms))

    def label(self, label: str) -> Query:
        return Query.term_query(self._schema, "labels", label, "basic")

    def best(self, query: Query, limit: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Page numbers and their scores."""
        hits = self._searcher.search(query, max(1, min(limit, self.size)), count=False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        return np.array(numbers, np.int64), np.array([score for score, _ in hits], np.float64)


def all_of(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def any_of(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
