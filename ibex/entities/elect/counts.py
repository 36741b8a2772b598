"""On how many distinct pages and sites each identifier stands.

Each step groups by a hash of what it counts, so an identifier on millions of pages is spread over all
partitions until it is down to one row in each.
"""

import numpy as np
import pandas as pd

from ibex.entities.elect.arrays import firsts, totals


def distinct_pages(mentions: pd.DataFrame) -> pd.DataFrame:
    return mentions[firsts(mentions["on_page"].to_numpy())]


def pages_by_site(mentions: pd.DataFrame) -> pd.DataFrame:
    return _summed(distinct_pages(mentions)[["entity", "on_site"]].assign(pages=1), "on_site", ["pages"])


def counts_by_entity(sites: pd.DataFrame) -> pd.DataFrame:
    distinct = _summed(sites, "on_site", ["pages"]).drop(columns="on_site")
    return _summed(distinct.assign(domains=1), "entity", ["pages", "domains"])


def one_mention_each(mentions: pd.DataFrame) -> pd.DataFrame:
    order = np.argsort(mentions["on_page"].to_numpy())
    return mentions.take(order[firsts(mentions["entity"].to_numpy()[order])])


def counted_ids(mentions: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    return one_mention_each(mentions).merge(_summed(counts, "entity", ["pages", "domains"]), on="entity")


def _summed(rows: pd.DataFrame, by: str, columns: list[str]) -> pd.DataFrame:
    groups = rows[by].to_numpy()
    sums = {column: totals(groups, rows[column].to_numpy()).astype("int64") for column in columns}
    return rows.assign(**sums)[firsts(groups)]
