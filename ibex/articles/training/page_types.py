"""Fit the model of page types."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ibex.articles.page_types import LEARNT, Fields, Profile, TypeModel, profile_of
from ibex.articles.reading import Located
from ibex.articles.training.variants import made_plain
from ibex.learning.bags import BUCKETS, WordWeights
from ibex.learning.forest import Floats
from ibex.learning.linear import common_only, fit_logistic

_PENALTY = 0.06
_SHAPE_SCALE = 0.08  # Beside the words, whose vectors have length 1.
_LEAST_SITES = 3
_FIELD_DROPOUT = 0.5
_OPENING = 40  # Blocks.


class TypedPage(NamedTuple):
    profile: Profile
    page_type: str
    site: str


def plain_twin(page: TypedPage, located: Located, labels: Floats | None) -> TypedPage:
    """Labelled sets hold few small sites. Without `labels`, the content is guessed."""
    reading, is_article = located.reading, page.page_type == "article"
    if labels is None:
        below_top = reading.measures.place - located.top
        labels = (
            located.chances if is_article else ((below_top >= 0) & (below_top < _OPENING)).astype(np.float32)
        )
    plain = made_plain(reading, labels, is_article, np.random.default_rng(len(labels)))
    return page._replace(profile=profile_of(plain))


def fit_page_types(pages: Sequence[TypedPage]) -> TypeModel:
    random = np.random.default_rng(0)
    # Many pages have no markup, no telling names or words of an unknown language, so each teaches twice.
    pages = [*pages, *(page._replace(profile=_thinned(page.profile, random)) for page in pages)]
    bags = [page.profile.words() for page in pages]
    starts = np.cumsum([0, *(len(bag.buckets) for bag in bags)])
    entries = np.concatenate([bag.shares() for bag in bags]), np.concatenate([bag.buckets for bag in bags])
    words = sparse.csr_array((*entries, starts), (len(pages), BUCKETS))
    shapes = np.array([page.profile.shape for page in pages])
    typical, spread = shapes.mean(axis=0), (shapes.std(axis=0) + 0.05) / _SHAPE_SCALE
    typical[0], spread[0] = 0, shapes[0, 0]  # The first is the same on all pages, and carries the bias.
    cases = sparse.hstack(
        [common_only(words, [page.site for page in pages], _LEAST_SITES), (shapes - typical) / spread], "csr"
    )
    alike = Counter(page[1:] for page in pages)
    weights = np.array([(2 * alike[page[1:]]) ** -0.5 for page in pages])
    labels = np.array([[page.page_type == each for each in LEARNT] for page in pages], float)
    fitted = fit_logistic(cases, labels, weights, _PENALTY)
    of_shape = fitted[BUCKETS:] / spread[:, None]
    of_shape[0] -= typical @ of_shape / shapes[0, 0]
    return TypeModel(WordWeights.of_table(fitted[:BUCKETS]), of_shape)


def _thinned(profile: Profile, random: np.random.Generator) -> Profile:
    return profile._replace(
        fields=Fields(*(text * (random.random() > _FIELD_DROPOUT) for text in profile.fields))
    )
