"""What each model learns from one labelled page."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.features import Evidence
from ibex.articles.fields.authors import is_plainly_author
from ibex.articles.fields.candidates import Choices
from ibex.articles.fields.published import is_later_update
from ibex.articles.reading import Reading
from ibex.articles.training.alignment import UNKNOWN, from_content, from_snippets
from ibex.articles.training.examples import Example
from ibex.articles.training.variants import cut_short
from ibex.learning.forest import Floats
from ibex.web import letters

_LEAST_SHOWN = 0.55
_VARIANT_WEIGHT = 0.3
_WORD = re.compile(r"\w+")


class Cases(NamedTuple):
    table: NDArray  # [feature, case]
    labels: NDArray
    weights: NDArray


def joined(cases: Sequence[Cases]) -> Cases:
    table, labels, weights = map(np.hstack, zip(*cases, strict=True))
    return Cases(table, labels, weights / weights.mean())


def block_labels(example: Example, reading: Reading) -> Floats | None:
    """None if the content has no label, or the page does not show the labelled text."""
    measures = reading.measures
    if not example.content:
        return (
            from_snippets(measures.texts, example.keep, example.drop)
            if example.keep or example.drop
            else None
        )
    labels = from_content(measures.texts, example.content)
    if measures.size[labels > 0.5].sum() < _LEAST_SHOWN * len(example.content):
        return None
    _mend(reading, labels)
    return labels


def body_cases(example: Example, reading: Reading, labels: Floats) -> Iterator[Cases]:
    random = np.random.default_rng(zlib.crc32(example.page.url.encode(errors="replace")))
    if not example.content:
        yield sampled(
            reading.evidence.table, labels, np.minimum(reading.measures.size + 30, 300) / 2000, random
        )
        return
    yield sampled(reading.evidence.table, labels, _weights(reading.evidence, labels), random)
    for short, kept in cut_short(reading, labels, random):
        yield sampled(short.evidence.table, kept, _VARIANT_WEIGHT * _weights(short.evidence, kept), random)


def _mend(reading: Reading, labels: Floats) -> None:
    """Labels often leave out code, which we keep; and a second copy of a paragraph teaches nothing."""
    measures, body = reading.measures, np.flatnonzero(labels > 0.5)
    wanted = {measures.texts[place] for place in body}
    for place, (text, box, *_) in enumerate(reading.layout.blocks):
        if labels[place] < 0.5 and measures.box_tags[box] == "pre" and body[0] < place < body[-1]:
            labels[place] = 1
        elif labels[place] < 0.5 and len(text) > 60 and text in wanted:
            labels[place] = UNKNOWN


def _weights(evidence: Evidence, labels: Floats) -> NDArray:
    """What a mistake on each block costs its page, so that long articles count no more than short ones."""
    size = evidence.page.size
    weights = np.minimum((size + 10) / (size[labels > 0.5].sum() + 500), 0.15)
    # Much prose outside the label mostly means a label that was cut short. Such a page must not dominate.
    outside = (labels < 0.5) & (size * (1 - evidence.page.linked) > 100)
    weights[outside] /= max(weights[outside].sum() / 0.8, 1)
    return weights


def sampled(
    table: NDArray, labels: Floats, weights: NDArray, random: np.random.Generator, lightest: float = 0.012
) -> Cases:
    """Blocks under the `lightest` weight are sampled, and get that weight: most are plain menu entries."""
    taken = (labels != UNKNOWN) & (random.random(len(labels)) < weights / lightest)
    return Cases(table[:, taken], labels[taken], np.maximum(weights[taken], lightest))


def field_cases(name: str, example: Example, choices: Choices) -> Iterator[Cases]:
    values = [candidate.value for candidate in choices.candidates]
    if name == "title":
        labels = [letters(value) == letters(example.title or "") for value in values]
        known = any(labels)
    elif name == "date":
        labels = [value == example.date for value in values]
        # Many labels hold the day of an update, which the model must not learn to prefer.
        known = any(labels) and not is_later_update(example.date, choices.candidates)
    else:
        labels = _right_names(values, example.authors or [])
        # An empty list beside a person's byline is nearly always a label that was never filled in.
        known = bool(example.authors) or not any(map(is_plainly_author, choices.candidates))
    if known and values:
        yield Cases(choices.table, np.array(labels, float), np.full(len(labels), 1 if any(labels) else 0.5))


def _right_names(names: list[str], authors: list[str]) -> list[bool]:
    """Labels may be whole bylines. A name is right if they hold its words, and no fuller name's."""
    wanted = set(_WORD.findall(" ".join(authors).casefold()))
    words = [set(_WORD.findall(name.casefold())) for name in names]
    return [
        own <= wanted
        and not any(own < other <= wanted for other in words)
        and (len(own) > 1 or len(wanted) < 3)
        for own in words
    ]
