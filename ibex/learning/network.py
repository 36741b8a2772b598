"""A network with one hidden layer, which gives each candidate a score.

Inputs and weights are whole numbers. Their sums are exact in any order, so a score does not depend on the
batch that its candidate is in, or on the processor.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibex.learning.forest import Floats, Ints

INPUT_STEPS, WEIGHT_STEPS = 16, 1024  # To a unit.
_HOPELESS = 3e-3  # By the screen. So low a share of the chance is not worth a closer look.


def inputs_of(table: Floats) -> Floats:
    """Counts and distances span orders of magnitude, so each feature is taken by its logarithm."""
    inputs = np.abs(table)
    np.log1p(inputs, out=inputs)
    np.copysign(inputs, table, out=inputs)
    inputs *= INPUT_STEPS
    return np.rint(inputs, out=inputs)


@dataclass(frozen=True)
class Network:
    weights: Floats  # [unit, feature]
    biases: Floats  # [unit]
    floors: Floats  # [unit]: 0 for a rectified unit, and minus infinity for a linear one.
    outputs: Floats  # [unit]
    typical: Floats  # [feature]: the mean input in training.

    def _units(self, inputs: Floats) -> Floats:
        units = self.weights @ inputs
        units += self.biases[:, None]
        return np.maximum(units, self.floors[:, None], out=units)

    def scores(self, inputs: Floats) -> NDArray[np.float64]:
        """For each column of [feature, case]."""
        return self.outputs.astype(np.float64) @ self._units(inputs) / (INPUT_STEPS * WEIGHT_STEPS**2)

    def effects(self, inputs: Floats) -> NDArray[np.float64]:
        """[feature, case]: what each adds to the score: the slope, times its distance from typical."""
        slopes = self.weights.T.astype(np.float64) @ (
            (self._units(inputs) > self.floors[:, None]) * self.outputs[:, None]
        )
        return slopes * (inputs - self.typical[:, None]) / (INPUT_STEPS * WEIGHT_STEPS**2)


def chances(scores: NDArray, subjects: Ints) -> NDArray[np.float64]:
    """Each row's share of its subject's probability. The rest goes to "no name", whose score is 0."""
    odds = np.exp(np.minimum(scores, 30).astype(np.float64))
    return odds / (1 + np.bincount(subjects, odds).take(subjects))


def hopeful(screen_scores: NDArray, subjects: Ints) -> NDArray[np.bool_]:
    return chances(screen_scores, subjects) > _HOPELESS


class Ranker(NamedTuple):
    """Most candidates are plainly wrong. A small network screens them out, and a large one ranks the rest."""

    screen: Network
    judge: Network
