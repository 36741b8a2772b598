"""From a query to its candidates and their features. Searching and training both come through here."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tantivy import Occur, Query
from threadpoolctl import ThreadpoolController

from ibex.search.crosslang.meaning import Meanings
from ibex.search.entities import Entities, Named
from ibex.search.query import Parsed, parse
from ibex.search.ranking import model
from ibex.search.ranking.concepts import MOST_CONCEPTS, Concept, Interpreter
from ibex.search.ranking.likeness import likeness_features
from ibex.search.ranking.links import LinkGraph
from ibex.search.ranking.matching import Array, Features, match_features, scaled
from ibex.search.store.document import Document, Incoming
from ibex.search.store.folder import Manifest
from ibex.search.store.postings import Postings, any_of
from ibex.search.store.records import Records
from ibex.search.store.tokens import TokenStore
from ibex.search.text.languages import checked_language
from ibex.search.text.words import term_of, words

RERANKED = 300
_BY_MEANING = 50
_ENTITY_SCORE = 8.0


@dataclass
class Request:
    parsed: Parsed
    language: str
    concepts: list[Concept]
    entities: list[Named]
    filters: list[tuple[Occur, Query]]


@dataclass
class Candidates:
    head: NDArray[np.int64]  # The pages that have features.
    features: Features
    tail: NDArray[np.int64]  # The rest, in the first stage's order.

    def ranked(self, scores: Array) -> tuple[NDArray[np.int64], Array]:
        order = np.argsort(-scores, kind="stable")
        below = scores.min() - 0.001 * np.arange(1, len(self.tail) + 1)
        return np.concatenate([self.head[order], self.tail]), np.concatenate([scores[order], below])


class Retriever:
    def __init__(self, place: Path, manifest: Manifest) -> None:
        self.manifest, self._postings = manifest, Postings(place)
        self._documents, self._incoming = Records(place / "documents.json"), Records(place / "incoming.json")
        self.interpreter = Interpreter(place, manifest, self._postings)
        self._tokens, self._graph = TokenStore(place), LinkGraph(place)
        self.entities = Entities(place, manifest.id_types) if manifest.id_types else None
        self.meanings = Meanings(place, manifest.model) if manifest.model else None
        self._pools = ThreadpoolController()

    def page(self, number: int) -> tuple[Document, Incoming]:
        return Document(*self._documents[number]), Incoming(*self._incoming[number])

    def ids(self, numbers: NDArray[np.int64]) -> list[str]:
        return [self._documents[number][1] for number in numbers.tolist()]

    def language_of(self, document: Document) -> str:
        return document.language or self.manifest.fallback_language

    def request(self, query: str, language: str | None) -> Request:
        parsed = parse(query)
        language = checked_language(language) if language else self.interpreter.language_of(parsed.text)
        named = self.entities.by_id(parsed.text) if self.entities else []
        if named:  # The pieces of an ID, taken as words, would match any page with numbers.
            labels = {each.key.partition(" ")[0] for each in named}
            parsed.text, parsed.phrases = _without_ids(parsed.text, labels), []
        elif self.entities:
            named = self.entities.by_name(words(parsed.text)[:MOST_CONCEPTS])
        if language not in self.manifest.languages and (self.manifest.model or self.manifest.dictionaries):
            parsed.loosen()  # No page can hold a phrase in a language that no page is in.
        concepts = self.interpreter.concepts(parsed.text, language)
        return Request(parsed, language, concepts, named, self._filters(parsed))

    def first_stage(self, request: Request, limit: int) -> tuple[NDArray[np.int64], Array]:
        postings = self._postings
        wanted = []
        for concept in request.concepts:
            for term, weight in concept.terms.items():
                boost = weight * concept.count
                if concept.terms != {term: 1}:  # tantivy would weigh the term by its own rarity.
                    boost *= concept.idf / float(postings.idf(postings.pages_with(term)))
                wanted.append(Query.boost_query(postings.phrase([term]), boost))
        wanted += [
            Query.const_score_query(
                postings.label(each.key), _ENTITY_SCORE * (10 if each.by_id else each.share)
            )
            for each in request.entities
        ]
        if request.parsed.sites and not (request.concepts or request.entities):
            numbers = self._allowed(request)
            numbers = numbers[np.argsort(-self._graph.importance[numbers, 0], kind="stable")[:limit]]
            return numbers, self._graph.importance[numbers, 0].astype(np.float64)
        query = any_of(wanted)
        return postings.best(
            Query.boolean_query([(Occur.Must, query), *request.filters]) if request.filters else query, limit
        )

    def candidates(self, request: Request, limit: int) -> Candidates | None:
        """The head does not depend on `limit`, so neither does the order: pages of results fit together."""
        numbers, scores = self.first_stage(request, max(limit, RERANKED))
        head, first_stage, meaning = numbers[:RERANKED], scores[:RERANKED], None
        tail = numbers[RERANKED:]
        if self.meanings and request.concepts:
            meaning = self.meanings.compare(request.parsed.text)
            nearest = meaning.nearest(self._allowed(request) if request.filters else None, _BY_MEANING)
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
            return Candidates(head, self._features(request, head, features), tail)

    def _features(self, request: Request, numbers: NDArray[np.int64], features: Features) -> Features:
        tokens = self._tokens.of_pages(numbers)
        concepts = request.concepts or [Concept({}, 1.0, 0, False)]
        features |= match_features(concepts, tokens, self.manifest.field_lengths)
        evidence = features["evidence"] = scaled(np.maximum(model.weighted(features, model.EVIDENCE), 0))
        for name in ("first_stage", "bm25f", "bm25f_topical", "pairs", "near"):
            features[name] = scaled(features[name])
        # Feedback from pages that lack a word would lead away from the query.
        trusted = scaled(evidence * (1 + features["all_words"]))
        features |= likeness_features(tokens, self._idf, trusted)
        return features | self._graph.features(numbers, evidence) | self._entity_features(request, numbers)

    def _idf(self, codes: NDArray[np.uint32]) -> Array:
        """Zero for stop words."""
        pages = self._tokens.pages_with(codes)
        return self._postings.idf(pages) * (pages > 0)

    def _entity_features(self, request: Request, numbers: NDArray[np.int64]) -> Features:
        found = np.zeros((3, len(numbers)))
        for n, (page, incoming) in enumerate(map(self.page, numbers.tolist()) if request.entities else ()):
            assert self.entities
            own = self.entities.keys_on([page.url, *(url for _, url in incoming.copies)])
            for each in request.entities:
                if each.key in own:
                    shares = [each.by_id, each.share * (not each.by_id), each.share * own[each.key]]
                    found[:, n] = np.maximum(found[:, n], shares)
        return dict(zip(("entity_id", "entity_name", "entity_own"), found, strict=True))

    def _filters(self, parsed: Parsed) -> list[tuple[Occur, Query]]:
        def phrase(run: list[str]) -> Query:
            tags = self.interpreter.tags
            return any_of([self._postings.phrase([term_of(word, tag) for word in run]) for tag in tags])

        def on(sites: list[str]) -> Query:
            return any_of([self._postings.label(f"site {site}") for site in sites])

        needed = [*map(phrase, parsed.phrases), *([on(parsed.sites)] if parsed.sites else ())]
        barred = [
            *map(phrase, parsed.excluded),
            *([on(parsed.excluded_sites)] if parsed.excluded_sites else ()),
        ]
        return [(Occur.Must, Query.const_score_query(query, 0)) for query in needed] + [
            (Occur.MustNot, query) for query in barred
        ]

    def _allowed(self, request: Request) -> NDArray[np.int64]:
        query = Query.boolean_query([(Occur.Must, Query.all_query()), *request.filters])
        return self._postings.best(query, self._postings.size)[0]


def _without_ids(text: str, labels: set[str]) -> str:
    def is_part(chunk: str) -> bool:
        return (
            any(letter.isdigit() or letter == "@" for letter in chunk) or chunk.lower().strip(":") in labels
        )

    return " ".join(chunk for chunk in text.split() if not is_part(chunk))
