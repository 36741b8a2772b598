"""The values that a field might have, each with all the places where it was seen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

import numpy as np

from ibex.articles.reading import Located
from ibex.learning.forest import Floats, Forest

MAX_CANDIDATES = 100
_UNSEEN = 100_000


@dataclass(slots=True)
class Candidate:
    value: str
    order: int
    signs: dict[str, int] = field(default_factory=dict)  # How often each sort of evidence was found.
    blocks: set[int] = field(default_factory=set)  # Where readers see it.
    lists: set[str] = field(default_factory=set)  # The bylines that name it beside others.

    def has(self, signs: Sequence[str]) -> bool:
        return not self.signs.keys().isdisjoint(signs)


Ranked = list[tuple[float, Candidate]]  # With their chances, the likeliest first.


@dataclass(frozen=True)
class Choices:
    candidates: list[Candidate]
    table: Floats  # [feature, candidate]

    def ranked(self, model: Forest) -> Ranked:
        if not self.candidates:
            return []
        chances = model.chances(self.table).tolist()
        return sorted(zip(chances, self.candidates, strict=True), key=lambda pair: -pair[0])


class Candidates:
    def __init__(self, page: Located, signs: Sequence[str]) -> None:
        self.page, self.signs = page, signs
        self.by_key: dict[str, Candidate] = {}

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.by_key.values())

    def add(self, key: str, value: str, signs: Sequence[str], block: int | None = None) -> None:
        """The first spelling of a key is the one kept."""
        if block in self.page.about_subject:
            return
        candidate = self.by_key.get(key)
        if candidate is None:
            if not key or len(self.by_key) == MAX_CANDIDATES:
                return
            candidate = self.by_key[key] = Candidate(value, len(self.by_key))
        for sign in signs:
            candidate.signs[sign] = candidate.signs.get(sign, 0) + 1
        if block is not None:
            candidate.blocks.add(min(block, len(self.page.chances) - 1))

    def choices(self, describe: Callable[[str, Candidate], Sequence[float]]) -> Choices:
        """Each is judged by its signs, its rivals' signs, where it stands, and what `describe` adds."""
        if not self.by_key:
            return Choices([], np.empty((0, 0), np.float32))
        top, (first, last) = self.page.top, self.page.span
        # Bylines stand by the headline or the body's start, and less often at its end.
        nearest = [
            min(
                [(min(abs(at - top), abs(at - first) + 2, abs(at - last) + 12), at) for at in each.blocks],
                default=(_UNSEEN, -1),
            )
            for each in self
        ]
        distances = sorted(distance for distance, _ in nearest)
        most_signs = max(len(each.signs) for each in self)
        rows = [
            (
                *map(each.signs.get, self.signs, repeat(0)),
                *((at - top, at - first, at - last) if at >= 0 else (_UNSEEN,) * 3),
                *(distance, distances.index(distance), distances[0], len(distances), len(each.blocks)),
                *(len(each.signs), len(each.signs) - most_signs),
                *describe(key, each),
            )
            for (key, each), (distance, at) in zip(self.by_key.items(), nearest, strict=True)
        ]
        own = np.fromiter(chain(*rows), np.float32).reshape(len(rows), -1).T
        has_sign = own[: len(self.signs)] > 0
        rivals = has_sign.sum(axis=1, keepdims=True) - has_sign
        surroundings = self.page.surroundings([at for _, at in nearest])
        return Choices(list(self), np.concatenate([own, rivals, surroundings], dtype=np.float32))
