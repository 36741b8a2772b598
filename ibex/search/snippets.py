"""The part of a page that shows why it was found, and a summary of the whole."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import cache

from ibex.search.text.languages import stop_word_test
from ibex.search.text.sentences import sentences
from ibex.search.text.words import WORD, Memo, terms, words

SNIPPET_LENGTH = 240
SUMMARY_LENGTH = 480
_LEAD = 60
_MOST_MATCHES = 300
_SUMMARISED_CHARACTERS = 20_000
Span = tuple[int, int]


@cache
def _terms_of_chunks(tag: str) -> Memo[list[str]]:
    return Memo(lambda chunk: terms(chunk, tag), limit=100_000)


class Highlighter:
    """For one query, and pages under one tag. `weights` are by term."""

    def __init__(self, weights: Mapping[str, float], tag: str) -> None:
        self._weights, known = weights, _terms_of_chunks(tag)
        self._asked = Memo(lambda chunk: [term for term in known[chunk] if term in weights])

    def snippet(self, text: str, start: int | None = None) -> tuple[str, list[Span]]:
        """Takes text with single spaces. Without a `start`, it is cut where most of the query's words are."""
        if start is None:
            start = self._best_start(text)
            lead = max(0, start - max(_LEAD, SNIPPET_LENGTH - (len(text) - start)))
            opening = text.rfind(". ", lead, start)
            start = opening + 2 if opening >= 0 else lead and (text.find(" ", lead, start) + 1 or lead)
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
        for first, (start, *_) in enumerate(found):
            seen = {
                term
                for _, end, term in found[first : first + 30]
                if end <= start + SNIPPET_LENGTH - 2 * _LEAD
            }
            if (score := math.fsum(self._weights[term] for term in seen)) > best:
                best, best_start = score, start
        return best_start

    def _matches(self, text: str) -> list[tuple[int, int, str]]:
        found, start = [], 0
        counts: Counter[str] = Counter()
        for chunk in text.split(" "):
            if (asked := self._asked[chunk]) and min(counts[term] for term in asked) < _MOST_MATCHES:
                counts.update(asked)
                for word in WORD.finditer(chunk):
                    for term in dict.fromkeys(self._asked[word[0]]):
                        # In a script without spaces, the term is only a part of the run.
                        part = term.partition(":")[2] if word[1] else word[0]
                        at = word[0].find(part)
                        while at >= 0:
                            left = start + word.start() + at
                            found.append((left, left + len(part), term))
                            at = word[0].find(part, at + 1)
            start += len(chunk) + 1
        return sorted(found)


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
