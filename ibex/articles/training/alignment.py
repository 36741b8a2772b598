"""From the labelled text of an article to a label for each block of its page."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ibex.learning.forest import Floats
from ibex.web import squeeze

# Scripts without spaces are matched by character.
_TOKEN = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
_RUN = 4
_NEAR = 60  # Words.
UNKNOWN = -1.0


def from_content(texts: Sequence[str], content: str) -> Floats:
    """The share of each block's words that stand in a run of words which the content has too."""
    wanted = _TOKEN.findall(content.lower())
    places: dict[tuple[str, ...], list[int]] = {}
    for place, run in enumerate(_runs(wanted)):
        places.setdefault(run, []).append(place)
    tokens = [_TOKEN.findall(text.lower()) for text in texts]
    runs = _runs([token for block in tokens for token in block])
    lengths = np.array([len(block) for block in tokens])
    found = np.array([run in places for run in runs] + [False] * _RUN)[: lengths.sum()]
    # Text that the page shows more often than the content, as in a table of contents, counts where the
    # most of the content surrounds it.
    starts = np.flatnonzero(found)
    covered, is_placed = np.zeros(len(found) + _RUN, bool), np.zeros(len(wanted), bool)
    for start in starts[np.argsort(-_support(found, starts), kind="stable")].tolist():
        if left := places[runs[start]]:
            place = left.pop(0)
            covered[start : start + _RUN] = is_placed[place : place + _RUN] = True
    totals, ends = np.concatenate(([0], covered.cumsum())), lengths.cumsum()
    shares = (totals[ends] - totals[ends - lengths]) / np.maximum(lengths, 1)
    # A listing's label picks names and prices, which are shorter than a run.
    support = _support(covered, ends - lengths // 2)
    rest = Counter(compress(wanted, ~is_placed))
    phrases = f" {' '.join(wanted)} "
    for block in np.argsort(-support, kind="stable").tolist():
        if shares[block] == 0 and support[block] and 0 < lengths[block] < _RUN:
            words = Counter(tokens[block])
            if (
                all(rest[word] >= n for word, n in words.items())
                and f" {' '.join(tokens[block])} " in phrases
            ):
                shares[block] = 1
                rest.subtract(words)
    return np.where(lengths > 0, np.clip(2 * shares - 0.5, 0, 1), UNKNOWN).astype(np.float32)


def _support(found: NDArray[np.bool_], places: NDArray) -> NDArray:
    totals = np.concatenate(([0], found.cumsum()))
    return totals.take(places + _NEAR, mode="clip") - totals.take(places - _NEAR, mode="clip")


def from_snippets(texts: Sequence[str], keep: Sequence[str], drop: Sequence[str]) -> Floats:
    """Labels for the few blocks that alone hold a snippet."""
    labels = np.full(len(texts), UNKNOWN, np.float32)
    for label, snippets in ((0, drop), (1, keep)):
        for snippet in filter(None, map(squeeze, snippets)):
            holders = [place for place, text in enumerate(texts) if snippet in text]
            if len(holders) == 1 or not label:
                labels[holders] = label
    return labels


def _runs(tokens: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(_RUN)), strict=False))
