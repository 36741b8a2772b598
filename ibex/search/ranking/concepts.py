"""What a query asks for. Each of its words is a concept, which any of several terms can stand for."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ibex.search.crosslang.dictionary import Dictionaries
from ibex.search.crosslang.sounds import Sounds
from ibex.search.store.folder import Manifest
from ibex.search.store.postings import Postings
from ibex.search.text.compounds import (
    LONGEST_PARTICLE,
    alias_start,
    compounds,
    is_alias,
    sequence_of,
    written_out,
)
from ibex.search.text.languages import stop_word_test
from ibex.search.text.stemming import tag_of
from ibex.search.text.words import term_of, words
from ibex.web.languages import detect

MOST_CONCEPTS = 64
_TELLING_WORDS = 4  # The detector is often sure of fewer, and wrong.
_MOST_ALIASES = 3
_ALIAS_WEIGHT = 0.5  # Less sure than the word as typed: a-part is not always apart.
_WORDS_KEPT = 10_000
_SPOKEN_OFTEN = ("en", "de", "es", "fr", "hi", "mr", "ta")
Compound = tuple[str, ...]  # Its words.


@dataclass
class Concept:
    # How surely each term, alias or phrase means the word. All are in the index.
    terms: dict[str, float]
    idf: float
    position: int
    is_name: bool
    count: int = 1
    word: str = ""


class Interpreter:
    def __init__(self, place: Path, manifest: Manifest, postings: Postings) -> None:
        self._postings, self._languages = postings, list(manifest.languages)
        self.tags = list(dict.fromkeys(map(tag_of, manifest.languages)))
        self._dictionaries = Dictionaries(place, manifest.dictionaries)
        self._sounds = Sounds(place) if manifest.model or manifest.dictionaries else None
        translated = [language for pair in manifest.dictionaries for language in pair]
        modelled = _SPOKEN_OFTEN if manifest.model else ()
        self.query_languages = list(dict.fromkeys([*self._languages, *translated, *modelled]))
        self.spellings = lru_cache(_WORDS_KEPT)(self._spellings)
        self._terms = lru_cache(_WORDS_KEPT)(self._find_terms)

    def language_of(self, text: str) -> tuple[str, bool]:
        """And whether that is sure. For a few words, it is the language whose pages know them best."""
        detected = detect(text)
        if detected and detected not in self.query_languages and (text.isascii() or not self._sounds):
            detected = None
        is_sure = len(text.split()) >= _TELLING_WORDS
        if detected and (is_sure or not text.isascii() or detected not in self._languages):
            return detected, is_sure
        if len(self.query_languages) == 1 or not any(map(str.isalpha, text)):
            return self._languages[0], False
        asked = words(text)[:MOST_CONCEPTS]

        def fit(language: str) -> tuple[int, bool, int]:
            pages = [self._pages_in(language, word) for word in asked]
            is_stop_word, translations = stop_word_test(language), self._dictionaries.translations
            known = [
                n or is_stop_word(w) or translations(w, language) for w, n in zip(asked, pages, strict=True)
            ]
            return sum(map(bool, known)), language == detected, min(pages, default=0)

        return max(self.query_languages, key=fit), False

    def _pages_in(self, language: str, word: str) -> int:
        return self.spellings(word).get(term_of(word, tag_of(language)), 0) * (language in self._languages)

    def _spellings(self, word: str) -> dict[str, int]:
        """The terms and aliases that the index has for a word, and the number of pages with each."""
        found = {}
        for term in dict.fromkeys(
            term_of(each, tag) for each in (word, written_out(word)) for tag in self.tags
        ):
            if pages := self._postings.pages_with(term):
                found[term] = pages
            found.update(self._postings.terms_from(alias_start(term), _MOST_ALIASES))
        # An alias adds nothing to the term that it stands for.
        return {
            term: n for term, n in found.items() if " ".join(sequence_of(term)) not in found.keys() - {term}
        }

    def concepts(self, text: str, language: str) -> list[Concept]:
        asked = [
            (word, compound, chunk)
            for number, chunk in enumerate(text.split())
            for word, compound in _words_of(chunk)
            for chunk in [chunk if number or chunk.isupper() else chunk.lower()]
        ]
        is_stop_word = stop_word_test(language)
        places = [
            n
            for n, (word, compound, chunk) in enumerate(asked)
            if not is_stop_word(word)
            or (len(compound) == 2 and all(map(is_stop_word, compound)))
            or _is_acronym(chunk, text)
        ]
        found: dict[str, Concept] = {}
        for position in places or range(len(asked)):
            word, compound, chunk = asked[position]
            key = " ".join(compound) if _is_particle(word, compound) else term_of(word, tag_of(language))
            if key in found:
                found[key].count += 1
            elif len(found) < MOST_CONCEPTS:
                terms, idf = self._terms(word, compound, language)
                found[key] = Concept(terms, idf, position, chunk != chunk.lower(), word=word)
        return list(found.values())

    def _find_terms(self, word: str, compound: Compound, language: str) -> tuple[dict[str, float], float]:
        """And their idf. A compound that is written as one word has each of its pieces."""
        pages = dict(self.spellings("".join(compound))) if compound else {}
        phrases = [" ".join(term_of(piece, tag) for piece in compound) for tag in self.tags if compound]
        pages = {term: n for term, n in pages.items() if " ".join(sequence_of(term)) not in phrases}
        if _is_particle(word, compound):
            pages |= {phrase: n for phrase in phrases if (n := self._postings.pages_with(phrase))}
        else:
            pages |= self.spellings(word)
        terms = {term: _ALIAS_WEIGHT if is_alias(term) else 1.0 for term in pages}
        if self._sounds and not _is_particle(word, compound):
            unseen = [tag for tag in self.tags if tag != tag_of(language) and term_of(word, tag) not in pages]
            for alike in (
                self._dictionaries.translations(word, language),
                self._sounds.like(word, language, unseen),
            ):
                for term, weight in alike.items():
                    if count := self._postings.pages_with(term):
                        pages[term], terms[term] = count, max(weight, terms.get(term, 0))
        return terms, float(self._postings.idf(sum(terms[term] * count for term, count in pages.items())))


def _words_of(chunk: str) -> Iterator[tuple[str, Compound]]:
    """Each with the words of the compound that it is a piece of."""
    compound_of = {piece: tuple(pieces) for _, pieces in compounds(chunk) for piece in pieces}
    return ((word, compound_of.get(word, ())) for word in words(chunk))


def _is_particle(word: str, compound: Compound) -> bool:
    """The e of e-mail and the T of AT&T mean nothing alone, so each stands for the whole."""
    return len(compound) == 2 and len(word) <= LONGEST_PARTICLE and word.isalpha()


def _is_acronym(chunk: str, text: str) -> bool:
    """WHO, IT and u.s. are no stop words. Capitals do not count if the whole query is in them."""
    is_dotted = "." in chunk.strip(".") and len(words(chunk)) == 1
    return is_dotted or (len(chunk) > 1 and chunk.isupper() and chunk.isalpha() and not text.isupper())
