"""Every candidate of a batch as one column of numbers. All of it is work on arrays."""

from itertools import chain

import numpy as np

from ibex.entities.names.candidates import Candidates
from ibex.entities.names.features.groups import FEATURES, GROUPS
from ibex.entities.names.features.of_passages import of_passages
from ibex.entities.names.features.of_words import of_words
from ibex.entities.names.lexicon import Lexicon
from ibex.learning.forest import Floats

__all__ = ["FEATURES", "GROUPS", "feature_table"]

_ROW = {name: number for number, name in enumerate(FEATURES)}


def feature_table(candidates: Candidates, lexicon: Lexicon) -> Floats:
    """[feature, candidate]"""
    table = np.empty((len(FEATURES), len(candidates)), np.float32)
    for name, values in chain(of_passages(candidates), of_words(candidates, lexicon)):
        table[_ROW[name]] = values
    return table
