"""Near copies among the results: web pages with the same title and nearly the same words."""

import numpy as np
from numpy.typing import NDArray

from ibex.search.ranking.retrieval import Candidates
from ibex.search.store.tokens import TokenStore

LEAST_LIKENESS = 0.7


def fold_near_copies(
    found: Candidates, ranking: NDArray[np.int64], tokens: TokenStore
) -> dict[int, list[int]]:
    """The near copies of each page that has some. Of each group, the best ranked stands for the rest."""
    assert found.likeness is not None
    is_alike = found.likeness >= LEAST_LIKENESS
    rows = {int(found.head[row]): row for row in np.flatnonzero(is_alike.any(1))}
    titles = tokens.web_titles(list(rows))
    leaders: dict[bytes, list[int]] = {}
    folded: dict[int, list[int]] = {}
    for number in filter(titles.get, ranking.tolist()):
        rivals = leaders.setdefault(titles[number], [])
        leader = next((each for each in rivals if is_alike[rows[each], rows[number]]), None)
        (rivals if leader is None else folded.setdefault(leader, [])).append(number)
    return folded
