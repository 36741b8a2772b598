"""Sites that become seeds during a run: those with markup, or those that a model solved with confidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from statistics import mean
from typing import NamedTuple

import orjson

from ibex.attributes.knowledge import Knowledge
from ibex.attributes.model import Model, Seed
from ibex.attributes.outline import Outline
from ibex.attributes.ranking import shipped_weights
from ibex.attributes.seeds import Labelled, learn_seed
from ibex.attributes.sightings import PageIndex
from ibex.attributes.sites import read_site
from ibex.attributes.spelling import as_shown

SEEDS_PER_TYPE = 5
MAX_TYPES = 4
_LEAST_PAGES = 3
_PAGES = 12
_SURE = 0.8
_MAX_MARKUP_ATTRIBUTES = 20


class StoredPage(NamedTuple):
    url: str
    type: str
    stated: bytes
    outline: bytes

    def unpack(self) -> Outline:
        return Outline(self.url, *orjson.loads(self.outline))


class Teacher(NamedTuple):
    type: str
    merit: float
    site: str
    seed: Seed | None  # None for a site that only counts towards its type.


def teachers_among(
    sites: Sequence[tuple[str, Sequence[StoredPage]]],
    model: Model | None,
    guard: Callable[[str, str], AbstractContextManager[object]] = lambda site, url: nullcontext(),
) -> list[Teacher]:
    """An entry for each site that could teach. Learning takes time, so only the best get a seed."""
    known = model and Knowledge(model)
    offers: list[Offer] = []
    for site, stored in sites:
        with guard(site, stored[0].url):
            offers += _solved(site, stored, known) if known else _marked_up(site, stored)
    teachers = []
    learnt: Counter[str] = Counter()
    for teacher, pages in sorted(offers, key=lambda offer: _order(offer[0])):
        if learnt[teacher.type] < SEEDS_PER_TYPE:
            with guard(teacher.site, pages[0][0].url):
                teacher = teacher._replace(seed=learn_seed(teacher.site, _as_labels(pages)))
            learnt[teacher.type] += teacher.seed is not None
        teachers.append(teacher)
    return teachers


def best_teachers(teachers: Sequence[Teacher]) -> list[Teacher]:
    """The best few seeds of each of the types that most sites have."""
    sites = Counter(teacher.type for teacher in teachers)
    by_type = defaultdict(list)
    for teacher in sorted(teachers, key=_order):
        if teacher.seed:
            by_type[teacher.type].append(teacher)
    types = sorted(by_type, key=lambda name: (-sites[name], name))[:MAX_TYPES]
    return [teacher for name in types for teacher in by_type[name][:SEEDS_PER_TYPE]]


class Verticals:
    """What is known for reading each site: the user's model with its pupils, or one model for each type."""

    def __init__(self, model: Model | None, teachers: Sequence[Teacher]) -> None:
        self._seeds = defaultdict(list, {"": list(model.seeds)} if model else {})
        for teacher in teachers:
            if teacher.seed:
                self._seeds[teacher.type].append(
                    replace(teacher.seed, templates=[]) if model else teacher.seed
                )
        if model is None:
            self._seeds.update({kind: _common_ground(seeds) for kind, seeds in self._seeds.items()})
        self._pupils = {teacher.site for teacher in teachers} if model else set()
        self._for_all = [Knowledge(Model(seeds)) for seeds in self._seeds.values()]

    def of(self, site: str) -> list[Knowledge]:
        if site in self._pupils:  # Its own guesses are no evidence about it.
            return [Knowledge(Model([seed for seed in self._seeds[""] if seed.site != site]))]
        return self._for_all


Offer = tuple[Teacher, list[tuple[StoredPage, dict[str, list[str]]]]]


def _common_ground(seeds: Sequence[Seed]) -> list[Seed]:
    """Without the attributes that only one of several sites marks up. Each seed's own rules stay."""
    sites = Counter(name for seed in seeds for name in seed.profiles)
    least = min(max(sites.values()), 2 if len(seeds) > 2 else 1)
    return [
        replace(seed, profiles={name: x for name, x in seed.profiles.items() if sites[name] >= least})
        for seed in seeds
    ]


def _order(teacher: Teacher) -> tuple[float, str]:
    return -teacher.merit, teacher.site


def _marked_up(site: str, stored: Sequence[StoredPage]) -> Iterator[Offer]:
    by_type: dict[str, list[tuple[StoredPage, dict[str, list[str]]]]] = defaultdict(list)
    for page in stored:
        if page.stated and len(by_type[page.type]) < _PAGES:
            by_type[page.type].append((page, orjson.loads(page.stated)))
    for kind, pages in by_type.items():
        seen = Counter(name for _, values in pages for name in values)
        usual = [name for name, count in seen.most_common(_MAX_MARKUP_ATTRIBUTES) if 2 * count >= len(pages)]
        if len(pages) >= _LEAST_PAGES:
            labels = [
                (page, {name: values[name] for name in usual if name in values}) for page, values in pages
            ]
            yield Teacher(kind, len(pages) * min(len(usual), 8), site, None), labels


def _solved(site: str, stored: Sequence[StoredPage], known: Knowledge) -> Iterator[Offer]:
    if len(stored) < _LEAST_PAGES or any(seed.site == site for seed in known.model.seeds):
        return
    sample = {page.url: page for page in stored[: 2 * _PAGES]}
    labels, merits = [], []
    for page, found in read_site(
        site, [page.unpack() for page in sample.values()], [known], shipped_weights()
    ):
        sure = {name: reading for name, reading in found.items() if reading[1] >= _SURE}
        if 2 * len(sure) > len(known.attributes):
            labels.append((sample[page.url], {name: values for name, (values, _) in sure.items()}))
            merits.append(sum(confidence for _, confidence in sure.values()))
    if len(labels) >= _LEAST_PAGES:
        yield Teacher("", mean(merits), site, None), labels[:_PAGES]


def _as_labels(pages: Sequence[tuple[StoredPage, dict[str, list[str]]]]) -> list[Labelled]:
    labelled: list[Labelled] = []
    for page, labels in pages:
        index = PageIndex(page.unpack())
        shown = {name: [as_shown(value, index) for value in values] for name, values in labels.items()}
        labelled.append((index.page, shown))
    return labelled
