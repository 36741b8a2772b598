"""From a batch's passages to each identifier's likeliest names, with their chances and reasons."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ibex.entities.names.candidates import Candidates
from ibex.entities.names.clues import STATED, Clue, clue_names
from ibex.entities.names.features import FEATURES, GROUPS, feature_table
from ibex.entities.names.model import Model
from ibex.entities.names.passages import Batch
from ibex.entities.names.tokens import Ints
from ibex.ids.protocol import THINGS
from ibex.learning.forest import Floats
from ibex.learning.network import Network, chances, hopeful, inputs_of
from ibex.web import letters
from ibex.web.text import is_same_name

KEPT = 4  # Names of one identifier on one page.
_LEAST_CHANCE = 0.015  # No evidence from the rest of the crawl could save a lower one.
_MOST_CHANCE = 0.9995
# The model never saw a user's own kind of thing, so it is sure only of a name that data or a label gives.
_MOST_CHANCE_UNTAUGHT, _EVIDENCE = 0.75, STATED | Clue.name_label
_GROUP_STARTS = [FEATURES.index(names[0]) for names in GROUPS.values()]
_EFFECTS = " ".join(f"{group}=%.1f" for group in GROUPS)


class Name(NamedTuple):
    text: str
    key: str  # Its letters.
    score: float  # Log odds that it is right, by its page alone.
    clues: int
    slot: str
    evidence: str  # The clues' names, and what each group of features added.


def rank(pages: Sequence[Batch], model: Model) -> list[list[Name]]:
    """For each subject of each page, its names, best first."""
    names: list[list[Name]] = [[] for page in pages for _ in page.subjects]
    if any(page.passages for page in pages) and len(candidates := Candidates(pages)):
        inputs = inputs_of(feature_table(candidates, model.lexicon))
        is_person = candidates.things == THINGS.index("person")
        for ranker, is_own in ((model.things, ~is_person), (model.people, is_person)):
            # To screen the other kind too is quicker than to copy this kind's columns.
            if is_own.any():
                rows = np.flatnonzero(is_own & hopeful(ranker.screen.scores(inputs), candidates.subjects))
                _rank_rows(ranker.judge, candidates, inputs.take(rows, axis=1), rows, names)
    return names


def _rank_rows(
    network: Network, candidates: Candidates, inputs: Floats, rows: Ints, names: list[list[Name]]
) -> None:
    subjects = candidates.subjects.take(rows)
    chance = chances(network.scores(inputs), subjects)
    # A name may stand in several places. The likeliest gives its spelling, and takes the chance of all.
    order = np.argsort(-chance, kind="stable")
    _, likeliest, spelling = np.unique(candidates.spellings.take(rows.take(order)), True, True)
    totals, order = np.bincount(spelling, chance.take(order)), order.take(likeliest)
    chance[order] = totals
    order = order[totals > _LEAST_CHANCE]
    order = order.take(np.lexsort((order, -chance.take(order), subjects.take(order))))
    effects = np.add.reduceat(network.effects(inputs.take(order, axis=1)), _GROUP_STARTS).T
    rows = rows.take(order)
    found: dict[int, dict[str, list]] = {}
    for subject, text, probability, clues, slot, effect in zip(
        subjects.take(order).tolist(),
        candidates.names(rows),
        chance.take(order).tolist(),
        candidates.clues.take(rows).tolist(),
        candidates.slots(rows),
        effects.tolist(),
        strict=True,
    ):
        if key := letters(text):
            # Cleaning can make one name of several spellings.
            found.setdefault(subject, {}).setdefault(key, [0.0, text, clues, slot, effect])[0] += probability
    for subject, by_key in found.items():
        names[subject] = _best_names(candidates.batch, subject, by_key)


def _best_names(batch: Batch, subject: int, by_key: dict[str, list]) -> list[Name]:
    is_untaught = batch.subjects[subject].kind.thing == "thing"
    names, left = [], {key: each[0] for key, each in by_key.items()}
    for key, (own, text, clues, slot, effect) in sorted(by_key.items(), key=lambda each: -each[1][0])[:KEPT]:
        # A title with its subtitle and without are both right, so the likelier takes the other's chance too.
        alike = [other for other in left if other == key or is_same_name(key, other)]
        chance = max(own, sum([left.pop(other) for other in alike])) if key in left else own
        chance = min(chance, _MOST_CHANCE_UNTAUGHT if is_untaught and not clues & _EVIDENCE else _MOST_CHANCE)
        evidence = f"{' '.join(clue_names(clues))} {_EFFECTS % tuple(effect)}"
        score = round(math.log(chance / (1 - chance)), 3)
        names.append(Name(text, key, score, clues, slot, evidence))
    return sorted(names, key=lambda name: -name.score)
