"""Features of how a page's words match the query."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ibex.search.ranking.concepts import Concept
from ibex.search.ranking.lexicon import Tokens
from ibex.search.store.document import FIELDS

Array = NDArray[np.float64]
Features = dict[str, Array]

K1, B = 1.6, 0.55
FIELD_WEIGHTS = np.array([2.0, 1.0, 1.0, 1.0, 1.0])
NEAR = 8
_DIRICHLET = 500


def match_features(
    concepts: Sequence[Concept], tokens: Tokens, numbers: Mapping[str, int], usual_lengths: Sequence[float]
) -> Features:
    lengths, (pages, fields) = tokens.lengths, tokens.lengths.shape
    places, strengths = _matches(concepts, tokens, numbers)
    slots = tokens.slots[places]
    tf = np.zeros((pages * fields, len(concepts)))
    np.add.at(tf, slots, strengths)
    tf = tf.reshape(pages, fields, -1)
    idf = np.array([concept.idf for concept in concepts])
    weights = idf * np.array([concept.count for concept in concepts])
    names = weights * [concept.is_name for concept in concepts]
    in_order, near = _proximity(concepts, places, slots, strengths, tf.shape)
    pair_weights = np.minimum(weights, np.roll(weights, -1))

    dilution = (1 - B + B * lengths / usual_lengths)[:, :, None]
    present, whole = np.minimum(tf, 1), weights.sum() or 1
    by_field = {
        "length": np.log1p(lengths),
        "tf": np.log1p(tf.sum(2)),
        "tf_log": np.log1p(tf).mean(2),
        "tf_max": np.log1p(tf.max(2)),
        "tf_min": np.log1p(tf.min(2)),
        "tf_density": tf.sum(2) / np.maximum(lengths, 1),
        "idf": present @ weights / whole,
        "idf_max": (present * idf).max(2) / idf.max(),
        "tfidf": np.log1p(tf @ weights / whole),
        "tfidf_log": np.log1p(tf) @ weights / whole,
        "bm25": _saturated(tf / dilution) @ weights / whole,
        "share": present.mean(2),
        "phrase": (in_order[:, :, :-1] > 0).all(2) * (present[:, :, 0] > 0) * 1.0,
        "pairs": _saturated(in_order) @ pair_weights / whole,
        "names": present @ names / whole,
    }
    features = {
        f"{FIELDS[n]}_{name}": values[:, n] for name, values in by_field.items() for n in range(fields)
    }

    def over_fields(counts: Array) -> Array:
        return _saturated((counts / dilution * FIELD_WEIGHTS[:, None]).sum(1))

    total = lengths.sum(1)
    # exp(-idf) is the share of pages with the word, which stands in for its share of all words.
    expected = _DIRICHLET * np.exp(-idf) / sum(usual_lengths)
    return features | {
        "bm25f": over_fields(tf) @ weights,
        "bm25f_topical": over_fields(tf) @ (weights * _topicality(tf)),
        "bm25f_common": over_fields(tf).sum(1) / len(concepts),
        "pairs": over_fields(in_order) @ pair_weights,
        "near": over_fields(near) @ weights,
        "share": present.max(1) @ weights / whole,
        "all_words": present.max(1).min(1),
        "language_model": np.log1p(tf.sum(1) / expected).mean(1) - np.log1p(total / _DIRICHLET),
    }


def _topicality(tf: Array) -> Array:
    """About 1 for each concept. Pages repeat their subjects and put them in titles, but not words such as
    "interested", however rare these are."""
    counts = tf.sum(1)
    pages = (counts > 0).sum(0) + 3
    repeated, in_title = ((counts > 1).sum(0) + 1) / pages, ((tf[:, 0] > 0).sum(0) + 0.5) / pages
    topicality = repeated**0.5 * in_title**0.25
    return topicality / topicality.mean()


def _saturated(counts: Array) -> Array:
    return counts * (K1 + 1) / (counts + K1)


def _matches(
    concepts: Sequence[Concept], tokens: Tokens, numbers: Mapping[str, int]
) -> tuple[NDArray[np.int64], Array]:
    """Where the query's terms are among the tokens, and how surely each stands for each concept."""
    known = sorted({numbers[term] for concept in concepts for term in concept.terms if term in numbers})
    table = np.zeros((len(known), len(concepts)))
    for column, concept in enumerate(concepts):
        for term, weight in concept.terms.items():
            if term in numbers:
                table[np.searchsorted(known, numbers[term]), column] = weight
    is_asked = np.zeros(len(numbers), bool)
    is_asked[known] = True
    places = np.flatnonzero(is_asked[tokens.terms])
    return places, table[np.searchsorted(known, tokens.terms[places])]


def _proximity(
    concepts: Sequence[Concept],
    places: NDArray[np.int64],
    slots: NDArray[np.int64],
    strengths: Array,
    shape: tuple[int, ...],
) -> tuple[Array, Array]:
    """By page, field and concept: how often the next one follows as in the query, and another is near."""
    which, sure = strengths.argmax(1), strengths.max(1)
    gaps = np.diff([concept.position for concept in concepts], append=0)
    cells, size = slots * len(concepts) + which, int(np.prod(shape))
    in_order, near = np.zeros(size), np.zeros(size)
    for step in (1, 2, 3):
        distance = places[step:] - places[:-step]
        left = np.flatnonzero(
            (distance <= NEAR) & (slots[step:] == slots[:-step]) & (which[step:] != which[:-step])
        )
        right, distance = left + step, distance[left]
        both = sure[left] * sure[right]
        follows = (which[right] == which[left] + 1) & (distance <= gaps[which[left]])
        in_order += np.bincount(cells[left], both * follows, size)
        for side in (left, right):
            near += np.bincount(cells[side], both / distance, size)
    return in_order.reshape(shape), near.reshape(shape)
