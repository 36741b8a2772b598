"""Names and borrowed words across scripts and spellings, matched by how they sound."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import orjson
from anyascii import anyascii

from ibex.search.store.postings import Postings
from ibex.search.text.stemming import tag_of
from ibex.search.text.words import term_of

FILE = "sounds.json"
MOST_TERMS = 200_000  # Of each language.
MOST_ALIKE = 4
LEAST_LIKENESS = 0.7
LEAST_WEIGHT = 0.25
_SHORTEST = 3
_INDIC_NASALS = {0x902: "n", 0x982: "n", 0xA82: "n", 0xBB4: "l"}
# Applied in order, after the word is put into Latin letters. They keep what most spellings agree on.
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"[^a-z]", ""),
        (r"[ts]ion", "san"),
        (r"ph", "f"),
        (r"chr", "kr"),
        (r"t?sch|t?ch", "C"),
        (r"(?<=[^aeiou])h", ""),
        (r"c(?=[eiy])", "s"),
        (r"[cq]", "k"),
        (r"x", "ks"),
        (r"w", "v"),
        (r"z", "j"),
        (r"g(?=[ei])", "j"),
        (r"m(?=[bp])", "n"),
        (r"y|ee", "i"),
        (r"oo", "u"),
        (r"(.)\1+", r"\1"),
    ]
]
# Tamil script has one letter for each of these groups.
_AS_IN_TAMIL = str.maketrans("bfdgjC", "pptkss")
_VOWELS = re.compile(r"(?<=.)[aeiou]+")


def sound_of(word: str) -> str:
    is_latin = word.isascii() or ord(word[0]) < 0x250
    sound = anyascii(word.translate(_INDIC_NASALS)).lower()
    if not is_latin:
        sound = re.sub("ch?", "ch", sound)
    for pattern, replacement in _RULES:
        sound = pattern.sub(replacement, sound)
    return sound


def _skeleton(sound: str) -> str:
    return re.sub("^[aeiou]", "a", _VOWELS.sub("", sound))


def write_sounds(place: Path, languages: Iterable[str]) -> None:
    postings, tables = Postings(place), {}
    for tag in set(map(tag_of, languages)):
        terms = [term for term, _ in postings.commonest_terms(tag, MOST_TERMS) if not re.search(r"\d", term)]
        sounds = [sound_of(term.partition(":")[2]) for term in terms]
        tables[tag] = terms, sounds, [_skeleton(sound) for sound in sounds]
    (place / FILE).write_bytes(orjson.dumps(tables))


class Sounds:
    def __init__(self, place: Path) -> None:
        stored = (place / FILE).read_bytes()
        self._tables = cache(lambda: orjson.loads(stored))
        self._table = cache(self._table_of)
        self._alike = lru_cache(10_000)(self._find)

    def like(self, word: str, language: str, tags: Iterable[str]) -> dict[str, float]:
        """Terms under the tags that may be the same word, and how surely."""
        return {term: weight for tag in tags for term, weight in self._alike(word, language, tag)}

    def _table_of(self, tag: str, is_tamil: bool) -> list[list[str]]:
        terms, *keys = self._tables()[tag]
        return [
            terms,
            *([key.translate(_AS_IN_TAMIL) for key in each] if is_tamil else each for each in keys),
        ]

    def _find(self, word: str, language: str, tag: str) -> list[tuple[str, float]]:
        from rapidfuzz import process
        from rapidfuzz.distance import Indel

        is_tamil = "ta" in (language, tag)
        terms, sounds, skeletons = self._table(tag, is_tamil)
        found: dict[str, float] = {}
        # The index holds stems, so the word is also tried without its ending.
        stem = term_of(word, tag_of(language)).partition(":")[2]
        spellings = {sound_of(word), sound_of(stem), term_of(sound_of(word) or word, tag).partition(":")[2]}
        for sound in sorted({each.translate(_AS_IN_TAMIL) for each in spellings} if is_tamil else spellings):
            if len(sound) < _SHORTEST or re.search(r"\d", word):
                continue
            near = process.extract(
                _skeleton(sound), skeletons, scorer=Indel.normalized_similarity, limit=50, score_cutoff=0.7
            )
            for _, of_skeleton, n in near:
                likeness = (of_skeleton + Indel.normalized_similarity(sound, sounds[n])) / 2
                # Short words sound alike by chance.
                weight = (likeness - LEAST_LIKENESS) / (1 - LEAST_LIKENESS) * min(1, len(sound) / 6)
                found[terms[n]] = max(weight, found.get(terms[n], 0))
        best = sorted(found.items(), key=lambda pair: -pair[1])[:MOST_ALIKE]
        return [(term, weight) for term, weight in best if weight >= max(0.6 * best[0][1], LEAST_WEIGHT)]
