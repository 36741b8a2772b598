"""OPIC: the importance of pages, from the cash that flows along their links."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# The rest of a page's cash goes to a virtual page that links to all, so that no loop can hoard it.
LINKED_SHARE = 0.85
_SWEEPS = 40

Edges = tuple[NDArray[np.integer], NDArray[np.integer]]


def opic(page_count: int, edges: Sequence[Edges]) -> NDArray[np.float64]:
    """Score the pages numbered from 0. The scores sum to 1.

    `edges` holds (sources, targets) arrays in any number of batches, with each link once. In every
    sweep each page adds its cash to its history and shares it among its links.
    """
    if not page_count:
        return np.zeros(0)
    link_counts = np.zeros(page_count)
    for sources, _ in edges:
        np.add.at(link_counts, sources, 1.0)
    share = LINKED_SHARE / np.maximum(link_counts, 1)
    cash = np.full(page_count, 1 / page_count)
    history = np.zeros(page_count)
    for _ in range(_SWEEPS):
        history += cash
        paid, cash = cash * share, np.zeros(page_count)
        for sources, targets in edges:
            np.add.at(cash, targets, paid[sources])
    # The virtual page would pay its cash out evenly, just as at the start. That multiplies every
    # history by the same factor, so scaling stands in for it.
    return history / history.sum()
