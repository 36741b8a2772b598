"""Features of how a page's words match the query."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ibex.search.ranking.concepts import Concept
from ibex.search.store.document import FIELDS
from ibex.search.store.tokens import Tokens, code_of
from ibex.search.text.compounds import sequence_of

Array = NDArray[np.float64]
Features = dict[str, Array]

K1, B = 1.6, 0.55
FIELD_WEIGHTS = np.array([2.0, 1.0, 1.0, 1.0, 1.0])
NEAR = 8
_DIRICHLET = 500


def match_features(concepts: Sequence[Concept], tokens: Tokens, usual_lengths: Sequence[float]) -> Features:
    # Arrays are by concept, field and page. With the long axis last, sums over the others are quick.
    lengths = np.ascontiguousarray(tokens.lengths.T)
    shape = len(concepts), *lengths.shape
    places, strengths = _matches(concepts, tokens)
    pages, fields = np.divmod(tokens.slots[places], len(FIELDS))
    slots = fields * shape[2] + pages
    tf = np.stack([np.bincount(slots, each, lengths.size) for each in strengths], dtype=float).reshape(shape)
    idf = np.array([concept.idf for concept in concepts])
    weights = idf * np.array([concept.count for concept in concepts])
    names = weights * [concept.is_name for concept in concepts]
    in_order, near = _proximity(concepts, places, slots, strengths, shape)
    pair_weights = np.minimum(weights, np.roll(weights, -1))

    dilution = 1 - B + B * lengths / np.array(usual_lengths)[:, None]
    present, logs, whole = np.minimum(tf, 1), np.log1p(tf), weights.sum() or 1

    def weighed(values: Array, by: Array = weights) -> Array:
        return (by @ values.reshape(len(by), -1)).reshape(lengths.shape) / whole

    by_field = {
        "length": np.log1p(lengths),
        "tf": np.log1p(tf.sum(0)),
        "tf_log": logs.mean(0),
        "tf_max": logs.max(0),
        "tf_min": logs.min(0),
        "tf_density": tf.sum(0) / np.maximum(lengths, 1),
        "idf": weighed(present),
        "idf_max": (present * idf[:, None, None]).max(0) / idf.max(),
        "tfidf": np.log1p(weighed(tf)),
        "tfidf_log": weighed(logs),
        "bm25": weighed(_saturated(tf / dilution)),
        "share": present.mean(0),
        "phrase": (in_order[:-1] > 0).all(0) * (present[0] > 0) * 1.0,
        "pairs": weighed(_saturated(in_order), pair_weights),
        "names": weighed(present, names),
    }
    features = {
        f"{field}_{name}": row
        for name, values in by_field.items()
        for field, row in zip(FIELDS, values, strict=True)
    }

    def over_fields(counts: Array) -> Array:
        return _saturated(FIELD_WEIGHTS @ (counts / dilution))

    bm25f, anywhere = over_fields(tf), present.max(1)
    # exp(-idf) is the share of pages with the word, which stands in for its share of all words.
    expected = _DIRICHLET * np.exp(-idf)[:, None] / sum(usual_lengths)
    return features | {
        "bm25f": weights @ bm25f,
        "bm25f_topical": (weights * _topicality(tf)) @ bm25f,
        "bm25f_common": bm25f.mean(0),
        "pairs": pair_weights @ over_fields(in_order),
        "near": weights @ over_fields(near),
        "share": weights @ anywhere / whole,
        "all_words": anywhere.min(0),
        "language_model": np.log1p(tf.sum(1) / expected).mean(0) - np.log1p(lengths.sum(0) / _DIRICHLET),
    }


def _topicality(tf: Array) -> Array:
    """About 1 for each concept. Pages repeat their subjects and put them in titles, but not words such as
    "interested", however rare these are."""
    counts = tf.sum(1)
    pages = (counts > 0).sum(1) + 3
    repeated, in_title = ((counts > 1).sum(1) + 1) / pages, ((tf[:, 0] > 0).sum(1) + 0.5) / pages
    topicality = repeated**0.5 * in_title**0.25
    return topicality / topicality.mean()


def scaled(values: Array) -> Array:
    return values / (values.max() or 1)


def _saturated(counts: Array) -> Array:
    return counts * (K1 + 1) / (counts + K1)


def _matches(concepts: Sequence[Concept], tokens: Tokens) -> tuple[NDArray[np.int64], Array]:
    """Where the query's terms are among the tokens, and for each concept how surely they stand for it."""
    runs = {term: list(map(code_of, sequence_of(term))) for concept in concepts for term in concept.terms}
    asked = np.array(sorted({run[0] for run in runs.values()}), np.uint32)
    # A table of the codes' last bits turns most words away, at a fraction of the cost of a search.
    may_be_asked = np.zeros(1 << 16, bool)
    may_be_asked[asked.astype(np.uint16)] = True
    places = np.flatnonzero(may_be_asked.take(tokens.codes.astype(np.uint16)))
    columns = np.searchsorted(asked, tokens.codes[places], side="right") - 1
    is_asked = asked[columns] == tokens.codes[places]
    places, columns = places[is_asked], columns[is_asked]
    column_of = {code: n for n, code in enumerate(asked.tolist())}
    table, longer = np.zeros((len(concepts), len(asked))), []
    for row, concept in enumerate(concepts):
        for term, weight in concept.terms.items():
            if len(run := runs[term]) == 1:
                table[row, column_of[run[0]]] = max(weight, table[row, column_of[run[0]]])
            else:
                longer.append((row, run, weight))
    strengths = table.take(columns, axis=1)
    for row, run, weight in longer:  # A run of terms counts at its first.
        starts = np.flatnonzero(columns == column_of[run[0]])
        for step, code in enumerate(run[1:], start=1):
            starts = starts[tokens.codes.take(places[starts] + step, mode="clip") == code]
        strengths[row, starts] = weight
    is_match = strengths.any(0) if longer else slice(None)
    return places[is_match], strengths[:, is_match]


def _proximity(
    concepts: Sequence[Concept],
    places: NDArray[np.int64],
    slots: NDArray[np.int64],
    strengths: Array,
    shape: tuple[int, ...],
) -> tuple[Array, Array]:
    """By concept, field and page: how often the next one follows as in the query, and another is near."""
    which, sure = strengths.argmax(0), strengths.max(0)
    gaps = np.diff([concept.position for concept in concepts], append=0)
    cells, size = which * shape[1] * shape[2] + slots, math.prod(shape)
    in_order, near = np.zeros(size), np.zeros(size)
    for step in (1, 2, 3):
        distance = places[step:] - places[:-step]
        left = np.flatnonzero(
            (distance <= NEAR) & (slots[step:] == slots[:-step]) & (which[step:] != which[:-step])
        )
        right, distance = left + step, distance[left]
        both = sure[left] * sure[right]
        follows = (which[right] == which[left] + 1) & (distance <= gaps[which[left]])
        np.add.at(in_order, cells[left], both * follows)
        for side in (left, right):
            np.add.at(near, cells[side], both / distance)
    return in_order.reshape(shape), near.reshape(shape)
