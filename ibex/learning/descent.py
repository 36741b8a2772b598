"""Fit a network by gradient descent (Adam), so that the right candidate beats the others and "no name"."""

from typing import NamedTuple

import numpy as np

from ibex.learning.network import INPUT_STEPS, WEIGHT_STEPS, Network, Ranker, chances, hopeful

_EFFORT = 6
_SCREEN_UNITS = 16
_LEAST_SPREAD = 0.25 * INPUT_STEPS  # Keeps a rare feature from being magnified.


class Choices(NamedTuple):
    """Rows are candidates. Those of one choice follow each other."""

    inputs: np.ndarray
    choice: np.ndarray
    merit: np.ndarray  # From 0 for a wrong name to 1 for the best.
    weight: np.ndarray
    is_certain: np.ndarray  # Its label cannot be wrong, so a miss on it is worth more effort.


class Descent(NamedTuple):
    members: int
    units: int
    steps: int
    dropout: np.ndarray  # For each feature, so that no name rests on one.
    rate: float = 0.006
    decay: float = 0.3
    batch: int = 64  # Choices a step.


def fit_ranker(choices: Choices, how: Descent) -> Ranker:
    """The mean of several small networks is itself a network, and errs less than a large one."""
    screen = fit_network(choices, how._replace(units=_SCREEN_UNITS, steps=how.steps // 3), 0)
    kept = hopeful(_scores(screen, choices), choices.choice) | (choices.merit > 0)
    choices = Choices(*(column[kept] for column in choices))
    members, total, weight = [], np.zeros(len(choices.choice)), choices.weight
    for seed in range(how.members):
        member = fit_network(choices._replace(weight=weight), how, seed)
        members.append(vars(member))
        total += _scores(member, choices)
        weight = choices.weight * (
            1 + _EFFORT * choices.is_certain * _chance_of_a_miss(total / len(members), choices)
        )
    weights, biases, floors, outputs = (
        np.concatenate([member[part] for member in members])
        for part in ("weights", "biases", "floors", "outputs")
    )
    return Ranker(screen, Network(weights, biases, floors, np.rint(outputs / how.members), screen.typical))


def _scores(network: Network, choices: Choices) -> np.ndarray:
    parts = np.array_split(choices.inputs, len(choices.inputs) // 20_000 + 1)
    return np.concatenate([network.scores(part.T.astype(np.float32)) for part in parts])


def _chance_of_a_miss(scores: np.ndarray, choices: Choices) -> np.ndarray:
    chance, choice = chances(scores, choices.choice), choices.choice
    has_name = np.bincount(choice, choices.merit) > 0
    return np.where(has_name, 1 - np.bincount(choice, chance * choices.merit), np.bincount(choice, chance))[
        choice
    ]


def fit_network(choices: Choices, how: Descent, seed: int) -> Network:
    chance = np.random.default_rng(seed)
    typical = np.rint(choices.inputs[::5].mean(axis=0)).astype(np.float32)
    spread = np.maximum(choices.inputs[::5].std(axis=0), _LEAST_SPREAD).astype(np.float32)
    choice = np.unique(choices.choice, return_inverse=True)[1]
    starts = np.searchsorted(choice, np.arange(choice[-1] + 2))
    shares = choices.weight[starts[:-1]].astype(np.float64)
    drawn = chance.choice(len(shares), (how.steps, how.batch), p=shares / shares.sum())

    weights = chance.normal(0, 0.5 / len(typical) ** 0.5, (len(typical), how.units)).astype(np.float32)
    biases, outputs = np.zeros(how.units, np.float32), chance.normal(0, 0.1, how.units).astype(np.float32)
    biases[-1], outputs[-1] = -3, 1
    floor = np.append(np.zeros(how.units - 1), -np.inf).astype(np.float32)
    adam = _Adam([weights, biases, outputs], [how.decay, 0, how.decay * (floor == 0)])
    for step, some in enumerate(drawn):
        sizes = starts[some + 1] - starts[some]
        owner = np.repeat(np.arange(len(some)), sizes)
        rows = np.repeat(starts[some] - np.cumsum(sizes) + sizes, sizes) + np.arange(len(owner))
        kept = (chance.random((len(some), len(typical)), np.float32) > how.dropout) / (
            spread * (1 - how.dropout)
        )
        inputs = choices.inputs[rows] - typical
        inputs *= kept[owner]
        units = np.maximum(inputs @ weights + biases, floor)
        slope = _slope(units @ outputs, owner, choices.merit[rows])
        telling = np.flatnonzero(np.abs(slope) > 1e-3)
        slope, units, inputs = slope[telling] / len(some), units[telling], inputs[telling]
        of_units = slope[:, None] * outputs * (units > floor)
        rate = how.rate * min(1, (step + 1) / 30) * (1 - step / how.steps)
        adam.step([inputs.T @ of_units, of_units.sum(axis=0), units.T @ slope], rate)

    whole = np.rint(weights.T / spread * INPUT_STEPS * WEIGHT_STEPS)
    offsets = np.rint(biases * INPUT_STEPS * WEIGHT_STEPS) - whole @ typical
    return Network(whole, offsets, floor, np.rint(outputs * WEIGHT_STEPS), typical)


def _slope(scores: np.ndarray, choice: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """Of the loss, by each score."""
    probability = chances(scores, choice)
    right = probability * merit
    return (probability - right / np.maximum(np.bincount(choice, right), 1e-300)[choice]).astype(np.float32)


class _Adam:
    def __init__(self, parameters: list[np.ndarray], decays: list) -> None:
        self._state = [
            (each, decay, 0 * each, 0 * each) for each, decay in zip(parameters, decays, strict=True)
        ]
        self._steps = 0

    def step(self, gradients: list[np.ndarray], rate: float) -> None:
        self._steps += 1
        for (values, decay, mean, square), gradient in zip(self._state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            values -= rate * (mean / (np.sqrt(square / (1 - 0.99**self._steps)) + 1e-8) + decay * values)
