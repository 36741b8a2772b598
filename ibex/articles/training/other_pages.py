"""Fit the content model for pages that are no articles."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ibex.articles.body.other_pages import OtherPagesModel, network_inputs, table_of
from ibex.articles.body.wording import Named, Wording, WordModel
from ibex.articles.page_types import TypeModel
from ibex.articles.reading import Reading
from ibex.articles.training.alignment import UNKNOWN
from ibex.articles.training.cases import Cases, joined, sampled
from ibex.articles.training.page_types import TypedPage, fit_page_types
from ibex.learning.bags import BUCKETS, Bags, WordWeights
from ibex.learning.boosting import Boosting, fit_forest
from ibex.learning.descent import Choices, Descent, fit_network
from ibex.learning.forest import Floats
from ibex.learning.linear import common_only, fit_logistic

TREES = Boosting(trees=300, rate=0.1, leaf_cases=100, feature_share=0.2, shrinkage=20, random_splits=True)
_PARTS = 3  # Of the sites.
_LEAST_SITES = 4
_TEXT_PENALTY, _NAME_PENALTY = 0.3, 1.0
_DROPOUT = 0.3
_LIGHTEST = 0.007
_ARTICLE_WEIGHT = 0.25  # In the model for other pages, which also gets the articles that look like none.
_HEAVIEST_BLOCK, _HEAVIEST_PAGE = 0.02, 3


@dataclass(frozen=True)
class Lesson:
    """One page whose blocks are labelled."""

    typed: TypedPage
    evidence: Floats
    wording: Wording
    plain: Floats  # [block, feature]: what the words need not explain.
    labels: Floats
    weights: NDArray


def lesson_of(page: TypedPage, reading: Reading, labels: Floats, weight: float) -> Lesson:
    """A block weighs as much as its share of the content, and a page with much else no more than a few."""
    measures = reading.measures
    weights = np.minimum((measures.size + 4) / (measures.size[labels > 0.5].sum() + 300), _HEAVIEST_BLOCK)
    weights *= labels != UNKNOWN
    weights *= (_ARTICLE_WEIGHT if page.page_type == "article" else 1) / max(
        weights.sum() / _HEAVIEST_PAGE, 1
    )
    plain = np.column_stack(
        [np.ones(measures.count), np.log(measures.size / 30), measures.linked, measures.is_heading]
    )
    return Lesson(page, reading.evidence.table, Wording(reading), plain, labels, weights * weight)


def fit_other_pages(lessons: Sequence[Lesson], typed: Sequence[TypedPage]) -> OtherPagesModel:
    """The trees and the network must see the words' and types' verdicts as they are on unknown sites."""
    pages_of = Counter(lesson.typed.site for lesson in lessons)
    lessons = [replace(each, weights=each.weights * pages_of[each.typed.site] ** -0.3) for each in lessons]
    cases: list[Cases] = []
    for part in range(_PARTS):
        words = _fit_words([each for each in lessons if _part_of(each.typed) != part])
        types = fit_page_types([each for each in typed if _part_of(each) != part])
        cases += [cases_of(each, words, types) for each in lessons if _part_of(each.typed) == part]
    table, labels, weights = joined(cases)
    forest = fit_forest(table, labels, weights, TREES)
    each_alone = np.arange(len(labels))
    choices = Choices(
        network_inputs(table).T.astype(np.int16), each_alone, labels.round(), weights, 0 * labels
    )
    network = fit_network(choices, Descent(1, 64, 5000, np.full(len(table), _DROPOUT), batch=256), seed=0)
    return OtherPagesModel(
        _fit_words(lessons), replace(forest, values=forest.values / np.float32(2)), network
    )


def adapt_other_pages(
    lessons: Sequence[Lesson], base: OtherPagesModel, types: TypeModel, how: Boosting
) -> OtherPagesModel:
    table, labels, weights = joined([cases_of(each, base.words, types) for each in lessons])
    return replace(
        base, forest=fit_forest(table, labels, weights, how, base.forest, base.network_scores(table))
    )


def cases_of(lesson: Lesson, words: WordModel, types: TypeModel) -> Cases:
    table = table_of(lesson.evidence, lesson.wording, words, types.chances(lesson.typed.profile))
    return _sample(lesson, table)


def _sample(lesson: Lesson, table: NDArray) -> Cases:
    return sampled(table, lesson.labels, lesson.weights, np.random.default_rng(len(lesson.labels)), _LIGHTEST)


def _part_of(page: TypedPage) -> int:
    return zlib.adler32(page.site.encode()) % _PARTS


def _fit_words(lessons: Sequence[Lesson]) -> WordModel:
    samples = [_sample(each, np.arange(len(each.labels))[None]) for each in lessons]
    rows = [sample.table[0] for sample in samples]
    sites = [each.typed.site for each, some in zip(lessons, rows, strict=True) for _ in some]
    plain = np.vstack([each.plain[some] for each, some in zip(lessons, rows, strict=True)])
    labels = np.concatenate([sample.labels for sample in samples])[:, None]
    weights = np.concatenate([sample.weights for sample in samples])

    def fitted(matrices: list[sparse.csr_array], penalty: float) -> WordWeights:
        words = sparse.vstack([each[some] for each, some in zip(matrices, rows, strict=True)], "csr")
        cases = sparse.hstack([common_only(words, sites, _LEAST_SITES), plain], "csr")
        return WordWeights.of_table(
            fit_logistic(cases, labels, weights, penalty)[: words.shape[1]].reshape(-1, BUCKETS).T
        )

    return WordModel(
        fitted([_matrix(each.wording.texts) for each in lessons], _TEXT_PENALTY),
        fitted([_names_around(each.wording.named, len(each.labels)) for each in lessons], _NAME_PENALTY),
    )


def _matrix(bags: Bags) -> sparse.csr_array:
    return sparse.csr_array((bags.shares(), (bags.texts, bags.buckets)), (bags.text_count, BUCKETS))


def _names_around(named: Named, blocks: int) -> sparse.csr_array:
    """[block, bucket], first for the elements close around it and then for its regions."""
    words, first, span = named
    elements = np.arange(len(span)).repeat(span)
    inside = (first - span.cumsum() + span).repeat(span) + np.arange(len(elements))
    around = sparse.csr_array((np.ones(len(inside)), (inside, elements)), (blocks, len(span)))
    buckets = words.buckets + BUCKETS * ~named.is_close[words.texts]
    return around @ sparse.csr_array(
        (words.shares(), (words.texts, buckets)), (words.text_count, 2 * BUCKETS)
    )
