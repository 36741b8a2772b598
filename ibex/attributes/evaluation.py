"""`ibex attributes evaluate`: score extracted values against labels, page by page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from statistics import mean

from ibex import engine
from ibex.attributes.extraction.job import NAME
from ibex.attributes.labels import address_key, attribute_key, read_labels
from ibex.attributes.learning.label_search import means_the_same
from ibex.support.display import text_table
from ibex.userfiles import FilePath, utf8_path
from ibex.web import letters

Row = tuple[str, str, str]  # url, attribute, value
MISS_COLUMNS = ("url", "attribute", "given", "labelled")


@dataclass
class Score:
    labelled: int = 0  # Pages.
    given: int = 0
    right: int = 0
    whole: int = 0

    @property
    def precision(self) -> float:
        return self.right / max(self.given, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.labelled, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.given + self.labelled, 1)


@dataclass
class Evaluation:
    scores: dict[str, Score]
    misses: list[tuple[str, str, str, str]] = field(default_factory=list)  # As MISS_COLUMNS.

    @property
    def f1(self) -> float:
        return mean(score.f1 for score in self.scores.values())

    @property
    def whole(self) -> float:
        """The share of right values that are a whole label, not a part of one."""
        scores = self.scores.values()
        return sum(score.whole for score in scores) / max(sum(score.right for score in scores), 1)

    def as_record(self) -> dict[str, object]:
        scores = {
            name: {**asdict(score), "precision": score.precision, "recall": score.recall, "f1": score.f1}
            for name, score in self.scores.items()
        }
        misses = [dict(zip(MISS_COLUMNS, miss, strict=True)) for miss in self.misses]
        return {"f1": self.f1, "whole": self.whole, "scores": scores, "misses": misses}

    def misses_table(self) -> str:
        return text_table(MISS_COLUMNS, self.misses)

    def __str__(self) -> str:
        rows: list[tuple[object, ...]] = [
            (name, s.labelled, s.precision, s.recall, s.f1, s.whole / max(s.right, 1))
            for name, s in sorted(self.scores.items())
        ]
        rows.append(
            ("all", sum(score.labelled for score in self.scores.values()), None, None, self.f1, self.whole)
        )
        return text_table(["attribute", "pages", "precision", "recall", "F1", "whole"], rows)


def is_right(value: str, labels: Iterable[str]) -> bool:
    """Labels are often whole text nodes, caption and all, so a quarter of one or more counts."""
    key = letters(value)
    return bool(key) and any(key in label and 4 * len(key) >= len(label) for label in map(letters, labels))


def is_whole(value: str, labels: Iterable[str]) -> bool:
    return letters(value) in map(letters, labels)


def score(result: Iterable[Row], labels: Iterable[Row]) -> Evaluation:
    """Judge the first value of each attribute on each labelled page. `result` has the surest first."""
    wanted = defaultdict(list)
    for url, attribute, value in labels:
        wanted[url, attribute].append(value)
    urls = {url for url, _ in wanted}
    evaluation = Evaluation({attribute: Score() for _, attribute in wanted})
    given: dict[tuple[str, str], str] = {}
    for url, attribute, value in result:
        if url in urls and attribute in evaluation.scores:
            given.setdefault((url, attribute), value)
    for key in wanted | given:
        value, values, tally = given.get(key, ""), wanted.get(key, []), evaluation.scores[key[1]]
        tally.labelled += bool(values)
        tally.given += bool(value)
        if is_right(value, values):
            tally.right += 1
            tally.whole += is_whole(value, values)
        else:
            evaluation.misses.append((*key, value, " | ".join(values)))
    return evaluation


def evaluate(folder: FilePath, labels: FilePath) -> Evaluation:
    """Score the attributes in a result folder against labels."""
    wanted = read_labels(labels)
    spelling = {address_key(label.url): label.url for label in wanted}
    names = {attribute_key(label.attribute): label.attribute for label in wanted}
    given = []
    for url, name, value, confidence in _stored_rows(folder):
        if (key := address_key(url)) in spelling:
            given.append((-confidence, (spelling[key], names.get(attribute_key(name), name), value)))
    result = [row for _, row in sorted(given)]
    surest = {(url, name): value for url, name, value in reversed(result)}
    rows = []
    for label in wanted:
        url = spelling[address_key(label.url)]
        value = surest.get((url, label.attribute), "")
        rows.append((url, label.attribute, value if means_the_same(label.value, value) else label.value))
    return score(result, rows)


def _stored_rows(folder: FilePath) -> Iterator[tuple]:
    with utf8_path(str(engine.open_result(folder, NAME).store)) as place:
        for batch in engine.open_result(place, NAME).dataset(NAME).to_batches():
            yield from zip(*batch.to_pydict().values(), strict=True)
