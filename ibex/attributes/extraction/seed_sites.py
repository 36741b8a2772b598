"""Sites that become seeds during a run: those with markup, or those that a model solved with confidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from statistics import mean
from typing import NamedTuple

import orjson

from ibex.attributes.extraction.page_rows import StoredPage
from ibex.attributes.extraction.sites import read_site
from ibex.attributes.learning.label_search import PageIndex, as_shown
from ibex.attributes.learning.seeds import Labelled, learn_seed
from ibex.attributes.likeness.knowledge import Knowledge
from ibex.attributes.likeness.ranking import shipped_weights
from ibex.attributes.model import Model, Seed

SEEDS_PER_TYPE = 5
MAX_TYPES = 4
_LEAST_PAGES = 3
_PAGES = 12
_SURE = 0.8
_MAX_MARKUP_ATTRIBUTES = 20


class SeedSite(NamedTuple):
    type: str
    merit: float
    site: str
    seed: Seed | None  # None for a site that only counts towards its type.


def seed_sites_among(
    sites: Sequence[tuple[str, Sequence[StoredPage]]],
    model: Model | None,
    guard: Callable[[str, str], AbstractContextManager[object]] = lambda site, url: nullcontext(),
) -> list[SeedSite]:
    """An entry for each site that could be a seed. Learning takes time, so only the best are learnt."""
    known = model and Knowledge(model)
    proposals: list[Proposal] = []
    for site, stored in sites:
        with guard(site, stored[0].url):
            proposals += _solved(site, stored, known) if known else _marked_up(site, stored)
    seed_sites = []
    learnt: Counter[str] = Counter()
    for seed_site, pages in sorted(proposals, key=lambda proposal: _order(proposal[0])):
        if learnt[seed_site.type] < SEEDS_PER_TYPE:
            with guard(seed_site.site, pages[0][0].url):
                seed_site = seed_site._replace(seed=learn_seed(seed_site.site, _as_labels(pages)))
            learnt[seed_site.type] += seed_site.seed is not None
        seed_sites.append(seed_site)
    return seed_sites


def best_seed_sites(seed_sites: Sequence[SeedSite]) -> list[SeedSite]:
    """The best few seeds of each of the types that most sites have."""
    sites = Counter(seed_site.type for seed_site in seed_sites)
    by_type = defaultdict(list)
    for seed_site in sorted(seed_sites, key=_order):
        if seed_site.seed:
            by_type[seed_site.type].append(seed_site)
    types = sorted(by_type, key=lambda name: (-sites[name], name))[:MAX_TYPES]
    return [seed_site for name in types for seed_site in by_type[name][:SEEDS_PER_TYPE]]


class Verticals:
    """What each site is read with: the user's model and its new seeds, or one model for each type."""

    def __init__(self, model: Model | None, seed_sites: Sequence[SeedSite]) -> None:
        self._seeds = defaultdict(list, {"": list(model.seeds)} if model else {})
        for seed_site in seed_sites:
            if seed_site.seed:
                self._seeds[seed_site.type].append(
                    replace(seed_site.seed, templates=[]) if model else seed_site.seed
                )
        if model is None:
            self._seeds.update({kind: _with_common_attributes(seeds) for kind, seeds in self._seeds.items()})
        self._new_seeds = {seed_site.site for seed_site in seed_sites} if model else set()
        self._for_all = [Knowledge(Model(seeds)) for seeds in self._seeds.values()]

    def of(self, site: str) -> list[Knowledge]:
        if site in self._new_seeds:  # A site is never read with the seed that was made from it.
            return [Knowledge(Model([seed for seed in self._seeds[""] if seed.site != site]))]
        return self._for_all


Proposal = tuple[SeedSite, list[tuple[StoredPage, dict[str, list[str]]]]]


def _with_common_attributes(seeds: Sequence[Seed]) -> list[Seed]:
    """Without the attributes that only one of several sites marks up. Each seed's own rules stay."""
    sites = Counter(name for seed in seeds for name in seed.profiles)
    least = min(max(sites.values()), 2 if len(seeds) > 2 else 1)
    return [
        replace(seed, profiles={name: x for name, x in seed.profiles.items() if sites[name] >= least})
        for seed in seeds
    ]


def _order(seed_site: SeedSite) -> tuple[float, str]:
    return -seed_site.merit, seed_site.site


def _marked_up(site: str, stored: Sequence[StoredPage]) -> Iterator[Proposal]:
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
            yield SeedSite(kind, len(pages) * min(len(usual), 8), site, None), labels


def _solved(site: str, stored: Sequence[StoredPage], known: Knowledge) -> Iterator[Proposal]:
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
        yield SeedSite("", mean(merits), site, None), labels[:_PAGES]


def _as_labels(pages: Sequence[tuple[StoredPage, dict[str, list[str]]]]) -> list[Labelled]:
    labelled: list[Labelled] = []
    for page, labels in pages:
        index = PageIndex(page.unpack())
        shown = {name: [as_shown(value, index) for value in values] for name, values in labels.items()}
        labelled.append((index.page, shown))
    return labelled
