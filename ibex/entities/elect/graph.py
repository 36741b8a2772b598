"""The reductions as one `dask.dataframe` graph, in which no partition grows with the skew of the crawl."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd

from ibex.engine import Parts, Table
from ibex.entities.elect import by_id, counts
from ibex.entities.elect.arrays import mixed
from ibex.entities.elect.by_name import learn_from_name
from ibex.entities.elect.by_site import cut_by_site, learn_from_site
from ibex.entities.schemas import CANDIDATES, ENTITIES, MENTIONS

# A site or a name with more rows is judged in random shares of this size, each of which shows the same.
GROUP_ROWS = 100_000
_ONE_IN = 256  # Such groups are found in a sample.


def reduce_harvest(parts: Parts, types: Sequence[str], weights: Mapping[str, float]) -> dict[str, Table]:
    rows = parts.read("candidates")
    width = max(rows.npartitions, parts.read("mentions").npartitions)

    def regrouped(frame: dd.DataFrame, column: str) -> dd.DataFrame:
        return frame.shuffle(column, npartitions=width, ignore_index=True) if width > 1 else frame

    if rows.npartitions > 1:
        rows = _each(cut_by_site, rows)
    rows = _each(_in_shares, rows, _large_groups(parts, "site"), column="site", spread_by=["entity"])
    rows = _each(learn_from_site, regrouped(rows, "group"), weights=weights)
    rows = _each(_in_shares, rows, _large_groups(parts, "key"), column="key", spread_by=["entity", "site"])
    rows = _each(by_id.cut_by_id, _each(learn_from_name, regrouped(rows, "group")), weights=weights)
    ranked = _each(by_id.rank_names, regrouped(rows, "entity"), weights=weights)

    pages = _each(counts.distinct_pages, parts.read("mentions", ["entity", "on_site", "on_page"]))
    sites = _each(counts.pages_by_site, regrouped(pages, "on_page"))
    totals = _each(counts.counts_by_entity, regrouped(sites, "on_site"))
    mentions = _each(
        counts.one_mention_each, parts.read("mentions", ["type", "id", "url", "entity", "on_page"])
    )
    ids = _each(counts.counted_ids, regrouped(mentions, "entity"), regrouped(totals, "entity"))

    return {
        "entities": Table(_each(by_id.entity_rows, ranked, ids), ENTITIES, ["id"], "type", types),
        "candidates": Table(
            _each(by_id.candidate_rows, ranked, ids), CANDIDATES, ["id", "place"], "type", types
        ),
        "mentions": Table(parts.read("mentions", MENTIONS.names), MENTIONS, ["id"], "type", types),
    }


def _each(function: Callable[..., pd.DataFrame], *frames: dd.DataFrame, **keywords: Any) -> dd.DataFrame:
    """Apply a function to the matching partitions of the frames."""
    meta = function(*(frame._meta for frame in frames), **keywords)
    return dd.map_partitions(function, *frames, meta=meta, enforce_metadata=False, **keywords)


def _large_groups(parts: Parts, column: str) -> dd.DataFrame:
    """One small partition, with the number of shares for each value that needs several."""
    sample = _each(_sampled, parts.read("candidates", [column, "draw"]), column=column)
    sizes = sample.repartition(npartitions=1) if sample.npartitions > 1 else sample
    return _each(_shares, sizes, column=column, group_rows=GROUP_ROWS)


def _sampled(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.loc[rows["draw"] % _ONE_IN == 0, [column]].groupby(column, as_index=False).size()


def _shares(sizes: pd.DataFrame, column: str, group_rows: int) -> pd.DataFrame:
    shares = sizes.groupby(column)["size"].sum() * _ONE_IN // group_rows + 1
    return shares[shares > 1].rename("shares").reset_index()


def _in_shares(rows: pd.DataFrame, large: pd.DataFrame, column: str, spread_by: list[str]) -> pd.DataFrame:
    shares = np.append(large["shares"].to_numpy(), 1).astype(np.uint64)[
        pd.Index(large[column]).get_indexer(rows[column])
    ]
    return rows.assign(group=mixed(rows[column], mixed(*(rows[each] for each in spread_by)) % shares))
