import numpy as np
import pytest


def test_likeness_is_the_cosine_of_tf_idf_vectors():
    from ibex.search.ranking.likeness import likeness_features
    from ibex.search.ranking.matching import FIELD_WEIGHTS
    from ibex.search.store.tokens import Tokens

    # Common words, rare ones and a stop word (1), under codes that fill all 32 bits.
    draws, pages, fields = np.random.default_rng(0), 40, len(FIELD_WEIGHTS)
    lengths = draws.integers(0, 12, (pages, fields))
    words, slots = draws.zipf(1.3, lengths.sum()) % 200, np.repeat(np.arange(lengths.size), lengths.ravel())
    step = 2**32 // 200
    idf = np.log(np.maximum(np.arange(200), 1))
    scores = np.linspace(1, 0, pages)
    tokens = Tokens((words * step).astype(np.uint32), slots, lengths.astype(float))
    found, _ = likeness_features(tokens, lambda codes: idf[codes // step], scores)

    counts = np.zeros((pages, 200))
    np.add.at(counts, (slots // fields, words), FIELD_WEIGHTS[slots % fields])
    vectors = (counts > 0) * (1 + np.log(np.maximum(counts, 1))) * idf
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert found["like_best"] == pytest.approx([0, *vectors[1:] @ vectors[0]], abs=1e-6)


@pytest.mark.parametrize("rows", [5, 2000], ids=["no split", "deep"])
def test_stored_trees_score_as_lightgbm_does(rows):
    import lightgbm

    from ibex.learning.forest import Forest

    table = np.random.default_rng(0).integers(-2, 4, (rows, 6)) / 2
    data = lightgbm.Dataset(table, table[:, 0] * table[:, 3] + table[:, 5])
    booster = lightgbm.train({"num_leaves": 8, "verbosity": -1, "num_threads": 1}, data, 20)
    scores = Forest.of_lightgbm(booster.dump_model()).scores(table.T.astype("float32"))
    assert scores == pytest.approx(booster.predict(table), abs=1e-5)
