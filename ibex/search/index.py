"""An open index."""

import threading
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibex.errors import IbexError, UsageError
from ibex.search.cards import cards_for
from ibex.search.crosslang.translation import translate_snippets
from ibex.search.folding import fold_near_copies
from ibex.search.query import LONGEST_QUERY, MOST_KEYWORDS
from ibex.search.ranking import model
from ibex.search.ranking.concepts import MOST_CONCEPTS, Concept
from ibex.search.ranking.matching import Array
from ibex.search.ranking.retrieval import RERANKED, Request, Retriever
from ibex.search.results import Hit, Results
from ibex.search.snippets import Highlighter, summary, tidy
from ibex.search.store.document import site_labels, without_cut_word
from ibex.search.store.folder import Manifest, check_files, index_folder, read_manifest
from ibex.search.store.stems import has_other_stems
from ibex.search.suggestions import Speller
from ibex.search.text.stemming import tag_of
from ibex.userfiles import FilePath

_DUPLICATES_SHOWN = 10
_LANGUAGES_SPELT = 3
_ID_WEIGHT = 100.0  # In a snippet, an ID that was asked for counts for more than any words.


def open_index(index: FilePath, *, trained: bool = True) -> "SearchIndex":
    """Without `trained`, the default ranking is used even if a ranker was learned."""
    folder = index_folder(index)
    while True:
        if (manifest := read_manifest(folder)) is None:
            fault = "holds no index: build one with `ibex index`" if folder.exists() else "does not exist"
            raise UsageError(f"{folder} {fault}")
        try:
            check_files(folder, manifest)
            if has_other_stems(folder, manifest):
                raise IbexError(
                    f"{folder} was built with another version of PyStemmer, so searches would miss words: "
                    "run the `ibex index` command again, which keeps its pages"
                )
            return SearchIndex(folder, manifest, model.load_ranker(folder) if trained else None)
        except (IbexError, OSError, ValueError) as error:
            if read_manifest(folder) == manifest:  # Else a build has just ended, and took the files away.
                raise (
                    error if isinstance(error, IbexError) else IbexError(f"cannot read {folder}: {error}")
                ) from None


