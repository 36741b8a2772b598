"""What a query asks for. Each of its words is a concept, which any of several terms can stand for."""

from dataclasses import dataclass
from pathlib import Path

from ibex.search.crosslang.dictionary import Dictionaries
from ibex.search.crosslang.sounds import Sounds
from ibex.search.store.folder import Manifest
from ibex.search.store.postings import Postings
from ibex.search.text.languages import detect, stop_word_test
from ibex.search.text.stemming import tag_of
from ibex.search.text.words import term_of, words

MOST_CONCEPTS = 64
_SPOKEN_OFTEN = ("en", "de", "es", "fr", "hi", "mr", "ta")


@dataclass
class Concept:
    terms: dict[str, float]  # How surely each means the word. All are in the index.
    idf: float
    position: int
    is_name: bool
    count: int = 1


class Interpreter:
    def __init__(self, place: Path, manifest: Manifest, postings: Postings) -> None:
        self._postings, self._languages = postings, list(manifest.languages)
        self.tags = list(dict.fromkeys(map(tag_of, manifest.languages)))
        self._dictionaries = Dictionaries(place, manifest.dictionaries)
        self._sounds = Sounds(place) if manifest.model or manifest.dictionaries else None
        translated = [language for pair in manifest.dictionaries for language in pair]
        modelled = _SPOKEN_OFTEN if manifest.model else ()
        self.query_languages = list(dict.fromkeys([*self._languages, *translated, *modelled]))

    def language_of(self, text: str) -> str:
        """A few words often show no language. Then it is the first one that knows the most of them."""
        detected = detect(text)
        if detected in self.query_languages or (detected and self._sounds and not text.isascii()):
            return detected or ""
        if len(self.query_languages) == 1 or not any(map(str.isalpha, text)):
            return self._languages[0]
        asked = words(text)[:MOST_CONCEPTS]
        return max(self.query_languages, key=lambda language: sum(self._knows(language, w) for w in asked))

    def _knows(self, language: str, word: str) -> bool:
        return bool(
            stop_word_test(language)(word)
            or (language in self._languages and self._postings.pages_with(term_of(word, tag_of(language))))
            or self._dictionaries.translations(word, language)
        )

    def concepts(self, text: str, language: str) -> list[Concept]:
        asked = [
            (word, chunk)
            for number, chunk in enumerate(text.split())
            for word in words(chunk)
            for chunk in [chunk if number or chunk.isupper() else chunk.lower()]
        ]
        is_stop_word = stop_word_test(language)
        places = [
            n for n, (word, chunk) in enumerate(asked) if not is_stop_word(word) or _is_acronym(chunk, text)
        ]
        found: dict[str, Concept] = {}
        for position in places or range(len(asked)):
            word, chunk = asked[position]
            if (key := term_of(word, tag_of(language))) in found:
                found[key].count += 1
            elif len(found) < MOST_CONCEPTS:
                found[key] = self._concept(word, language, position, chunk != chunk.lower())
        return list(found.values())

    def _concept(self, word: str, language: str, position: int, is_name: bool) -> Concept:
        terms = {term_of(word, tag): 1.0 for tag in self.tags}
        if self._sounds:
            foreign = [tag for tag in self.tags if tag != tag_of(language)]
            unseen = [tag for tag in foreign if not self._postings.pages_with(term_of(word, tag))]
            for alike in (
                self._dictionaries.translations(word, language),
                self._sounds.like(word, language, unseen),
            ):
                for term, weight in alike.items():
                    terms[term] = max(weight, terms.get(term, 0))
        pages = {term: count for term in terms if (count := self._postings.pages_with(term))}
        idf = self._postings.idf(sum(terms[term] * count for term, count in pages.items()))
        return Concept({term: terms[term] for term in pages}, float(idf), position, is_name)


def _is_acronym(chunk: str, text: str) -> bool:
    """WHO, IT and u.s. are no stop words. Capitals do not count if the whole query is in them."""
    is_dotted = "." in chunk.strip(".") and len(words(chunk)) == 1
    return is_dotted or (len(chunk) > 1 and chunk.isupper() and chunk.isalpha() and not text.isupper())
