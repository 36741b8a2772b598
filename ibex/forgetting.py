"""`forget`, which reaches both a harvest and the index that holds its cards."""

from collections.abc import Iterable
from dataclasses import replace

from ibex.entities.corrections.forgetting import ForgetSummary, forget_in_harvest
from ibex.userfiles import FilePath


def forget(
    folder: FilePath,
    ids: str | Iterable[str],
    *,
    names: str | Iterable[str] = (),
    index: FilePath | None = None,
) -> ForgetSummary:
    """Erase identifiers and their names from a harvest, and keep them out of every rerun and merge.

    `names` are further names of the person. `index` is a search index whose cards are erased too.
    """
    ids, names = ([each] if isinstance(each, str) else each for each in (ids, names))
    if index is None:
        return forget_in_harvest(folder, ids, names)[0]
    from ibex.search.forgetting import erasing_cards

    with erasing_cards(index) as erase:  # First, so that a wrong or busy index changes nothing.
        summary, forgotten = forget_in_harvest(folder, ids, names)
        return replace(summary, cards=erase(forgotten))
