"""The content of threads, shops, listings and the like, judged by trees and a network together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.wording import Wording, WordModel
from ibex.learning.forest import Floats, Forest, chance_of
from ibex.learning.network import Network, inputs_of

_BLOCKS_AT_ONCE = 2000  # Bounds the memory.
_FARTHEST = 1000  # Distances stand in for "none" with huge negative numbers.
_SHARE_STEPS = 8  # Many features are shares, which the network's rounding would flatten.


@dataclass(frozen=True)
class OtherPagesModel:
    words: WordModel
    forest: Forest
    network: Network

    def chances(self, table: Floats) -> Floats:
        return chance_of(self.forest.scores(table) + self.network_scores(table))

    def network_scores(self, table: Floats) -> NDArray:
        """Half of the verdict. The forest's values are halved when it is fitted."""
        parts = (
            table[:, start : start + _BLOCKS_AT_ONCE] for start in range(0, table.shape[1], _BLOCKS_AT_ONCE)
        )
        return np.concatenate([self.network.scores(network_inputs(part)) for part in parts]) / 2


def table_of(evidence: Floats, wording: Wording, words: WordModel, page_types: NDArray) -> Floats:
    """[feature, block]"""
    of_page = np.broadcast_to(page_types[:, None], (len(page_types), evidence.shape[1]))
    return np.concatenate([evidence, wording.table(words), of_page], dtype=np.float32)


def network_inputs(table: Floats) -> Floats:
    return inputs_of(np.maximum(table, -_FARTHEST) * _SHARE_STEPS)
