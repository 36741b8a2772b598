"""The part of a page that shows why it was found, and a summary of the whole."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from itertools import accumulate, compress
from operator import not_

from ibex.memo import Memo
from ibex.search.text.languages import stop_word_test
from ibex.search.text.sentences import sentences
from ibex.search.text.words import WORD, terms, words

SNIPPET_LENGTH = 240
SUMMARY_LENGTH = 480
_LEAD = 60
_MOST_MATCHES = 300
_SUMMARISED_CHARACTERS = 20_000
_ROUND_IDS = "([{<\"'.,;:>}])"
Span = tuple[int, int]
_Match = tuple[int, int, str]  # A span and its term.


@cache
def _terms_of_chunks(tag: str) -> Memo[str, list[str]]:
    return Memo(lambda chunk: terms(chunk, tag), limit=100_000)


def tidy(text: str) -> str:
    """With one space between words, and one line end between lines."""
    return "\n".join(filter(None, map(" ".join, map(str.split, text.splitlines()))))


class Highlighter:
    """For one query, and pages under one tag. `weights` are by term, and by the keys that `ids_in` gives."""

    def __init__(
        self, weights: Mapping[str, float], tag: str, ids_in: Callable[[str], list[str]] | None = None
    ) -> None:
        self._weights, self._ids_in = weights, ids_in
        self._terms = known = _terms_of_chunks(tag)
        self._terms_and_ids = Memo(lambda chunk: known[chunk] + ids_in(chunk)) if ids_in else known
        self._in_chunk = Memo(self._chunk_matches)

    def snippet(self, text: str, start: int | None = None) -> tuple[str, list[Span]]:
        """Takes `tidy` text. Without a `start`, it is cut where most of the query's words are."""
        lines, text = text, text.replace("\n", " ")
        if start is None:
            start = self._best_start(text)
            lead = max(0, start - max(_LEAD, SNIPPET_LENGTH - (len(text) - start)))
            opening = max(text.rfind(". ", lead, start) + 1, lines.rfind("\n", lead, start))
            start = opening + 1 if opening > 0 else lead and (text.find(" ", lead, start) + 1 or lead)
        end = start + SNIPPET_LENGTH
        if end < len(text) and (gap := text.rfind(" ", end - _LEAD, end)) > 0:
            end = gap
        shown = f"{'… ' * (start > 0)}{text[start:end]}{' …' * (end < len(text))}"
        spans: list[Span] = []
        for left, right, _ in self._matches(shown):
            if spans and left <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(right, spans[-1][1])
            else:
                spans.append((left, right))
        return shown, spans

    def _best_start(self, text: str) -> int:
        found = self._matches(text)
        best, best_start = 0.0, 0
        for first, (start, _, _) in enumerate(found):
            last = start + SNIPPET_LENGTH - 2 * _LEAD
            seen = {term for _, end, term in found[first : first + 30] if end <= last}
            if (score := math.fsum(map(self._weights.__getitem__, seen))) > best:
                best, best_start = score, start
        return best_start

    def _matches(self, text: str) -> list[_Match]:
        chunks = text.split(" ")
        # Pages can be long, so Python's own loop runs over the chunks with a match only.
        is_plain = list(map(set(self._weights).isdisjoint, map(self._terms_and_ids.__getitem__, chunks)))
        letters_before = [0, *accumulate(map(len, chunks))]
        found, counts = [], dict.fromkeys(self._weights, 0)
        for n in compress(range(len(chunks)), map(not_, is_plain)):
            start = letters_before[n] + n
            for left, right, term in self._in_chunk[chunks[n]]:
                counts[term] += 1
                if counts[term] <= _MOST_MATCHES:
                    found.append((start + left, start + right, term))
        return sorted(found)

    def _chunk_matches(self, chunk: str) -> list[_Match]:
        keys = self._ids_in(chunk) if self._ids_in else ()
        found = [
            (len(chunk) - len(chunk.lstrip(_ROUND_IDS)), len(chunk.rstrip(_ROUND_IDS)), key) for key in keys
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
