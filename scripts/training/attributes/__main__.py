"""Fit ibex/attributes/weights.json on the verticals set aside for tuning, from SWDE (Hao et al., 2011).

    python -m scripts.training.attributes DATA

No weight belongs to a vertical or an attribute: each says how much one kind of likeness to the seed counts.
A weight that the file has is kept, since users' models are read with it. `--all` fits them all anew.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

import click
import numpy as np

from ibex.attributes.evaluation import is_right, is_whole
from ibex.attributes.likeness.knowledge import Knowledge
from ibex.attributes.likeness.ranking import (
    FORMAT,
    Candidates,
    Shortlist,
    Weights,
    shipped_weights,
    weigh,
)
from ibex.attributes.model import Model, Seed
from ibex.attributes.templates.columns import Grid
from ibex.attributes.templates.fields import field_of
from ibex.attributes.templates.locators import is_label
from ibex.attributes.templates.nodes import PageNodes
from ibex.support.extras import missing
from scripts.training.attributes.corpus import TUNED_ON, Site, load_sites, load_web

if problem := missing("train"):
    raise SystemExit(f"Error: {problem}")
from ibex.learning.linear import fit_choices, fit_near_prior

TARGET = Path(__file__).parents[3] / "ibex" / "attributes" / "weights.json"
# Ten sites cannot settle over fifty weights, so each is drawn towards 1, or towards the figure here.
PRIOR = {
    **dict.fromkeys(("meaning", "shape", "characters", "coverage", "taken", "one of many"), 2.5),
    **dict.fromkeys(("known values", "same kind", "struck out", "near its neighbours", "magnitude"), 2.0),
    **dict.fromkeys(("joined alike", "label and values match", "class holds the name"), 2.0),
    **dict.fromkeys(("bold", "link alike", "copies", "has a label", "in the title", "not the first"), 0.4),
    **dict.fromkeys(("near a known value", "covers the known values", "both name people"), 3.2),
    "starts like a known category": 4.8,
}
PRIOR |= {"label is of something else": 4.0, "divides a node": 6.0, "cuts a value short": 6.0}
CONFIDENCE_PRIOR = {
    "label is of something else": 4.5,
    "taken": 4.0,
    "in a list of varying length": 2.5,
    "never varies": 1.5,
    "near its neighbours": 2.0,
    "label is unrelated": 0.8,
    "one of many": 3.0,
    "coverage": 1.0,
}
RELEVANCE_PRIOR = dict.fromkeys(("score", "meaning", "label", "labels on few pages"), 1.0) | {
    "few pages": -1.2
}
PULL = 0.01
LACKING = 0.1  # How often a site is taken to lack an attribute.
OTHER_KIND_WEIGHT = 0.1  # Makes about one site in four of another kind.

Example = tuple[Mapping[str, float], float, float]  # Features, outcome and weight.


@dataclass
class Case:
    """One seed on some pages of one site. For a site of another kind, `right` has no columns."""

    vertical: str
    candidates: Candidates
    features: Mapping[str, np.ndarray]
    right: np.ndarray  # (fields, attributes): the share of a field's values that are right.
    worth: np.ndarray  # The share of pages that it gets right, with less for a part of a label.
    weight: float


def case_of(vertical: str, seed: Seed, names: Sequence[str], site: Site, pages: slice, weight: float) -> Case:
    grid = Grid(site.pages[pages])
    candidates = Candidates(grid, Knowledge(Model([seed])))
    right = np.zeros((len(candidates.fields), len(names)))
    worth = right.copy()
    for row, shown in enumerate(candidates.fields):
        field = field_of(grid, shown.column, shown.cut, most=None)
        for node, value in zip(field.nodes, field.values, strict=True):
            labels = site.labels[grid.pages[grid.page_of[node]].url]
            for column, name in enumerate(names):
                if is_right(value, labels.get(name, ())):
                    right[row, column] += 1 / len(field.nodes)
                    worth[row, column] += (1 if is_whole(value, labels[name]) else 0.7) / len(grid.pages)
    return Case(vertical, candidates, candidates.features, right, worth, weight)


def disguised(seed: Seed, without_labels: bool) -> Seed:
    """The seed with attribute names that mean nothing, as a user's may, and perhaps without labels."""
    alias = {name: f"zq{'x' * number}" for number, name in enumerate(seed.profiles)}
    profiles = {
        alias[name]: replace(
            profile,
            labels=[] if without_labels else profile.labels,
            distances={alias[other]: distance for other, distance in profile.distances.items()},
            twins=[alias[other] for other in profile.twins],
        )
        for name, profile in seed.profiles.items()
    }
    return replace(seed, profiles=profiles)


def stripped(site: Site) -> Site:
    """The site without its labels, and with class names that mean nothing, as many sites are."""
    pages = []
    for page in site.pages[:12]:
        kept = [node for node, text in enumerate(page.texts) if node == 0 or not is_label(text)]
        texts, gaps, place_of = (
            [nodes[at] for at in kept] for nodes in (page.texts, page.gaps, page.place_of)
        )
        places = [re.sub(r"\.[^ .]+", lambda name: f".{crc32(name[0].encode())}", x) for x in page.places]
        pages.append(PageNodes(page.url, texts, gaps, place_of, places))
    return replace(site, pages=pages)


