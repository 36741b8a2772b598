"""Score every field of a template for every attribute, then re-rank the best by how they lie together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
import orjson

from ibex.attributes.likeness.content import Content
from ibex.attributes.likeness.features import hint_of, likeness
from ibex.attributes.likeness.knowledge import Knowledge
from ibex.attributes.likeness.screening import without_distant
from ibex.attributes.templates.columns import OFTEN, Column, Grid
from ibex.attributes.templates.fields import Field, Layout, fields_of, shared
from ibex.support.format_numbers import require_format

FORMAT = 1
SHORTLIST = 10
_RULED_OUT = 0.2  # A factor that takes the confidence below the least that gives a value.
_MAX_COLUMNS = 4000  # From the top of the page. Real pages have some hundreds.
_DEEPEST = 6  # Further nodes of one key are items of a list, not fields.

# Some field ranks first even on a site that lacks the attribute. These features show when that is so.
_CONFIDENCE_FEATURES = (
    "label is of something else",
    "label is unrelated",
    "one of many",
    "coverage",
    "in a list of varying length",
    "never varies",
)

Weights = Mapping[str, Mapping[str, float]]  # By step, then by feature.


@cache
def shipped_weights() -> Weights:
    stored = orjson.loads((files("ibex.attributes") / "weights.json").read_bytes())
    require_format("weights.json", stored["format"], FORMAT, "install ibex again")
    return stored["weights"]


def weigh(features: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> np.ndarray:
    return sum((weights[name] * feature for name, feature in features.items()), np.zeros(1))


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


class Candidates:
    """The fields of some pages of one template."""

    def __init__(self, grid: Grid, known: Knowledge) -> None:
        self.grid, self.known = grid, known
        least = min(len(grid.pages), max(2, len(grid.pages) // 8))
        columns = [
            column for column in grid.columns(least, _DEEPEST, known.familiar) if self._may_win(column)
        ]
        columns = without_distant(grid, columns, known)
        columns.sort(key=lambda column: column.nodes[0] - grid.starts[grid.page_of[column.nodes[0]]])
        self.fields = fields_of(grid, columns[:_MAX_COLUMNS], known.kinds, known.joins)

    def _may_win(self, column: Column) -> bool:
        """Most columns are prose, or deep in a list. Leaving them out saves most of the time."""
        if column.repeats > OFTEN and column.locator.nth > 2:
            return False
        texts, longest = self.grid.texts, self.known.longest
        return len(texts[column.nodes[0]]) <= longest or len(texts[column.nodes[-1]]) <= longest

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.grid, self.fields)

    @cached_property
    def content(self) -> Content:
        return Content([field.values for field in self.fields])

    @cached_property
    def features(self) -> dict[str, np.ndarray]:
        hints = [hint_of(self.grid.neighbourhood(field.nodes[0])) for field in self.fields]
        return likeness(self.known, self.fields, hints, self.layout, self.content)


class Shortlist:
    """The fields that are among the best for any attribute. Arrays are (these fields, attributes)."""

    def __init__(self, candidates: Candidates, scores: np.ndarray) -> None:
        self._features = candidates.features
        self.known, layout = candidates.known, candidates.layout
        self.indexes = np.unique(np.argsort(-scores, axis=0, kind="stable")[:SHORTLIST])
        self.fields = [candidates.fields[index] for index in self.indexes]
        self.scores = scores[self.indexes]
        self.pages = len(candidates.grid.pages)
        self.distances = layout.distances(self.indexes, self.indexes)
        self.same_value = shared(layout.values[self.indexes])
        self.same_node = shared(layout.nodes[self.indexes] + 1)

    @cached_property
    def together(self) -> dict[str, np.ndarray]:
        """Features of each field given where the other attributes probably are, and of its words."""
        chance = softmax(self.scores)
        others = 1 - np.eye(chance.shape[1])
        count = max(chance.shape[1] - 1, 1)
        near = np.exp(-self.distances / 2.5) * (1 - self.same_node) @ chance
        near_on_seed = np.exp(-self.known.distances / 2.5) * others
        rivals = others * ~self.known.twins
        # Where another attribute is a part of a node, this one is at most the rest of it.
        parts = np.array([field.is_part for field in self.fields])
        at_comma = np.array([bool(field.cut.separator) for field in self.fields])
        divided = (self.same_node * (1 - self.same_value) * parts @ chance @ rivals).clip(max=1)
        # If two attributes rank one value high, it counts against the one that it fits less.
        claim = 1 / (1 + np.exp(np.clip(self.scores[:, :, None] - self.scores[:, None, :], -30, 30) / 2))
        by_words = self.known.vocabulary.features([field.values for field in self.fields])
        return {
            "likeness": self.scores,
            **{name: self.known.pool(feature) for name, feature in by_words.items()},
            "near the others": near @ others / count,
            "near its neighbours": near @ near_on_seed.T / (near_on_seed.sum(axis=1) + 0.3),
            "taken": -(claim * rivals * (self.same_value @ chance)[:, None, :]).sum(axis=2),
            "divides a node": np.where(parts, 1, -1)[:, None] * divided,
            "cuts a value short": at_comma[:, None] * (divided - 1),
            "said elsewhere": np.sqrt((self.same_value * (1 - self.same_node)) @ chance),
        }

    def certainty(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Features of the chance that a field is right, on pages about a thing of the right kind."""
        chance = np.clip(self.same_value @ softmax(scores), 1e-3, 0.95)
        return {
            "base": np.ones_like(scores),
            "score": np.clip(self.scores, -5, 15) / 5,
            "odds": np.log(chance / (1 - chance)) / 2,
            "few pages": np.full_like(scores, 1 / self.pages),
            "taken": self.together["taken"],
            "near its neighbours": self.together["near its neighbours"],
            **{name: self._feature(name) for name in _CONFIDENCE_FEATURES},
        }

    def relevance(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Features of the chance that the pages are about a thing of the seeds' kind."""
        best = scores.argmax(axis=0), np.arange(scores.shape[1])
        # Any page has a headline, so the best attribute is left out; and any site may lack the worst ones.
        order = np.argsort(-self.scores[best], kind="stable")
        middle = order[1:4] if len(order) > 2 else order
        return {
            "base": np.ones(1),
            "score": np.clip(self.scores[best][middle], -5, 15).mean(keepdims=True) / 5,
            "few pages": np.array([2 / self.pages]),
            "labels on few pages": self._feature("label matches exactly")[best].mean(keepdims=True)
            * 6
            / self.pages,
            "meaning": self._feature("meaning")[best][order[:4]].mean(keepdims=True) * 5,
            "label": self._feature("label matches")[best][order[:4]].mean(keepdims=True) * 3,
        }

    def ruled_out(self) -> np.ndarray:
        """Fields that are something else, however alike their values are."""
        feature, firmness = self._feature, np.array([[field.firmness] for field in self.fields])
        # The seed showed this caption too, as with a list price, and the user labelled another field.
        declined = (firmness >= 0.8) & (feature("label is of something else") < -0.85 * firmness**2)
        signs = ("label matches", "class holds the name", "known values", "in the title")
        boilerplate = (feature("never varies") < 0) & (sum(map(feature, signs)) < 0.3)
        return declined | boilerplate

    def _feature(self, name: str) -> np.ndarray:
        return np.broadcast_to(self._features[name][self.indexes], self.scores.shape)


@dataclass
class Ranking:
    shortlist: Shortlist
    scores: np.ndarray
    scores_if_complete: np.ndarray  # As if each field were on every page.
    confidence: np.ndarray
    relevance: float

    def fields_for(self, attribute: int) -> Sequence[tuple[int, Field]]:
        order = np.argsort(-self.scores[:, attribute], kind="stable")[:SHORTLIST].tolist()
        return [(index, self.shortlist.fields[index]) for index in order]


def rank(candidates: Candidates, weights: Weights) -> Ranking:
    shortlist = Shortlist(candidates, weigh(candidates.features, weights["likeness"]))
    scores = weigh(shortlist.together, weights["together"])
    confidence = _chance(shortlist.certainty(scores), weights["confidence"])
    confidence *= np.where(shortlist.ruled_out(), _RULED_OUT, 1)
    relevance = _chance(shortlist.relevance(scores), weights["relevance"]).item()
    scores = scores + 2 * np.log(confidence)  # So a field with low confidence loses a narrow lead.
    for_gaps = candidates.features["coverage"][shortlist.indexes] * weights["likeness"]["coverage"]
    complete = scores - for_gaps * weights["together"]["likeness"]
    return Ranking(shortlist, scores, complete, confidence, relevance)


def _chance(features: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(weigh(features, weights), -30, 30)))
