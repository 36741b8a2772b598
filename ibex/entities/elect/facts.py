"""Choose the one page whose facts an identifier gets, and gather its other good names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ibex.entities.elect.arrays import chances
from ibex.entities.elect.by_id import unspecific
from ibex.entities.facts.record import OWN, STATED, Facts, decoded, encoded
from ibex.entities.facts.values import ET_AL, MOST_ALIASES
from ibex.entities.schemas import FACTS
from ibex.web import letters
from ibex.web.text import is_same_name

_LEAST_FOR_AN_ALIAS = 0.8  # The chance that a name is right, by its own page and site.
_NOTHING = encoded({})
# A page about the thing itself is worth more than another fact from a page that cites it.
_WORTH = {OWN: 2.5, STATED: 1.25, "aliases": 0.0}


def chosen_facts(rows: pd.DataFrame, ranked: pd.DataFrame, weights: Mapping[str, float]) -> pd.DataFrame:
    """One text of facts for each entity that has any. `rows` has a row for each site and name."""
    rows = rows[rows["facts"].notna().to_numpy()]
    chosen = ranked.loc[ranked["verdict"] == "chosen", ["entity", "key", "name"]]
    rows = rows.merge(chosen.astype({"key": "UInt64"}), on="entity", how="left", suffixes=("", "_chosen"))
    is_chosen = (rows["key"].astype("UInt64") == rows["key_chosen"]).fillna(False).to_numpy(bool)
    rows = rows.assign(is_chosen=is_chosen)[~is_chosen | (rows["facts"] != _NOTHING).to_numpy()]
    against = unspecific(rows, weights)
    rows = rows.assign(is_good=chances(rows["score"].to_numpy() + against) >= _LEAST_FOR_AN_ALIAS)
    rows = rows.sort_values(["score", "draw"], ascending=False)
    pages: dict[int, list[tuple]] = defaultdict(list)
    columns = ("entity", "name_chosen", "name", "is_chosen", "is_good", "facts")
    for entity, *page in zip(*(rows[column].tolist() for column in columns), strict=True):
        pages[entity].append(tuple(page))
    texts = pd.array([_elected(each) for each in pages.values()], dtype="str")
    return pd.DataFrame({"entity": np.fromiter(pages, np.uint64, len(pages)), "facts": texts})


def _elected(pages: list[tuple]) -> str:
    winner, _, is_chosen, _, text = pages[0]
    if len(pages) == 1 and is_chosen and '"aliases"' not in text:
        return text
    key = letters(winner) if isinstance(winner, str) else ""
    records, aliases = [], []
    for _, name, is_chosen, is_good, text in pages:
        facts = decoded(text)
        # A page that gives it another name may have taken its neighbour's facts too.
        agrees = is_chosen or is_same_name(key, letters(name))
        has_subtitle = bool(key) and letters(name).startswith(key)
        if agrees or has_subtitle or STATED in facts or (OWN in facts and not key):
            records.append(facts)
        if key and (agrees or is_good):
            aliases += [name] * is_good + facts.get("aliases", [])
    best = max(records, key=_worth, default={})
    return encoded(best | {"aliases": _distinct(aliases, key) or None})


def _worth(facts: Facts) -> float:
    has_facts = not facts.keys() <= _WORTH.keys()
    return sum(_WORTH.get(field, 1.0) for field in facts) if has_facts else 0.0


def _distinct(names: Iterable[str], chosen: str) -> list[str]:
    """A part of the chosen name is found by it already."""
    by_key: dict[str, str] = {}
    for name in names:
        if (key := letters(name)) not in chosen:
            by_key.setdefault(key, name)
    return list(by_key.values())[:MOST_ALIASES]


def with_fact_columns(entities: pd.DataFrame) -> pd.DataFrame:
    texts = entities["facts"].fillna(_NOTHING).tolist()
    records = list(map(decoded, texts))
    for each in records:
        if ET_AL in each.get("authors", ()):
            each.update(authors=[name for name in each["authors"] if name != ET_AL] or None, et_al=True)
    columns = {
        field: pd.Series([each.get(field) for each in records], entities.index, object)
        for field in FACTS.names
    }
    return entities.drop(columns="facts").assign(**columns)