def cases_of(sites: Mapping[str, Sequence[Site]], web: Site) -> Iterator[Case]:
    for vertical, group in sites.items():
        share = 1 / len(group) / (len(group) - 1)
        for source in group:
            seed = source.seed(10)
            names = list(seed.profiles)
            for site in group:
                if site is not source:
                    yield case_of(vertical, seed, names, site, slice(12), share)
                    yield case_of(vertical, seed, names, site, slice(3, 4), share / 5)
                    yield case_of(vertical, seed, names, stripped(site), slice(12), share / 2)
                    yield case_of(vertical, disguised(seed, False), names, site, slice(4, 8), share / 3)
                    yield case_of(vertical, disguised(seed, True), names, site, slice(12), share / 3)
                    yield case_of(
                        vertical, disguised(seed, True), names, stripped(site), slice(12), share / 5
                    )
            for site in (site for other in sites if other != vertical for site in sites[other]):
                yield case_of(vertical, seed, [], site, slice(10), OTHER_KIND_WEIGHT / len(group))
            for page in range(len(source.name), len(web.pages), 12):
                yield case_of(
                    vertical, seed, [], web, slice(page, page + 1), OTHER_KIND_WEIGHT / len(group) / 8
                )


def fit_ranking(
    problems: Sequence[tuple[Mapping[str, np.ndarray], np.ndarray, float]], kept: Mapping[str, float]
) -> dict[str, float]:
    """Weights, none negative, that make the softmax over fields put its mass on the right ones."""
    names = list(problems[0][0])
    prior = np.array([PRIOR.get(name, 1.0) for name in names])
    stacked = []
    for features, worth, weight in problems:
        known = worth.max(axis=0) > 0.3
        table = np.stack([np.broadcast_to(features[name], worth.shape)[:, known] for name in names], axis=2)
        stacked.append((table, worth[:, known] ** 2 + 1e-6, weight / max(known.sum(), 1)))
    fitted = fit_choices(stacked, prior, PULL, [(kept.get(name, 0), kept.get(name)) for name in names])
    return dict(zip(names, fitted.round(3).tolist(), strict=True))


def fit_stages(cases: Sequence[Case], kept: Weights) -> dict[str, dict[str, float]]:
    likeness = fit_ranking(
        [(case.features, case.worth, case.weight) for case in cases], kept.get("likeness", {})
    )
    lists = [(Shortlist(case.candidates, weigh(case.features, likeness)), case) for case in cases]
    together = fit_ranking(
        [(short.together, case.worth[short.indexes], case.weight) for short, case in lists],
        kept.get("together", {}),
    )
    return {"likeness": likeness, "together": together}


def fit_chance(examples: Sequence[Example], priors: Mapping[str, float]) -> dict[str, float]:
    """Logistic regression."""
    rows, outcomes, weights = zip(*examples, strict=True)
    names = list(rows[0])
    prior = np.array([priors.get(name, 0) for name in names])
    table, shares = np.array([list(row.values()) for row in rows]), np.array(weights) / sum(weights)
    return dict(
        zip(
            names,
            fit_near_prior(table, np.array(outcomes), shares, prior, PULL).round(3).tolist(),
            strict=True,
        )
    )


def winners(case: Case, stages: Weights) -> Iterator[Example]:
    """The best field for each attribute; also with the right ones hidden, as on a site that lacks it."""
    likeness = weigh(case.features, stages["likeness"])
    count = likeness.shape[1]
    trials = [(likeness, range(count), case.weight)]
    for hidden in np.flatnonzero(case.right.max(axis=0) > 0.5):
        trials.append((likeness - 50 * (case.right[:, [hidden]] > 0.2), [hidden], case.weight * LACKING))
    for scores, attributes, weight in trials:
        short = Shortlist(case.candidates, scores)
        final = weigh(short.together, stages["together"])
        features = short.certainty(final)
        for attribute in attributes:
            best = final[:, attribute].argmax()
            row = {name: feature[best, attribute] for name, feature in features.items()}
            yield row, case.right[short.indexes[best], attribute], weight / count


def relevance_example(case: Case, stages: Weights) -> Example:
    short = Shortlist(case.candidates, weigh(case.features, stages["likeness"]))
    features = short.relevance(weigh(short.together, stages["together"]))
    return {name: feature.item() for name, feature in features.items()}, case.right.size > 0, case.weight


def train(cases: Sequence[Case]) -> tuple[Weights, dict[str, Weights]]:
    """The weights to ship, and for each vertical those fitted without it, on which chances are calibrated."""
    same_kind = [case for case in cases if case.right.size]
    unseen = {
        name: fit_stages([case for case in same_kind if case.vertical != name], {}) for name in TUNED_ON
    }
    chances = {
        "confidence": fit_chance(
            [x for case in same_kind for x in winners(case, unseen[case.vertical])], CONFIDENCE_PRIOR
        ),
        "relevance": fit_chance(
            [relevance_example(case, unseen[case.vertical]) for case in cases], RELEVANCE_PRIOR
        ),
    }
    return fit_stages(same_kind, {}) | chances, {name: stages | chances for name, stages in unseen.items()}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--all", "fit_all", is_flag=True, help="Fit every weight, not only those of new features.")
def main(data: Path, fit_all: bool) -> None:
    sites = {vertical: load_sites(data, vertical) for vertical in TUNED_ON}
    cases = list(cases_of(sites, load_web(data, held_out=False)))
    if fit_all:
        weights, _ = train(cases)
    else:
        weights = {**shipped_weights(), **fit_stages([x for x in cases if x.right.size], shipped_weights())}
    TARGET.write_text(json.dumps({"format": FORMAT, "weights": weights}, indent=2) + "\n")


if __name__ == "__main__":
    main()
