"""Group by ID: each site has one voice, and the likeliest name wins if it is likely enough."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ibex.entities.elect.arrays import best_first, chances, firsts, leaders, mixed, places, totals, weighed
from ibex.entities.schemas import CANDIDATES, OWN_PAGE
from ibex.web import letters

LEAST_CONFIDENCE = 0.5
_VOTERS = 400  # Rows of one identifier that are heard.
_SHOWN = 8  # Names of one identifier that are kept, to explain the choice.


def cut_by_id(rows: pd.DataFrame, weights: Mapping[str, float]) -> pd.DataFrame:
    """A fair sample of each identifier's rows, the likely ones first."""
    entity = rows["entity"].to_numpy()
    if not len(rows) or totals(entity, np.ones(len(rows))).max() <= _VOTERS:
        return rows
    order = best_first(weighed(rows, weights) > 0, rows["draw"])
    return rows.take(order[places(entity[order]) < _VOTERS])


def rank_names(rows: pd.DataFrame, weights: Mapping[str, float]) -> pd.DataFrame:
    """One row for each identifier and name, with its place, confidence and verdict."""
    # Text is slow to move, so it waits until the order is settled.
    texts = rows.drop(columns="facts").select_dtypes("str")
    is_own = texts["evidence"].str.startswith(OWN_PAGE).to_numpy(bool)
    secondhand = _secondhand(rows, is_own)
    is_kept = ~_is_shortened(rows, weighed(rows, weights), is_own, secondhand > 0)
    rows = rows.drop(columns=[*texts.columns, "facts"]).assign(
        position=np.arange(len(rows)), secondhand=secondhand
    )[is_kept]
    rows = rows.take(best_first(weighed(rows, weights), rows["draw"]))
    entity, name, chance = (
        rows["entity"].to_numpy(),
        mixed(rows["entity"], rows["key"]),
        chances(weighed(rows, weights)),
    )
    # A site's voice goes to its best name alone.
    voice = np.round(chance * firsts(mixed(entity, rows["site"])), 6)
    rows = rows.assign(
        sites=totals(name, np.ones(len(rows))).astype("int64"), votes=np.log2(1 + totals(name, voice) - voice)
    )
    rows = rows[firsts(name)]
    rows = rows.take(best_first(weighed(rows, weights), rows["draw"]))
    rows = rows.assign(place=places(rows["entity"].to_numpy()) + 1)
    rows = rows[rows["place"] <= _SHOWN].reset_index(drop=True)
    rows = rows.join(texts.take(rows.pop("position")).reset_index(drop=True))
    rows["rival"] = _rivals(rows, chances(weighed(rows, weights)))
    confidence = chances(weighed(rows, weights))
    against = unspecific(rows, weights)
    is_likely, is_first = confidence >= LEAST_CONFIDENCE, rows["place"].to_numpy() == 1
    verdicts = np.select([is_first & is_likely, (against < -1) & ~is_likely, is_first], [0, 1, 2], 3)
    names = pd.array(["chosen", "not specific", "unlikely", "outscored"], dtype="str")
    return rows.assign(confidence=confidence.round(4), verdict=names.take(verdicts))


def unspecific(rows: pd.DataFrame, weights: Mapping[str, float]) -> np.ndarray:
    """What the evidence that a name is not this thing's own adds to its log odds."""
    return np.sum(
        [weights[name] * rows[name].to_numpy() for name in ("boilerplate", "outvoted", "shared")], 0
    )


def _secondhand(rows: pd.DataFrame, is_own: np.ndarray) -> np.ndarray:
    """Whether a page about the thing itself gives it another name. Lists and links often shorten theirs."""
    entity = rows["entity"].to_numpy()
    return ((totals(entity, is_own) > 0) & (totals(mixed(entity, rows["key"]), is_own) == 0)).astype(float)


def _is_shortened(
    rows: pd.DataFrame, odds: np.ndarray, is_own: np.ndarray, is_secondhand: np.ndarray
) -> np.ndarray:
    """Whether a row gives only a part of the likely name on the thing's own page. That is no other name."""
    entity, order = rows["entity"].to_numpy(), best_first(odds, rows["draw"])
    own = order[(is_own & (odds > 0))[order]]
    own = own[firsts(entity[own])]
    whole = pd.Index(entity[own]).get_indexer(entity)
    others = np.flatnonzero(is_secondhand & (odds > 0) & (whole >= 0))
    names, is_shortened = rows["name"], np.zeros(len(rows), bool)
    pairs = zip(names.take(others).tolist(), names.take(own[whole[others]]).tolist(), strict=True)
    is_shortened[others] = [letters(name) in letters(own_name) for name, own_name in pairs]
    return is_shortened


def _rivals(rows: pd.DataFrame, chance: np.ndarray) -> np.ndarray:
    """The chance of the best other name. A longer or shorter form of the winner is no rival to it."""
    best = leaders(rows["entity"].to_numpy())
    rival = np.where(best == np.arange(len(rows)), 0.0, chance[best])
    close = np.flatnonzero((rival > 0) & (chance > 0.2))
    names, settled = rows["name"], set()
    for position, leader, name, winner in zip(
        close.tolist(),
        best[close].tolist(),
        names.take(close).tolist(),
        names.take(best[close]).tolist(),
        strict=True,
    ):
        if leader not in settled:
            first, second = letters(name), letters(winner)
            if first not in second and second not in first:
                rival[leader] = chance[position]
                settled.add(leader)
    return rival


def entity_rows(ranked: pd.DataFrame, ids: pd.DataFrame) -> pd.DataFrame:
    chosen = ranked.loc[ranked["verdict"] == "chosen", ["entity", "name", "confidence", "url"]]
    rows = ids.merge(chosen, on="entity", how="left", suffixes=("_of_mention", ""))
    rows = rows.assign(url=rows["url"].fillna(rows["url_of_mention"]))
    return rows.drop(columns=["entity", "url_of_mention"])


def candidate_rows(ranked: pd.DataFrame, ids: pd.DataFrame) -> pd.DataFrame:
    rows = ranked.merge(ids[["entity", "type", "id"]], on="entity")[CANDIDATES.names]
    return rows.round(4)
