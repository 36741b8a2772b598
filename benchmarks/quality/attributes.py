"""Page-level F1 of attribute extraction on a part of SWDE (Hao, Cai, Pang and Zhang, 2011).

python -m benchmarks.quality.attributes --shared PATH
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, permutations
from pathlib import Path
from statistics import mean
from zlib import crc32

import click

from benchmarks.measure import Check, report
from ibex.attributes.evaluation import Evaluation, is_right, score
from ibex.attributes.extraction.page_rows import StoredPage
from ibex.attributes.extraction.seed_sites import Verticals, best_seed_sites, seed_sites_among
from ibex.attributes.extraction.sites import read_site
from ibex.attributes.likeness.knowledge import Knowledge
from ibex.attributes.likeness.ranking import Weights, shipped_weights
from ibex.attributes.model import Model, Seed
from scripts.training.attributes.corpus import HELD_OUT, TUNED_ON, Site, load_sites, load_web

ONE_SEED, ALL_SEEDS = "one seed", "all other sites as seeds"
TARGETS = {ONE_SEED: 0.90, ALL_SEEDS: 0.90}


@dataclass
class Trial:
    evaluation: Evaluation
    outcomes: list[tuple[float, bool]]  # For each value given: its confidence, and whether it is right.


def judge(seeds: list[Seed], site: Site, weights: Weights, alone: bool = False, skip: int = 0) -> Trial:
    """`alone` hands over each page by itself, which leaves nothing to aggregate."""
    known = Knowledge(Model(seeds))
    pages = sorted(site.pages[skip:], key=lambda page: crc32(page.url.encode()))  # As `extract` has them.
    given = [
        (page.url, name, values[0], confidence)
        for group in ([[page] for page in pages] if alone else [pages])
        for page, found in read_site(site.name, group, [known], weights)
        for name, (values, confidence) in found.items()
    ]
    labels = [
        (page.url, name, value)
        for page in pages
        for name in known.attributes
        for value in site.labels[page.url].get(name, ())
    ]
    evaluation = score((row[:3] for row in given), labels)
    outcomes = [
        (confidence, is_right(value, site.labels[url].get(name, ())))
        for url, name, value, confidence in given
        if name in evaluation.scores
    ]
    return Trial(evaluation, outcomes)


def with_new_seeds(seed: Seed, sites: list[Site], target: Site) -> list[Seed]:
    """The seed and the sites that it teaches, as `--bootstrap` has them when it reads the target."""
    stored = [
        (site.name, [StoredPage(page.url, "", b"", page.pack()) for page in site.pages]) for site in sites
    ]
    model = Model([seed])
    return Verticals(model, best_seed_sites(seed_sites_among(stored, model))).of(target.name)[0].model.seeds


def trials_of(sites: list[Site]) -> dict[str, list[Trial]]:
    weights = shipped_weights()
    unranked = {**weights, "together": dict.fromkeys(weights["together"], 0.0)}
    unranked["together"] = {**unranked["together"], "likeness": weights["together"]["likeness"]}
    unranked["relevance"] = {**dict.fromkeys(weights["relevance"], 0.0), "base": 30.0}  # It needs all stages.
    seeds = {site.name: site.seed() for site in sites}
    pairs = [(seeds[source.name], target) for source, target in permutations(sites, 2)]
    return {
        "stage 1, single pages": [judge([seed], site, unranked, alone=True) for seed, site in pairs],
        "stage 2, aggregated": [judge([seed], site, unranked) for seed, site in pairs],
        ONE_SEED: [judge([seed], site, weights) for seed, site in pairs],
        "one seed, bootstrapped": [
            judge(with_new_seeds(seed, sites, site), site, weights) for seed, site in pairs
        ],
        ALL_SEEDS: [
            judge([s for s in seeds.values() if s.site != site.name], site, weights) for site in sites
        ],
    }


def checks_of(group: str, verticals: list[dict[str, list[Trial]]]) -> Iterator[Check]:
    for name in verticals[0]:
        f1 = mean(trial.evaluation.f1 for trials in verticals for trial in trials[name])
        yield Check(f"{group}: F1, {name}", f1, TARGETS.get(name))
    one_seed = [trial for trials in verticals for trial in trials[ONE_SEED]]
    scores = [score for trial in one_seed for score in trial.evaluation.scores.values()]
    yield Check(
        f"{group}: right values that are whole", sum(s.whole for s in scores) / sum(s.right for s in scores)
    )
    for low, high in pairwise((0, 0.5, 0.8, 1)):
        band = [pair for trial in one_seed for pair in trial.outcomes if low < pair[0] <= high]
        if band:
            stated = mean(confidence for confidence, _ in band)
            name = (
                f"{group}: right, of {len(band)} values with confidence {low} to {high} (mean {stated:.2f})"
            )
            yield Check(name, mean(right for _, right in band))


@click.command()
@click.option("--shared", required=True, type=click.Path(exists=True, path_type=Path))
def main(shared: Path) -> None:
    sites = {vertical: load_sites(shared / "data", vertical) for vertical in (*TUNED_ON, *HELD_OUT)}
    trials = {vertical: trials_of(group) for vertical, group in sites.items()}
    checks = [
        Check(f"{vertical}: F1, {ONE_SEED}", mean(trial.evaluation.f1 for trial in found[ONE_SEED]))
        for vertical, found in trials.items()
    ]
    checks += checks_of("tuned on", [trials[vertical] for vertical in TUNED_ON])
    checks += checks_of("held out", [trials[vertical] for vertical in HELD_OUT])
    web = load_web(shared / "data", held_out=True).pages
    for vertical, group in sites.items():
        known = Knowledge(Model([group[0].seed(10)]))
        given = mean(any(read_site("", [page], [known], shipped_weights())) for page in web)
        checks.append(Check(f"{vertical}: share of {len(web)} general web pages that give a value", given))
    for site in sites["book"]:
        if len(site.pages) > 10:
            trial = judge([site.seed(10)], site, shipped_weights(), skip=10)
            checks.append(Check(f"{site.name}: F1 on its other pages, from ten", trial.evaluation.f1, 0.98))
    report(checks)


if __name__ == "__main__":
    main()
