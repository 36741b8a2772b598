"""Fit the rankers: the right candidate should be the likeliest among the others and "no name"."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ibex.entities.names.candidates import Candidates
from ibex.entities.names.features import FEATURES, GROUPS, feature_table
from ibex.entities.names.lexicon import Lexicon
from ibex.entities.names.model import Model
from ibex.learning.descent import Choices, Descent, fit_ranker
from ibex.learning.network import inputs_of
from ibex.web import letters
from scripts.training.names.corpus import FOLDS, Label
from scripts.training.names.examples import Example
from scripts.training.names.texts import SiteTexts

# What one choice counts at most, and all the choices of one site and thing together.
WEIGHTS = {
    "labelled": (1, 8),
    "written": (0.7, 2),
    "markup": (0.5, 2),
    "planted": (0.15, 0.35),
    "invented": (0.1, 0.25),
    "case": (1, 4),
}
# Layout means the same on every site. How a page shows its identifier varies most.
_OF_GROUP = {"source": 0.15, "place": 0.15, "agreement": 0.15, "identifier": 0.4}
_DROPOUT = np.array([_OF_GROUP.get(group, 0.3) for group, names in GROUPS.items() for _ in names], np.float32)
THINGS, PEOPLE = Descent(5, 48, 2500, _DROPOUT), Descent(3, 24, 1500, _DROPOUT)
_NEARLY = 0.03  # The merit of a nearly right name, beside a right one.
_SHORTER = 0.25  # Of a right name that lacks its subtitle or variant.
_PAGES_AT_ONCE = 100


class Lesson:
    """The labelled candidates of some pages of one fold."""

    def __init__(
        self, examples: Sequence[Example], weights: Mapping[tuple, float], first_choice: int
    ) -> None:
        self.fold = examples[0].fold
        self._candidates = candidates = Candidates([each.page.batch for each in examples])
        certain = []
        rows, grades, sizes, weighed, first = [], [], [], [], 0
        for example in examples:
            for number, label in example.labels.items():
                own = np.arange(*np.searchsorted(candidates.subjects, [first + number, first + number + 1]))
                graded = _merits(label, candidates.names(own))
                # Hidden markup may have been all that named it, and a digest matches one spelling only.
                is_known = (
                    any(graded)
                    or not label.has_name
                    or (example.origin in ("labelled", "written", "case") and not label.digests)
                )
                if len(own) and is_known:
                    rows.append(own)
                    grades += graded
                    sizes.append(len(own))
                    certain.append(example.origin == "case")
                    weighed.append(weights[_group(example, number)])
            first += len(example.page.batch.subjects)
        self._rows = np.concatenate([np.zeros(0, np.intp), *rows])
        choice = np.repeat(np.arange(len(sizes)), sizes) + first_choice
        self._columns = (
            choice,
            np.array(grades, np.float32),
            *(np.repeat(np.array(each, np.float32), sizes) for each in (weighed, certain)),
        )

    def choices(self, lexicon: Lexicon) -> Choices:
        return Choices(
            inputs_of(feature_table(self._candidates, lexicon)[:, self._rows]).T.astype(np.int16),
            *self._columns,
        )


def _merits(label: Label, names: list[str]) -> list[float]:
    grades = [label.grade(name) for name in names]
    best, sizes = max(grades, default=0), [len(letters(name)) for name in names]
    whole = max([size for size, grade in zip(sizes, grades, strict=True) if grade == 2], default=0)
    return [
        0 if not grade else _NEARLY if grade < best else _SHORTER if size < whole else 1
        for grade, size in zip(grades, sizes, strict=True)
    ]


def _group(example: Example, number: int) -> tuple:
    return example.origin, example.site, example.page.batch.subjects[number].kind.name


def lessons_of(examples: Iterable[Example]) -> list[Lesson]:
    examples = [each for each in examples if each.labels and each.page.batch.passages]
    sizes = Counter(_group(each, number) for each in examples for number in each.labels)
    weights = {group: min(WEIGHTS[group[0]][0], WEIGHTS[group[0]][1] / size) for group, size in sizes.items()}
    lessons, first_choice = [], 0
    for fold in range(FOLDS):
        own = [each for each in examples if each.fold == fold]
        for start in range(0, len(own), _PAGES_AT_ONCE):
            some = own[start : start + _PAGES_AT_ONCE]
            lessons.append(Lesson(some, weights, first_choice))
            first_choice += sum(len(each.labels) for each in some)
    return lessons


def fit_model(lessons: Sequence[Lesson], texts: SiteTexts, without: Sequence[int] = ()) -> Model:
    """Each lesson is read with a lexicon that has not seen its sites, as a new page would be."""
    lexicons = {fold: texts.lexicon([*without, fold]) for fold in range(FOLDS) if fold not in without}
    parts = [each.choices(lexicons[each.fold]) for each in lessons if each.fold in lexicons]
    choices = Choices(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))
    is_person = choices.inputs[:, FEATURES.index("is_person")] > 0
    things, people = (
        fit_ranker(Choices(*(column[rows] for column in choices)), how)
        for rows, how in ((~is_person, THINGS), (is_person, PEOPLE))
    )
    return Model(texts.lexicon(without), things, people)
