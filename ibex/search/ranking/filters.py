"""The pages that a query's operators allow."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray
from tantivy import Occur, Query

from ibex.search.query import Parsed
from ibex.search.ranking.concepts import Interpreter
from ibex.search.store.postings import Postings, all_of, any_of
from ibex.search.text.stemming import tag_of
from ibex.search.text.words import term_of, words

MOST_CHECKED = 300


@dataclass(frozen=True)
class Filters:
    clauses: list[tuple[Occur, Query]]
    rejected: list[int]  # Pages that pass the clauses only because another word has the same stem.

    def best(
        self, postings: Postings, query: Query, limit: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        if not self.clauses:
            return postings.best(query, limit)
        query = Query.boolean_query([(Occur.Must, query), *self.clauses])
        numbers, scores = postings.best(query, limit + len(self.rejected))
        kept = np.flatnonzero(~np.isin(numbers, self.rejected))[:limit]
        return numbers[kept], scores[kept]


class FilterMaker:
    def __init__(self, postings: Postings, interpreter: Interpreter, text_of: Callable[[int], str]) -> None:
        self._postings, self._interpreter, self._text_of = postings, interpreter, text_of

    def filters(self, parsed: Parsed, language: str | None, also_needed: Sequence[Query]) -> Filters:
        """`language` is the query's, if that is sure."""
        sites = [self._on(parsed.sites)] if parsed.sites else []
        needed = [*map(self.phrase, parsed.phrases), *sites, *also_needed]
        spellings = [term for word in parsed.excluded_words for term in self._interpreter.spellings(word)]
        barred = [*map(self.phrase, parsed.excluded), *(self._postings.phrase([term]) for term in spellings)]
        barred += [self._on(parsed.excluded_sites)] if parsed.excluded_sites else []
        clauses = [(Occur.Must, Query.const_score_query(query, 0)) for query in needed]
        clauses += [(Occur.MustNot, query) for query in barred]
        rejected = {number for run in parsed.phrases for number in self._false_friends(run, language, needed)}
        return Filters(clauses, sorted(rejected))

    def phrase(self, run: Sequence[str], tags: Sequence[str] | None = None) -> Query:
        tags = self._interpreter.tags if tags is None else tags
        return any_of([self._postings.phrase([term_of(word, tag) for word in run]) for tag in tags])

    def _on(self, sites: Sequence[str]) -> Query:
        return any_of([self._postings.label(f"site {site}") for site in sites])

    def _false_friends(
        self, run: Sequence[str], language: str | None, needed: Sequence[Query]
    ) -> Iterator[int]:
        """A phrase may be inflected in its own language only: Italian stemming makes Niki a form of Nike.

        Unless it is known, its language is the commonest one, or failing that, the first to have it as typed.
        """
        own, *others = dict.fromkeys([*map(tag_of, filter(None, [language])), *self._interpreter.tags])
        is_settled = bool(language or (others and self._postings.count(self.phrase(run, [own]))))
        for tag in others:
            cut = [word for word in run if term_of(word, tag) != f"{tag}:{word}"]
            matching = all_of([self.phrase(run, [tag]), *needed])
            numbers = self._postings.best(matching, MOST_CHECKED)[0].tolist()
            lacking = [number for number in numbers if cut and not _has_words(self._text_of(number), cut)]
            if is_settled or lacking == numbers:
                yield from lacking
            is_settled |= lacking != numbers


def _has_words(text: str, asked: Sequence[str]) -> bool:
    folded = text.casefold()
    if missing := [word for word in asked if word not in folded]:  # Slower, and blind to accents.
        folded = anyascii(" ".join(words(folded)))
    return all(anyascii(word) in folded for word in missing)
