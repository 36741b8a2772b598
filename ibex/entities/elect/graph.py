"""The reductions as one `dask.dataframe` graph, in which no partition grows with the skew of the crawl.

Candidates are grouped by site and by name as numbers alone. Those that are left then go back to the
partition that they came from for their text, which is most of their size and so is shuffled only once.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa

from ibex.engine import Parts, Table
from ibex.engine.tables.regrouping import each, joined, regrouped
from ibex.entities.elect import by_id, counts
from ibex.entities.elect.arrays import mixed
from ibex.entities.elect.by_name import learn_from_name
from ibex.entities.elect.by_site import cut_by_site, learn_from_site
from ibex.entities.elect.facts import chosen_facts, with_fact_columns
from ibex.entities.schemas import CANDIDATE_ROWS, CANDIDATES, ENTITIES, MENTIONS

# A site or a name with more rows is judged in random shares of this size, each of which shows the same.
GROUP_ROWS = 100_000
PARTITION_ROWS = 1_000_000  # Of numbers alone.
_FEW_PARTITIONS = 8
_ONE_IN = 256  # Large groups are found in a sample.
_TEXTS = [field.name for field in CANDIDATE_ROWS if pa.types.is_string(field.type)]
_NUMBERS = [name for name in CANDIDATE_ROWS.names if name not in _TEXTS]


def reduce_harvest(parts: Parts, types: Sequence[str], weights: Mapping[str, float]) -> dict[str, Table]:
    texts, mentions = parts.read("candidates", _TEXTS), parts.read("mentions", MENTIONS.names)
    # Many rows are cut on the way, and a narrower shuffle has fewer parcels.
    width = -(-max(texts.npartitions, mentions.npartitions) // 2)
    judged = _computed(parts, regrouped(_judged(parts, weights), "origin", texts.npartitions))
    ids = each(counts.one_mention_each, parts.read("mentions", ["type", "id", "url", "entity", "on_page"]))
    frames = [each(_with_text, judged, texts), ids, _totals(parts)]
    entities, candidates = joined(
        partial(_elected, weights), frames, "entity", width, partial(_computed, parts)
    )
    return {
        "entities": Table(each(with_fact_columns, entities), ENTITIES, ["id"], "type", types),
        "candidates": Table(candidates, CANDIDATES, ["id", "place"], "type", types),
        "mentions": Table(mentions, MENTIONS, ["id"], "type", types),
    }


def _judged(parts: Parts, weights: Mapping[str, float]) -> dd.DataFrame:
    """The candidates, with the evidence of their sites and names."""
    rows, width = each(_numbered, parts.read("candidates", _NUMBERS)), _width(parts.rows("candidates"))
    if rows.npartitions > 1:
        rows = each(cut_by_site, rows)
    rows = each(_in_shares, rows, _large_groups(parts, "site"), column="site", spread_by=["entity"])
    rows = each(learn_from_site, regrouped(rows, "group", width), weights=weights)
    rows = each(_in_shares, rows, _large_groups(parts, "key"), column="key", spread_by=["entity", "site"])
    return each(by_id.cut_by_id, each(learn_from_name, regrouped(rows, "group", width)), weights=weights)


def _totals(parts: Parts) -> dd.DataFrame:
    """Each identifier's counts of pages and of sites, in a few parts."""
    width = _width(parts.rows("mentions"))
    pages = each(counts.distinct_pages, parts.read("mentions", ["entity", "on_site", "on_page"]))
    sites = each(counts.pages_by_site, regrouped(pages, "on_page", width))
    return each(counts.counts_by_entity, regrouped(sites, "on_site", width))


def _elected(
    weights: Mapping[str, float], rows: pd.DataFrame, mentions: pd.DataFrame, totals: pd.DataFrame
) -> list[pd.DataFrame]:
    rows = by_id.cut_by_id(rows, weights)
    ranked, ids = by_id.rank_names(rows, weights), counts.counted_ids(mentions, totals)
    facts = chosen_facts(rows, ranked, weights)
    return [
        by_id.entity_rows(ranked, ids.merge(facts, on="entity", how="left")),
        by_id.candidate_rows(ranked, ids),
    ]


def _computed(parts: Parts, frame: dd.DataFrame) -> dd.DataFrame:
    """Compute it now, or whatever it is joined with would be ready first, and wait for it in memory."""
    is_small = parts.rows("candidates") + parts.rows("mentions") < PARTITION_ROWS
    return frame if is_small else parts.keep(frame)


def _width(rows: int) -> int:
    """While partitions are few, smaller ones cost nothing, and keep every worker busy and light."""
    return max(rows // PARTITION_ROWS + 1, min(3 * rows // PARTITION_ROWS + 1, _FEW_PARTITIONS))


def _numbered(rows: pd.DataFrame, partition_info: Mapping[str, int] | None = None) -> pd.DataFrame:
    origin = partition_info["number"] if partition_info else 0
    return rows.assign(origin=np.uint32(origin), position=np.arange(len(rows), dtype=np.uint32))


def _with_text(rows: pd.DataFrame, texts: pd.DataFrame) -> pd.DataFrame:
    positions = rows["position"].to_numpy()
    taken = {column: texts[column].array.take(positions) for column in texts}
    return rows.drop(columns=["origin", "position"]).assign(**taken)


def _large_groups(parts: Parts, column: str) -> dd.DataFrame:
    """One small partition, with the number of shares for each value that needs several."""
    sample = each(_sampled, parts.read("candidates", [column, "draw"]), column=column)
    sample = regrouped(sample, column, _width(parts.rows("candidates") // _ONE_IN))
    return _computed(parts, regrouped(each(_shares, sample, column=column, group_rows=GROUP_ROWS), column, 1))


def _sampled(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    values = rows[column].to_numpy()[rows["draw"].to_numpy() % _ONE_IN == 0]
    values, sizes = np.unique(values, return_counts=True)
    return pd.DataFrame({column: values, "size": sizes})


def _shares(sizes: pd.DataFrame, column: str, group_rows: int) -> pd.DataFrame:
    shares = sizes.groupby(column)["size"].sum() * _ONE_IN // group_rows + 1
    return shares[shares > 1].rename("shares").reset_index()


def _in_shares(rows: pd.DataFrame, large: pd.DataFrame, column: str, spread_by: list[str]) -> pd.DataFrame:
    shares = np.append(large["shares"].to_numpy(), 1).astype(np.uint64)[
        pd.Index(large[column]).get_indexer(rows[column])
    ]
    return rows.assign(group=mixed(rows[column], mixed(*(rows[name] for name in spread_by)) % shares))
