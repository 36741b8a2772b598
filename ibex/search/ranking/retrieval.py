"""From a query to its candidates and their features. Searching and training both come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tantivy import Occur, Query
from threadpoolctl import ThreadpoolController

from ibex.errors import UsageError
from ibex.search.crosslang.meaning import Meanings
from ibex.search.entities import Entities
from ibex.search.identifiers import AskedId, IdReader
from ibex.search.naming import Namesakes, namesakes
from ibex.search.query import Parsed, parse
from ibex.search.ranking import model
from ibex.search.ranking.concepts import Concept, Interpreter
from ibex.search.ranking.filters import FilterMaker, Filters
from ibex.search.ranking.likeness import likeness_features
from ibex.search.ranking.links import LinkGraph
from ibex.search.ranking.matching import Array, Features, match_features, scaled
from ibex.search.store.document import Document, Incoming, site_labels
from ibex.search.store.folder import Manifest
from ibex.search.store.postings import Postings, all_of, any_of
from ibex.search.store.records import Records
from ibex.search.store.tokens import TokenStore
from ibex.search.text.languages import checked_language, stop_word_test
from ibex.search.text.words import words

RERANKED = 300
_BY_MEANING = 50
_ENTITY_SCORE = 8.0
_NAMESAKES_RANKED = 20
_MOST_AT_ONE_PATH = 50


@dataclass(frozen=True)
class Named:
    """An entity that a query names. `share` is how much of the query does so."""

    key: str
    share: float
    by_id: bool
    pages: Query


@dataclass
class Request:
    parsed: Parsed
    language: str
    is_language_sure: bool
    concepts: list[Concept]
    ids: list[AskedId]
    namesakes: Namesakes | None
    entities: list[Named]
    filters: Filters


@dataclass
class Candidates:
    head: NDArray[np.int64]  # The pages that have features.
    features: Features
    tail: NDArray[np.int64]  # The rest, in the first stage's order.
    likeness: NDArray[np.float32] | None = None  # Of each two pages of the head.

    def ranked(self, scores: Array) -> tuple[NDArray[np.int64], Array]:
        order = np.argsort(-scores, kind="stable")
        below = scores.min() - 0.001 * np.arange(1, len(self.tail) + 1)
        return np.concatenate([self.head[order], self.tail]), np.concatenate([scores[order], below])


class Retriever:
    def __init__(self, place: Path, manifest: Manifest) -> None:
        self.manifest, self.postings = manifest, Postings(place)
        self._documents, self._incoming = Records(place / "documents.json"), Records(place / "incoming.json")
        self.interpreter = Interpreter(place, manifest, self.postings)
        self.tokens, self._graph = TokenStore(place), LinkGraph(place)
        self.entities = Entities(place) if manifest.id_types else None
        self.id_reader = IdReader(self.entities, manifest.id_types, self.postings, self.interpreter.tags)
        self._filter_maker = FilterMaker(self.postings, self.interpreter, self.text_of)
        self.meanings = Meanings(place, manifest.model) if manifest.model else None
        self._pools = ThreadpoolController()

    def page(self, number: int) -> tuple[Document, Incoming]:
        return Document(*self._documents[number]), Incoming(*self._incoming[number])

    def text_of(self, number: int) -> str:
        """Of all its fields."""
        page, incoming = self.page(number)
        return "\n".join(page.fields(incoming.anchors))

    def page_at(self, url: str, key: str) -> Document | None:
        """The page with this address, among those that mention an entity."""
        labels = [key, f"site {max(site_labels(url), key=len, default='')}"]
        numbers = self.postings.best(all_of(list(map(self.postings.label, labels))), _MOST_AT_ONE_PATH)[0]
        for page, incoming in map(self.page, numbers.tolist()):
            if url in (page.url, *(copy for _, copy in incoming.copies)):
                return page
        return None

    @cached_property
    def knows_page_languages(self) -> bool:
        """An index of the first release has no such labels."""
        return bool(
            self.postings.count(self.postings.label(f"language {next(iter(self.manifest.languages))}"))
        )

    def ids(self, numbers: NDArray[np.int64]) -> list[str]:
        return self._documents.second_strings(numbers.tolist())

    def language_of(self, document: Document) -> str:
        return document.language or self.manifest.fallback_language

    def request(self, query: str, lang: str | None, page_lang: str | None = None) -> Request:
        parsed = parse(query)
        ids, rest = self.id_reader.split(parsed.text)
        language, is_sure = (checked_language(lang), True) if lang else self.interpreter.language_of(rest)
        entities = [Named(each.key, 1.0, True, self._pages_with(each)) for each in ids]
        needed = [self._in_language(page_lang)] if page_lang else []
        found = None
        if ids:
            # A phrase that is only an ID asks for that ID in any spelling.
            kept = [run for run in parsed.phrases if not set(run).isdisjoint(words(rest))]
            needed += [any_of([each.pages for each in entities])] * (kept != parsed.phrases)
            parsed.phrases = kept
            parsed.text = "" if all(map(stop_word_test(language), words(rest))) and not kept else rest
        elif self.entities and (found := namesakes(words(rest), self.entities, self._is_expression)):
            keys = found.keys[:_NAMESAKES_RANKED]
            entities = [Named(key, found.share, False, self.postings.label(key)) for key in keys]
        if language not in self.manifest.languages and (self.manifest.model or self.manifest.dictionaries):
            parsed.loosen()  # No page can hold a phrase in a language that no page is in.
        concepts = self.interpreter.concepts(parsed.text, language)
        filters = self._filter_maker.filters(parsed, language if is_sure else None, needed)
        return Request(parsed, language, is_sure, concepts, ids, found, entities, filters)

    def _pages_with(self, asked: AskedId) -> Query:
        if asked.is_harvested:
            return self.postings.label(asked.key)
        return any_of([self.postings.phrase(phrase.split(" ")) for phrase in asked.phrases])

    def _in_language(self, name: str) -> Query:
        if not self.knows_page_languages:
            raise UsageError("this index cannot filter pages by language: run the `ibex index` command again")
        return self.postings.label(f"language {checked_language(name)}")

    def _is_expression(self, run: Sequence[str], keys: list[str]) -> bool:
        elsewhere = [(Occur.MustNot, self.postings.label(key)) for key in keys[:_NAMESAKES_RANKED]]
        return bool(
            self.postings.count(
                Query.boolean_query([(Occur.Must, self._filter_maker.phrase(run)), *elsewhere])
            )
        )

    def first_stage(self, request: Request, limit: int) -> tuple[NDArray[np.int64], Array]:
        if request.parsed.sites and not (request.concepts or request.entities):
            numbers = self._allowed(request)
            numbers = numbers[np.argsort(-self._graph.importance[numbers, 0], kind="stable")[:limit]]
            return numbers, self._graph.importance[numbers, 0].astype(np.float64)
        return request.filters.best(self.postings, self._query(request), limit)

    def _query(self, request: Request) -> Query:
        postings, wanted = self.postings, []
        for concept in request.concepts:
            for term, weight in concept.terms.items():
                boost, terms = weight * concept.count, term.split(" ")
                if concept.terms != {terms[0]: 1}:  # tantivy would weigh each term by its own rarity.
                    boost *= concept.idf / sum(
                        float(postings.idf(postings.pages_with(each))) for each in terms
                    )
                wanted.append(Query.boost_query(postings.phrase(terms), boost))
        for each in request.entities:
            wanted.append(
                Query.const_score_query(each.pages, _ENTITY_SCORE * (10 if each.by_id else each.share))
            )
        return any_of(wanted)

    def candidates(self, request: Request, limit: int) -> Candidates | None:
        """The head does not depend on `limit`, so neither does the order: pages of results fit together."""
        numbers, scores = self.first_stage(request, max(limit, RERANKED))
        head, first_stage, meaning = numbers[:RERANKED], scores[:RERANKED], None
        tail = numbers[RERANKED:]
        if self.meanings and request.concepts:
            meaning = self.meanings.compare(request.parsed.text)
            nearest = meaning.nearest(
                self._allowed(request) if request.filters.clauses else None, _BY_MEANING
            )
            head = np.concatenate([head, nearest[~np.isin(nearest, head)]])
            tail = tail[~np.isin(tail, head)]
            first_stage = np.pad(first_stage, (0, len(head) - len(first_stage)))
        if not len(head):
            return None
        features = {
            "first_stage": first_stage,
            "meaning_best": meaning.best[head] if meaning else np.zeros(len(head)),
            "meaning_start": meaning.start[head] if meaning else np.zeros(len(head)),
        }
        # The matrices are small, and on a busy machine more threads only wait for each other.
        with self._pools.limit(limits=1, user_api="blas"):
            features, likeness = self._features(request, head, features)
        return Candidates(head, features, tail, likeness)

    def _features(
        self, request: Request, numbers: NDArray[np.int64], features: Features
    ) -> tuple[Features, NDArray[np.float32]]:
        tokens = self.tokens.of_pages(numbers)
        concepts = request.concepts or [Concept({}, 1.0, 0, False)]
        features |= match_features(concepts, tokens, self.manifest.field_lengths)
        evidence = features["evidence"] = scaled(np.maximum(model.weighted(features, model.EVIDENCE), 0))
        for name in ("first_stage", "bm25f", "bm25f_topical", "pairs", "near"):
            features[name] = scaled(features[name])
        # Feedback from pages that lack a word would lead away from the query.
        trusted = scaled(evidence * (1 + features["all_words"]))
        of_likeness, likeness = likeness_features(tokens, self._idf, trusted)
        features |= of_likeness | self._graph.features(numbers, evidence)
        return features | self._entity_features(request, numbers), likeness

    def _idf(self, codes: NDArray[np.uint32]) -> Array:
        """Zero for stop words."""
        pages = self.tokens.pages_with(codes)
        return self.postings.idf(pages) * (pages > 0)

    def _entity_features(self, request: Request, numbers: NDArray[np.int64]) -> Features:
        found = np.zeros((3, len(numbers)))
        for n in np.flatnonzero(np.isin(numbers, self._mentioning(request))) if request.entities else ():
            page, incoming = self.page(numbers[n])
            urls = [page.url, *(url for _, url in incoming.copies)]
            own = self.entities.keys_on(urls) if self.entities else {}
            named = request.entities[0]  # They are all asked for in the same way.
            is_own = any(own.get(each.key) for each in request.entities)
            found[:, n] = named.by_id, named.share * (not named.by_id), named.share * is_own
        return dict(zip(("entity_id", "entity_name", "entity_own"), found, strict=True))

    def _mentioning(self, request: Request) -> NDArray[np.int64]:
        """The best pages with any of the entities, which include all such candidates."""
        query = all_of(
            [
                self._query(request),
                Query.const_score_query(any_of([each.pages for each in request.entities]), 0),
            ]
        )
        return request.filters.best(self.postings, query, RERANKED)[0]

    def _allowed(self, request: Request) -> NDArray[np.int64]:
        return request.filters.best(self.postings, Query.all_query(), self.postings.size)[0]
