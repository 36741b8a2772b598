"""Read the pages of one site: find its templates, work out their rules, and apply them."""

from collections.abc import Iterator, Sequence

from ibex.attributes.columns import Grid
from ibex.attributes.likeness import Knowledge
from ibex.attributes.model import Rule, Template
from ibex.attributes.outline import Outline
from ibex.attributes.ranking import Candidates, Weights, rank
from ibex.attributes.rules import is_about_one_thing, rules_of
from ibex.attributes.templates import Found, fit, group_by_template, read

SAMPLE = 24  # Pages that are aligned at once.
_ROUNDS = 4
_MAX_TEMPLATES = 8
_SAME = 0.85  # A page with this share of a template's landmarks is surely of it.


def read_site(
    site: str, pages: Sequence[Outline], verticals: Sequence[Knowledge], weights: Weights
) -> Iterator[tuple[Outline, Found]]:
    """The pages that give something. Each template is read as the vertical that it fits best."""
    taught = [
        t for known in verticals for seed in known.model.seeds if seed.site == site for t in seed.templates
    ]
    rest = []
    for page in pages:
        if found := _read_best(taught, page, vote=True):
            yield page, found
        else:
            rest.append(page)
    solved: list[Template] = []
    tried = 0
    for _ in range(_ROUNDS):
        sample, later = rest[:SAMPLE], rest[SAMPLE:]
        groups = group_by_template(sample)
        for members, landmarks in groups:
            readings = [_read_best(solved, page) for page in members]
            lone = len(members) == 1 and (taught or any(template.rules for template in solved) or later)
            if sum(map(bool, readings)) <= len(members) / 2 and not lone and tried < _MAX_TEMPLATES:
                tried += 1
                template = Template(landmarks, solve(members, verticals, weights))
                solved.append(template)
                readings = [read(template, page) for page in members]
            yield from ((page, found) for page, found in zip(members, readings, strict=True) if found)
        rest = []
        for page in later:
            if found := _read_best(solved, page):
                yield page, found
            elif not any(fit(template, page) >= _SAME for template in solved):
                rest.append(page)
        if not rest:
            return


def _read_best(templates: Sequence[Template], page: Outline, vote: bool = False) -> Found:
    """By the template that the page fits best. The looser the fit, the more attributes it must have."""
    if not templates:
        return {}
    share, template = max(
        ((fit(template, page), template) for template in templates), key=lambda pair: pair[0]
    )
    if share < 0.2:
        return {}
    found, count = read(template, page, vote), len(template.rules)
    needed = 1 if share >= _SAME else max(2, count / 2) if share >= 0.6 else max(3, 0.75 * count)
    return found if len(found) >= needed else {}


def solve(
    pages: Sequence[Outline], verticals: Sequence[Knowledge], weights: Weights
) -> dict[str, list[Rule]]:
    """Rules for pages of one template, or none if they are lists, or about another kind of thing."""
    grid = Grid(pages)
    solutions = []
    for known in verticals:
        candidates = Candidates(grid, known)
        if candidates.fields and is_about_one_thing(ranking := rank(candidates, weights)):
            solutions.append(rules_of(grid, ranking))
    return max(solutions, key=lambda rules: sum(found[0].confidence for found in rules.values()), default={})
