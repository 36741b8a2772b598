"""The scoring model: a logistic regression in which each word of evidence has a weight.

A word may have a second weight for one kind of thing, written `paper:italic`. A user's own type has only the
general ones, unless it says what kind of thing it identifies.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from ibex.entities.memory import remembered
from ibex.formats import require_format
from ibex.ids.protocol import THINGS

WEIGHTS = Path(__file__).with_name("weights.json")
FORMAT = 1
BOTH = "&"  # In a headline's evidence, it parts that for the wording from that for being the subject.

Scorer = Callable[[tuple[str, ...]], float]


@dataclass(frozen=True)
class Model:
    page: Mapping[str, float]  # For the evidence within a page.
    crawl: Mapping[str, float]  # For what the reductions add to it.

    def __reduce__(self) -> tuple[type["Model"], tuple[Mapping[str, float], ...]]:
        """Without the scorers, which cannot be pickled."""
        return Model, (self.page, self.crawl)

    @cached_property
    def _scorers(self) -> dict[str, Scorer]:
        tables: dict[str, dict[str, float]] = {thing: defaultdict(float) for thing in THINGS}
        for word, weight in self.page.items():
            only, _, word = word.rpartition(":")
            for thing in [only] if only else THINGS:
                tables[thing][word] += weight
        return {thing: remembered(partial(_total, table.__getitem__)) for thing, table in tables.items()}

    def scorer(self, thing: str) -> Scorer:
        """A function from evidence to the log odds that a name is right."""
        return self._scorers[thing]

    def save(self, path: Path) -> None:
        tables = {"page": self.page, "crawl": self.crawl}
        rounded = {
            name: {word: round(table[word], 2) for word in sorted(table)} for name, table in tables.items()
        }
        path.write_text(json.dumps({"format": FORMAT, **rounded}, indent=1) + "\n", encoding="utf-8")


@cache
def load_model(path: Path = WEIGHTS) -> Model:
    stored = json.loads(path.read_text(encoding="utf-8"))
    require_format(path, stored.get("format"), FORMAT, "train it again with scripts/train_names.py")
    return Model(stored["page"], stored["crawl"])


def _total(weight: Callable[[str], float], evidence: tuple[str, ...]) -> float:
    return sum(map(weight, evidence))


def both(first: float, second: float) -> float:
    """The log odds that two independent things are both true."""
    return -math.log(math.exp(-first) + math.exp(-second) + math.exp(-first - second))
