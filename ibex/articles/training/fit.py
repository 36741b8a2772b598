"""Fit all the models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ibex.articles.body.other_pages import OtherPagesModel
from ibex.articles.fields.authors import author_choices
from ibex.articles.fields.published import date_choices
from ibex.articles.fields.title import title_choices
from ibex.articles.models import Models, load_models
from ibex.articles.page_types import LEARNT, TypeModel, profile_of
from ibex.articles.reading import Located, Reading
from ibex.articles.training.cases import Cases, block_labels, body_cases, field_cases, joined
from ibex.articles.training.examples import Example
from ibex.articles.training.other_pages import Lesson, adapt_other_pages, fit_other_pages, lesson_of
from ibex.articles.training.page_types import TypedPage, fit_page_types, plain_twin
from ibex.errors import PageRefused, UsageError
from ibex.learning.boosting import Boosting, fit_forest
from ibex.learning.forest import Forest

_CHOICES = {"title": title_choices, "date": date_choices, "authors": author_choices}
BODY = Boosting(trees=260, rate=0.08, leaf_cases=60, feature_share=0.3)
FIELD = Boosting(trees=110, rate=0.1, leaf_cases=10, feature_share=0.15)
DATE = Boosting(trees=110, rate=0.06, leaf_cases=15, feature_share=0.2)  # Smoother, as its labels are noisy.
_ADAPTING = Boosting(trees=40, rate=0.2, leaf_cases=3, feature_share=0.5)


def fit_models(examples: Sequence[Example], base: Models | None = None) -> Models:
    """With a `base`, add trees that correct it; a field with no labels then stays as it is."""
    cases: list[Cases] = []
    labelled = []
    for example, reading in _read(examples):
        labelled.append(labels := block_labels(example, reading))
        if labels is not None and (base or example.page_type in (None, "article")):
            cases += (
                each._replace(weights=each.weights * example.content_weight)
                for each in body_cases(example, reading, labels)
            )
    body = _fit("body", cases, BODY, base)
    by_field: dict[str, list[Cases]] = {name: [] for name in _CHOICES}
    typed: list[TypedPage] = []
    lessons: list[Lesson] = []
    for (example, reading), labels in zip(_read(examples), labelled, strict=True):
        located = Located(reading, body.chances(reading.evidence.table))
        for name, choices in _CHOICES.items():
            if getattr(example, name) is not None:
                by_field[name] += field_cases(name, example, choices(located))
        page = TypedPage(profile_of(reading), example.page_type or "", example.page.domain)
        if page.page_type in LEARNT:
            typed += [page, plain_twin(page, located, labels if example.content else None)]
        if labels is not None and (base or example.content):
            lessons.append(lesson_of(page, reading, labels, example.content_weight))
    title, date, authors = (
        _fit(name, cases, DATE if name == "date" else FIELD, base) for name, cases in by_field.items()
    )
    return Models(body, title, date, authors, *_for_other_pages(lessons, typed, base))


def _for_other_pages(
    lessons: list[Lesson], typed: list[TypedPage], base: Models | None
) -> tuple[TypeModel, OtherPagesModel | None]:
    if base and base.other_pages and lessons:
        return base.page_types, adapt_other_pages(lessons, base.other_pages, base.page_types, _ADAPTING)
    if base:
        return base.page_types, base.other_pages
    if len({page.page_type for page in typed}) < len(LEARNT):
        return load_models().page_types, None
    return fit_page_types(typed), fit_other_pages(lessons, typed)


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
    return fit_forest(*joined(cases), _ADAPTING if start else how, start)