class SearchIndex:
    """It goes on showing the pages that it was opened with. Threads may share it, and take turns."""

    def __init__(self, folder: Path, manifest: Manifest, ranker: model.Ranker | None) -> None:
        self.folder, self.manifest = folder, manifest
        self.retriever = Retriever(folder / manifest.generation, manifest)
        self.setting = {"model": manifest.model, "entities": bool(manifest.id_types)}
        self._is_ranker_stale = ranker is not None and ranker.setting != self.setting
        self._ranker = None if self._is_ranker_stale else ranker
        self._turn = threading.Lock()

    def rank(
        self,
        query: str,
        top: int = 1000,
        *,
        lang: str | None = None,
        page_lang: str | None = None,
        first_stage: bool = False,
    ) -> list[tuple[str, float]]:
        """IDs and scores alone. `first_stage` stops after BM25."""
        top = self._count(top)
        with self._turn:
            request = self.retriever.request(query, lang, page_lang)
            numbers, scores, _ = self._ranked(request, top, first_stage=first_stage)
        return list(zip(self.retriever.ids(numbers), scores.tolist(), strict=True))

    def search(
        self,
        query: str,
        top: int = 10,
        *,
        offset: int = 0,
        lang: str | None = None,
        page_lang: str | None = None,
        fold: bool = True,
        summaries: bool = False,
        translator: FilePath | None = None,
        mask: Callable[[str], str] = str,
    ) -> Results:
        """`lang` is the query's language, and `page_lang` keeps only the pages in one. With `fold`, near
        copies give one hit. `translator` names a model for the snippets. `mask` rewrites a text before any
        of it is cut out.
        """
        top = self._count(top)
        if offset < 0:
            raise UsageError(f"offset must be 0 or more, not {offset}")
        query = query.encode(errors="replace").decode()  # A command line may hold bytes that are not text.
        with self._turn:
            request = self.retriever.request(query, lang, page_lang)
            numbers, scores, folded = self._ranked(request, offset + top + 1, fold=fold)
            highlighters = cache(partial(self._highlighter, request))
            stand_ins = cache(partial(self._stand_ins, request))
            hits = []
            for n in range(offset, min(offset + top, len(numbers))):
                hit = self._hit(request, int(numbers[n]), highlighters, stand_ins, mask, summaries)
                copies = self.retriever.ids(np.array(folded.get(int(numbers[n]), ()), np.int64))
                hits.append(Hit(rank=n + 1, score=round(float(scores[n]), 6), near_copies=copies, **hit))
            results = Results(query, request.language, hits, len(numbers) > offset + top)
            results.notes = list(self._notes(query, request))
            results.is_language_sure = request.is_language_sure
            if not offset:
                results.suggestion = self._suggestion(query, request, mask)
                if entities := self.retriever.entities:
                    results.entities = cards_for(request, entities, self.retriever)
            if translator:
                translate_snippets(results, translator)
        return results

    def _notes(self, query: str, request: Request) -> Iterator[str]:
        for each in request.entities:
            if each.by_id and not self.retriever.postings.count(each.pages):
                kind, _, canonical = each.key.partition(" ")
                which = f": {canonical}" if len(request.ids) > 1 else ""
                yield f"No page mentions this {'email address' if kind == 'email' else kind.upper()}{which}."
        if len(query) > LONGEST_QUERY or len(request.concepts) == MOST_CONCEPTS:
            yield f"Only the first {MOST_CONCEPTS} words and {LONGEST_QUERY:,} characters count."
        if request.parsed.is_loosened:
            yield "Quotes are not binding in a long query, or across languages."
        if self._is_ranker_stale:
            yield "The ranker is from before a model or harvest changed: train it again."

    def _suggestion(self, query: str, request: Request, mask: Callable[[str], str]) -> str | None:
        unknown = [concept.word for concept in request.concepts if not concept.terms]
        languages, retriever = self.manifest.languages, self.retriever
        # A word may be right, and on no page: in prose, in another language, or in an entity's name.
        is_keywords = len(request.concepts) <= MOST_KEYWORDS and len(query) <= LONGEST_QUERY
        is_name = request.namesakes and request.namesakes.share == 1
        if not (unknown and is_keywords and request.language in languages) or is_name:
            return None
        tags = list(dict.fromkeys(map(tag_of, [request.language, *languages])))[:_LANGUAGES_SPELT]
        return Speller(retriever.postings, tags, lambda n: mask(retriever.text_of(n))).mended(query, unknown)

    def _count(self, top: int) -> int:
        if top < 0:
            raise UsageError(f"top must be 0 (for all) or more, not {top}")
        return top or self.manifest.pages

    def _ranked(
        self, request: Request, top: int, *, first_stage: bool = False, fold: bool = False
    ) -> tuple[NDArray[np.int64], Array, dict[int, list[int]]]:
        """Pages, their scores, and the near copies that are folded into each."""
        if first_stage or not (request.concepts or request.entities):
            return *self.retriever.first_stage(request, top), {}
        # Pages from past the head may have to make up for those that are folded.
        if (found := self.retriever.candidates(request, top + fold * (RERANKED - 1))) is None:
            return np.zeros(0, np.int64), np.zeros(0), {}
        ranker, features = self._ranker, found.features
        numbers, scores = found.ranked(ranker.scores(features) if ranker else model.default_scores(features))
        folded = fold_near_copies(found, numbers, self.retriever.tokens) if fold else {}
        if folded:
            is_shown = ~np.isin(numbers, [copy for copies in folded.values() for copy in copies])
            numbers, scores = numbers[is_shown], scores[is_shown]
        return numbers[:top], scores[:top], folded

    def _highlighter(self, request: Request, tag: str) -> Highlighter:
        weights = _weights(request.concepts)
        if not request.entities:
            return Highlighter(weights, tag)
        of_ids = {each.key: _ID_WEIGHT if each.by_id else 1.0 for each in request.entities}
        return Highlighter(weights | of_ids, tag, self.retriever.id_reader.spotter(of_ids))

    def _stand_ins(self, request: Request) -> dict[str, float]:
        """What to mark where no word of a page is what was asked for: the name of an ID that is only in a
        link, and the pieces of an ID or a compound that is written with spaces."""
        entities = self.retriever.entities
        names = [
            entities.card(each.key)["name"] or "" for each in request.ids if entities and each.is_harvested
        ]
        phrases = [term for concept in request.concepts for term in concept.terms if " " in term]
        phrases += [phrase for each in request.ids for phrase in each.phrases]
        pieces = dict.fromkeys(" ".join(phrases).split(), 1.0)
        return pieces | _weights(self.retriever.interpreter.concepts(" ".join(names), request.language))

    def _hit(
        self,
        request: Request,
        number: int,
        highlighters: Callable[[str], Highlighter],
        stand_ins: Callable[[], dict[str, float]],
        mask: Callable[[str], str],
        summaries: bool,
    ) -> dict[str, Any]:
        page, incoming = self.retriever.page(number)
        language, sites = self.retriever.language_of(page), set(request.parsed.sites)
        # Of a page's copies, the one on the site that was asked for is shown.
        copies = [(page.id, page.url), *incoming.copies]
        copies.sort(key=lambda copy: bool(sites) and sites.isdisjoint(site_labels(copy[1])))
        (name, url), text = copies[0], mask(tidy(page.text or without_cut_word(page.h1)))
        highlighter, meanings = highlighters(tag_of(language)), self.retriever.meanings
        snippet, highlights = highlighter.snippet(text)
        if not highlights and stand_ins():
            snippet, highlights = Highlighter(stand_ins(), tag_of(language)).snippet(text)
        if meanings and request.concepts and not highlights:
            closest = mask(meanings.closest_sentence(request.parsed.text, number, page))
            snippet, highlights = highlighter.snippet(text, max(0, text.replace("\n", " ").find(closest)))
        return {
            "id": name,
            "url": url or None,
            "title": mask(without_cut_word(page.title) or url or name),
            "language": language,
            "snippet": snippet,
            "highlights": highlights,
            "duplicates": [name for name, _ in copies[1 : _DUPLICATES_SHOWN + 1]],
            "summary": summary(mask(page.text), page.title, language) if summaries else None,
        }


def _weights(concepts: list[Concept]) -> dict[str, float]:
    return {term: weight * concept.idf for concept in concepts for term, weight in concept.terms.items()}
