"""The content of threads, shops, listings and the like, judged by trees and a network together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.features import Evidence
from ibex.articles.body.wording import Wording, WordModel
from ibex.articles.reading import Reading
from ibex.learning.forest import Floats, Forest, Ints, chance_of
from ibex.learning.network import Network, inputs_of

_BLOCKS_AT_ONCE = 2000  # Bounds the memory.
_FARTHEST = 1000  # Distances stand in for "none" with huge negative numbers.
_ALL_JUDGED, _SAMPLED = 8, 8  # Of a run of like blocks: the first few, and then one in so many.
_LONGEST_SAMPLED = 128  # Characters.
_SHARE_STEPS = 8  # Many features are shares, which the network's rounding would flatten.


@dataclass(frozen=True)
class OtherPagesModel:
    words: WordModel
    forest: Forest
    network: Network

    def chances(self, reading: Reading, page_types: NDArray) -> Floats:
        judged, speakers = _samples(reading.evidence)
        table = table_of(reading.evidence.table, Wording(reading), self.words, page_types, judged)
        return chance_of(self.forest.scores(table) + self.network_scores(table))[speakers]

    def network_scores(self, table: Floats) -> NDArray:
        """Half of the verdict. The forest's values are halved when it is fitted."""
        parts = (
            table[:, start : start + _BLOCKS_AT_ONCE] for start in range(0, table.shape[1], _BLOCKS_AT_ONCE)
        )
        return np.concatenate([self.network.scores(network_inputs(part)) for part in parts]) / 2


def _samples(evidence: Evidence) -> tuple[Ints | slice, Ints | slice]:
    """The blocks to judge, and for each block which of those speaks for it.

    Most blocks of a large page are the cells and items of a few lists, and those of one list share a fate.
    """
    page = evidence.page
    if evidence.style_count.max() <= 2 * _ALL_JUDGED:
        return slice(None), slice(None)
    looks = np.frexp(page.size)[1] // 2 * 2 + (page.linked > 0.5)
    runs = (page.groups[1] * page.count + evidence.style) * 64 + looks
    order = runs.argsort(kind="stable")
    rank = page.place - runs[order].searchsorted(runs[order])
    is_judged = (rank < _ALL_JUDGED) | (rank % _SAMPLED == 0) | (page.size[order] >= _LONGEST_SAMPLED)
    speakers = np.empty_like(order)
    speakers[order] = is_judged.cumsum() - 1
    return order[is_judged], speakers


def table_of(
    evidence: Floats,
    wording: Wording,
    words: WordModel,
    page_types: NDArray,
    blocks: Ints | slice = slice(None),
) -> Floats:
    """[feature, block]"""
    own = evidence[:, blocks]
    of_page = np.broadcast_to(page_types[:, None], (len(page_types), own.shape[1]))
    return np.concatenate([own, wording.table(words)[:, blocks], of_page], dtype=np.float32)


def network_inputs(table: Floats) -> Floats:
    return inputs_of(np.maximum(table, -_FARTHEST) * _SHARE_STEPS)
