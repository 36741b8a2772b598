"""The reductions of `graph` on rows that fit in memory: those of one page, or of a training set."""

from collections.abc import Mapping

import pandas as pd

from ibex.entities.elect.by_id import cut_by_id, rank_names
from ibex.entities.elect.by_name import learn_from_name
from ibex.entities.elect.by_site import learn_from_site


def ranked_names(candidates: pd.DataFrame, weights: Mapping[str, float]) -> pd.DataFrame:
    rows = learn_from_site(candidates.assign(group=candidates["site"]), weights)
    return rank_names(cut_by_id(learn_from_name(rows.assign(group=rows["key"])), weights), weights)
