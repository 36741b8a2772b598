"""Fit the weights of the site's and the crawl's evidence, which also calibrates the confidence.

The pages' scores come from rankers that never saw their sites.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import optimize, special

from ibex.engine.tables.parquet import arrow_rows
from ibex.entities.elect.arrays import damped, totals
from ibex.entities.elect.in_memory import ranked_names
from ibex.entities.extraction import named_rows
from ibex.entities.names.model import Model
from ibex.entities.schemas import CANDIDATE_ROWS, CRAWL_EVIDENCE, MENTION_ROWS
from scripts.training.names.examples import Example

_PAGES_AT_ONCE = 50
_CHOICES_A_SITE = {"labelled": 8, "invented": 3}
_ROUNDS = 3  # The weights also decide which rows each reduction keeps.
_PULL = 0.5  # Towards trusting the page's score alone.
_NAMES = ("bias", "score", *CRAWL_EVIDENCE)
_OF_LOSERS = 2  # Further weights, not kept, so that the losers do not bend the winners' confidence.
_AGAINST = ("boilerplate", "outvoted", "shared", "secondhand", "rival")


class HeldOutRows:
    """The map phase's rows for some pages, each made by the model of its fold."""

    def __init__(self, examples: Sequence[Example], models: Sequence[Model]) -> None:
        rows: dict[str, list[tuple]] = {"mentions": [], "candidates": []}
        for fold, model in enumerate(models):
            pages = [each.page for each in examples if each.fold == fold]
            for start in range(0, len(pages), _PAGES_AT_ONCE):
                for part, row in named_rows(pages[start : start + _PAGES_AT_ONCE], model):
                    rows[part].append(row)
        self.mentions = arrow_rows(rows["mentions"], MENTION_ROWS).to_pandas()
        self.candidates = arrow_rows(rows["candidates"], CANDIDATE_ROWS).to_pandas()
        entities = dict(zip(self.mentions["id"], self.mentions["entity"], strict=True))
        self._labelled = {}
        for example in examples:
            for number, label in example.labels.items():
                entity = entities[example.page.batch.subjects[number].id]
                if label.is_complete and (label.has_name or entity not in self._labelled):
                    self._labelled[entity] = label, example

    def ranked(self, weights: Mapping[str, float]) -> pd.DataFrame:
        return ranked_names(self.candidates, weights)

    def fit_weights(self, without: Sequence[int] = ()) -> dict[str, float]:
        start = np.array([float(name == "score") for name in _NAMES] + [0.0] * _OF_LOSERS)
        bounds = [(None, None), *(((None, 0) if name in _AGAINST else (0, None)) for name in _NAMES[1:])]
        bounds += [(None, None)] * _OF_LOSERS
        weights = start
        for _ in range(_ROUNDS):
            lesson = self._lesson(dict(zip(_NAMES, weights, strict=False)), without)
            weights = optimize.minimize(_loss, weights, (*lesson, start), jac=True, bounds=bounds).x
        return {name: round(float(weight), 3) for name, weight in zip(_NAMES, weights, strict=False)}

    def _lesson(self, weights: Mapping[str, float], without: Sequence[int]) -> tuple[np.ndarray, ...]:
        """For each name of a labelled identifier: its evidence, whether it is right, and its weight."""
        labelled = {entity: each for entity, each in self._labelled.items() if each[1].fold not in without}
        sizes = Counter((example.origin, example.site) for _, example in labelled.values())
        rows = self.ranked(weights)
        rows = rows[rows["entity"].isin(np.array(list(labelled), np.uint64))]
        entities, is_loser = rows["entity"].to_numpy(), rows["place"].to_numpy() > 1
        known = [labelled[entity] for entity in entities.tolist()]
        is_right = np.array(
            [label.grade(name) > 0 for (label, _), name in zip(known, rows["name"], strict=True)]
        )
        counts = np.array(
            [min(1, _CHOICES_A_SITE[each.origin] / sizes[each.origin, each.site]) for _, each in known]
        )
        # A right winner has taken the chance of its other spellings.
        counts *= ~(is_loser & is_right & (totals(entities, is_right & ~is_loser) > 0))
        evidence = [np.ones(len(rows)), damped(rows["score"].to_numpy()), rows[list(CRAWL_EVIDENCE)]]
        return np.column_stack([*evidence, is_loser, is_loser * rows["rival"]]), is_right, counts


def _loss(
    weights: np.ndarray, table: np.ndarray, is_right: np.ndarray, counts: np.ndarray, start: np.ndarray
) -> tuple[float, np.ndarray]:
    odds, pull = table @ weights, _PULL * (weights - start)
    loss = counts @ (np.logaddexp(0, odds) - is_right * odds) + pull @ (weights - start) / 2
    return loss, table.T @ (counts * (special.expit(odds) - is_right)) + pull
