"""`evaluate`: recall and accuracy after each phase, as in Talaika et al. (2015)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ibex.entities.gold import read_gold
from ibex.entities.stored import Key, Row, stored_harvest
from ibex.support.display import text_table
from ibex.userfiles import FilePath
from ibex.web import letters
from ibex.web.text import is_same_name

# The verdicts of the names that are still kept after each phase.
PHASES = {
    "candidates": {"chosen", "unlikely", "outscored", "not specific"},
    "by name": {"chosen", "unlikely", "outscored"},
    "by ID": {"chosen"},
}
_Z = 1.96  # For 95%.


@dataclass(frozen=True)
class Share:
    """A share of `count` cases, with its 95% Wilson interval."""

    value: float
    low: float
    high: float
    count: int

    @classmethod
    def of(cls, outcomes: Sequence[float]) -> "Share | None":
        count = len(outcomes)
        if not count:
            return None
        value, pull = sum(outcomes) / count, _Z**2 / count
        middle = (value + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
        return cls(value, max(0.0, middle - margin), min(1.0, middle + margin), count)

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class Phase:
    recall: Share | None  # Of the gold IDs, those whose right name is still kept.
    accuracy: Share | None  # Of those with a name left: the chance that one drawn at random is right.


@dataclass(frozen=True)
class Figures:
    ids: int  # In the gold file.
    found: int  # In the harvest too.
    phases: dict[str, Phase]


@dataclass(frozen=True)
class Evaluation:
    types: dict[str, Figures]
    total: Figures
    notes: list[str]  # On the rows that were left out, or corrected.

    def __str__(self) -> str:
        rows = []
        for kind, figures in [*self.types.items(), *[("all", self.total)] * (len(self.types) > 1)]:
            lead: tuple[object, ...] = (kind, figures.ids, figures.found)
            for number, (name, phase) in enumerate(figures.phases.items(), start=1):
                rows.append((*lead, f"{number} {name}", phase.recall, phase.accuracy))
                lead = (None, None, None)
        return text_table(["type", "gold", "found", "after phase", "recall (95%)", "accuracy (95%)"], rows)


def evaluate(folder: FilePath, gold: FilePath) -> Evaluation:
    """Compare a harvest with a table of right names (columns id and name, and perhaps type).

    Several rows may give one ID several right names. A file from `sample` will do, once it is labelled.
    """
    with stored_harvest(folder) as harvest:
        labels = read_gold(gold, harvest)
        found, candidates = (harvest.rows_of(table, labels.names) for table in ("entities", "candidates"))
    notes = labels.notes(gold)
    if corrected := found.keys() & harvest.corrections.keys():
        notes.append(
            f"{len(corrected):,} of the identifiers in {gold} have your own corrections, "
            "so the figures do not hold for the rest of the harvest"
        )
    for key in corrected:
        name = harvest.corrections[key].name
        overruled = [
            row | {"verdict": "outscored"} if row["verdict"] == "chosen" else row
            for row in candidates.get(key, [])
            if row["name"] != name
        ]
        candidates[key] = ([{"name": name, "verdict": "chosen"}] if name else []) + overruled

    def figures(names: Mapping[Key, list[str]]) -> Figures:
        phases = {name: _phase(names, candidates, kept) for name, kept in PHASES.items()}
        return Figures(len(names), sum(key in found for key in names), phases)

    by_type: dict[str, dict[Key, list[str]]] = {}
    for key, names in sorted(labels.names.items()):
        by_type.setdefault(key[0], {})[key] = names
    types = {kind: figures(names) for kind, names in by_type.items()}
    return Evaluation(types, figures(labels.names), notes)


def _phase(gold: Mapping[Key, list[str]], candidates: Mapping[Key, list[Row]], kept: set[str]) -> Phase:
    judged = [
        [
            any(is_same_name(letters(row["name"]), letters(name)) for name in names)
            for row in candidates.get(key, ())
            if row["verdict"] in kept
        ]
        for key, names in gold.items()
    ]
    return Phase(
        recall=Share.of([any(each) for each in judged]),
        accuracy=Share.of([sum(each) / len(each) for each in judged if each]),
    )
