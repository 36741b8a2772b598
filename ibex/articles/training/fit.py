"""Fit all four models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ibex.articles.fields.authors import author_choices
from ibex.articles.fields.published import date_choices
from ibex.articles.fields.title import title_choices
from ibex.articles.models import Models
from ibex.articles.reading import Located, Reading
from ibex.articles.training.cases import Cases, body_cases, field_cases
from ibex.articles.training.examples import Example
from ibex.errors import PageRefused, UsageError
from ibex.learning.boosting import Boosting, fit_forest
from ibex.learning.forest import Forest

_CHOICES = {"title": title_choices, "date": date_choices, "authors": author_choices}
BODY = Boosting(trees=160, rate=0.12, leaf_cases=60, feature_share=0.3)
FIELD = Boosting(trees=110, rate=0.1, leaf_cases=10, feature_share=0.15)
DATE = Boosting(trees=110, rate=0.06, leaf_cases=15, feature_share=0.2)  # Smoother, as its labels are noisy.
_ADAPTING = Boosting(trees=40, rate=0.2, leaf_cases=3, feature_share=0.5)


def fit_models(examples: Sequence[Example], base: Models | None = None) -> Models:
    """With a `base`, add trees that correct it; a field with no labels then stays as it is."""
    cases = [case for example, reading in _read(examples) for case in body_cases(example, reading)]
    body = _fit("body", cases, BODY, base)
    by_field: dict[str, list[Cases]] = {name: [] for name in _CHOICES}
    for example, reading in _read(examples):
        located = Located(reading, body.chances(reading.evidence.table))
        for name, choices in _CHOICES.items():
            if getattr(example, name) is not None:
                by_field[name] += field_cases(name, example, choices(located))
    return Models(
        body,
        **{
            name: _fit(name, cases, DATE if name == "date" else FIELD, base)
            for name, cases in by_field.items()
        },
    )


def _read(examples: Sequence[Example]) -> Iterator[tuple[Example, Reading]]:
    for example in examples:
        try:
            yield example, Reading(replace(example.page))  # A copy, so that its tree is not kept.
        except PageRefused as error:
            raise UsageError(f"{example.page.url}: {error}") from error


def _fit(name: str, cases: list[Cases], how: Boosting, base: Models | None) -> Forest:
    start: Forest | None = getattr(base, name, None)
    if not any(len(each.labels) for each in cases):
        if start is None:
            raise UsageError(f"no page has a usable label for its {name}, so that model cannot be trained")
        return start
    table = np.hstack([each.table for each in cases])
    labels, weights = (
        np.concatenate([getattr(each, part) for each in cases]) for part in ("labels", "weights")
    )
    return fit_forest(table, labels, weights / weights.mean(), _ADAPTING if start else how, start)
