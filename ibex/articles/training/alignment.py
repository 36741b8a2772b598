"""From the labelled text of an article to a label for each block of its page."""

import re
from collections.abc import Sequence

import numpy as np

from ibex.learning.forest import Floats
from ibex.web import squeeze

# Scripts without spaces are matched by character.
_TOKEN = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
_RUN = 4
UNKNOWN = -1.0


def from_content(texts: Sequence[str], content: str) -> Floats:
    """The share of each block's words that stand in a run of words which the article has too."""
    wanted = _TOKEN.findall(content.lower())
    places: dict[tuple[str, ...], int] = {}
    for run in _runs(wanted):
        places[run] = places.get(run, 0) + 1
    tokens = [_TOKEN.findall(text.lower()) for text in texts]
    runs = _runs([token for block in tokens for token in block])
    lengths = np.array([len(block) for block in tokens])
    found = np.array([run in places for run in runs] + [False] * _RUN)[: lengths.sum()]
    # Text that the page shows more often than the article, as in a table of contents, counts where the
    # most of the article surrounds it.
    totals = np.concatenate(([0], found.cumsum()))
    starts = np.flatnonzero(found)
    support = totals.take(starts + 60, mode="clip") - totals.take(starts - 60, mode="clip")
    covered = np.zeros(len(found) + _RUN, bool)
    for start in starts[np.argsort(-support, kind="stable")].tolist():
        if places[runs[start]]:
            places[runs[start]] -= 1
            covered[start : start + _RUN] = True
    totals, ends = np.concatenate(([0], covered.cumsum())), lengths.cumsum()
    shares = (totals[ends] - totals[ends - lengths]) / np.maximum(lengths, 1)
    return np.where(lengths > 0, np.clip(2 * shares - 0.5, 0, 1), UNKNOWN).astype(np.float32)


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
