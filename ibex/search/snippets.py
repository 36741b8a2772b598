"""The part of a page that shows why it was found, and a summary of the whole."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from itertools import compress
from operator import not_

from ibex.search.text.compounds import aliases, compounds, sequence_of
from ibex.search.text.languages import stop_word_test
from ibex.search.text.sentences import sentences
from ibex.search.text.words import WORD, terms, words
from ibex.support.memo import Memo

SNIPPET_LENGTH = 240
SUMMARY_LENGTH = 480
_LEAD = 60
_MOST_MATCHES = 300
_SUMMARISED_CHARACTERS = 20_000
_ROUND_IDS = "([{<\"'.,;:>}])"
Span = tuple[int, int]
_Match = tuple[int, int, str]  # A span and its term.
_Spotter = Callable[[str], Mapping[str, list[str]]]  # From a text to the keys of the IDs in its chunks.


@cache
def _terms_of_chunks(tag: str) -> Memo[str, list[str]]:
    return Memo(lambda chunk: terms(chunk, tag), limit=100_000)


@cache
def _compounds_of_chunks(tag: str) -> Memo[str, list[_Match]]:
    """Each compound under its alias and as a phrase."""

    def in_chunk(chunk: str) -> list[_Match]:
        found = [
            (*span, alias) for span, _ in compounds(chunk) for alias in aliases(chunk[slice(*span)], tag)
        ]
        return found + [(start, end, " ".join(sequence_of(alias))) for start, end, alias in found]

    return Memo(in_chunk, limit=10_000)


def tidy(text: str) -> str:
    """With one space between words, and one line end between lines."""
    return "\n".join(filter(None, map(" ".join, map(str.split, text.splitlines()))))


class Highlighter:
    """For one query, and pages under one tag. `weights` are by term, and by the keys that `ids_in` gives."""

    def __init__(self, weights: Mapping[str, float], tag: str, ids_in: _Spotter | None = None) -> None:
        self._weights, self._ids_in = dict(weights), ids_in
        self._terms, self._compounds = _terms_of_chunks(tag), _compounds_of_chunks(tag)
        runs = {term: sequence_of(term) for term in weights}
        # A word with an alias, such as Lönnhagen, is marked by its own term.
        self._weights |= {run[0]: weights[term] for term, run in runs.items() if len(run) == 1}
        self._first_terms = {run[0] for run in runs.values()}
        self._in_chunk = Memo(self._chunk_matches)

    def snippet(self, text: str, start: int | None = None) -> tuple[str, list[Span]]:
        """Takes `tidy` text. Without a `start`, it is cut where most of the query's words are."""
        lines, text = text, text.replace("\n", " ")
        found = None
        if start is None:
            start = self._best_start(found := self._matches(text))
            lead = max(0, start - max(_LEAD, SNIPPET_LENGTH - (len(text) - start)))
            opening = max(text.rfind(". ", lead, start) + 1, lines.rfind("\n", lead, start))
            start = opening + 1 if opening > 0 else lead and (text.find(" ", lead, start) + 1 or lead)
        end = start + SNIPPET_LENGTH
        if end < len(text) and (gap := text.rfind(" ", end - _LEAD, end)) > 0:
            end = gap
        shown = f"{'… ' * (start > 0)}{text[start:end]}{' …' * (end < len(text))}"
        shift = 2 * (start > 0) - start
        if found is None or len(found) >= _MOST_MATCHES:  # Then some were left out.
            within = [(left, right) for left, right, _ in self._matches(shown)]
        else:
            within = [
                (left + shift, right + shift) for left, right, _ in found if start <= left and right <= end
            ]
        spans: list[Span] = []
        for left, right in within:
            if spans and left <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(right, spans[-1][1])
            else:
                spans.append((left, right))
        return shown, spans

    def _best_start(self, found: list[_Match]) -> int:
        best, best_start = 0.0, 0
        for first, (start, _, _) in enumerate(found):
            last = start + SNIPPET_LENGTH - 2 * _LEAD
            seen = {term for _, end, term in found[first : first + 30] if end <= last}
            if (score := math.fsum(map(self._weights.__getitem__, seen))) > best:
                best, best_start = score, start
        return best_start

    def _matches(self, text: str) -> list[_Match]:
        chunks, padded = text.split(" "), f" {text} "
        # Pages can be long, so Python's own loop runs over the chunks with a match only.
        distinct, ids = set(chunks), self._ids_in(text) if self._ids_in else {}
        is_plain = map(self._first_terms.isdisjoint, map(self._terms.__getitem__, distinct))
        wanted = {*compress(distinct, map(not_, is_plain)), *ids}
        found, counts, start = [], dict.fromkeys(self._weights, 0), -1
        for chunk in filter(wanted.__contains__, chunks):
            start, matches = padded.find(f" {chunk} ", start + 1), self._in_chunk[chunk]
            if chunk in ids:
                span = len(chunk) - len(chunk.lstrip(_ROUND_IDS)), len(chunk.rstrip(_ROUND_IDS))
                matches = [*matches, *((*span, key) for key in ids[chunk])]
            for left, right, term in matches:
                counts[term] += 1
                if counts[term] <= _MOST_MATCHES:
                    found.append((start + left, start + right, term))
        return sorted(found)

    def _chunk_matches(self, chunk: str) -> list[_Match]:
        found = [
            match
            for match in self._compounds[chunk]
            if match[2] in self._weights and len(sequence_of(match[2])) > 1
        ]
        for word in WORD.finditer(chunk):
            for term in self._weights.keys() & self._terms[word[0]]:
                # In a script without spaces, the term is only a part of the run.
                part = term.partition(":")[2] if word[1] else word[0]
                at = word[0].find(part)
                while at >= 0:
                    found.append((word.start() + at, word.start() + at + len(part), term))
                    at = word[0].find(part, at + 1)
        return found


def summary(text: str, title: str, language: str) -> str:
    """The sentences that hold most of the page's commonest words, in order. Early ones are favoured."""
    is_stop_word = stop_word_test(language)
    candidates = list(dict.fromkeys(sentences(text[:_SUMMARISED_CHARACTERS])))
    bags = [{word for word in words(sentence) if not is_stop_word(word)} for sentence in candidates]
    counts = Counter(word for bag in bags for word in bag)
    counts.update(2 * words(title))
    chosen: list[int] = []
    room = SUMMARY_LENGTH

    def worth(n: int) -> float:
        return (
            math.fsum(math.log1p(counts[word]) for word in bags[n]) / (len(bags[n]) + 8) * (1 + 2 / (n + 2))
        )

    while len(chosen) < 3:
        fitting = [n for n, sentence in enumerate(candidates) if n not in chosen and len(sentence) <= room]
        if not fitting:
            break
        chosen.append(best := max(fitting, key=worth))
        room -= len(candidates[best]) + 1
        for word in bags[best]:  # What has been said is worth less.
            counts[word] //= 2
    return " ".join(candidates[n] for n in sorted(chosen))
