"""Read the pages of one site: find its templates, work out their rules, and apply them."""

from collections.abc import Iterator, Sequence

from ibex.attributes.extraction.rules import is_list, rules_of
from ibex.attributes.likeness.knowledge import Knowledge
from ibex.attributes.likeness.ranking import Candidates, Weights, rank
from ibex.attributes.likeness.screening import lacks_captions, may_be_relevant
from ibex.attributes.model import Rule, Template
from ibex.attributes.templates.columns import Grid
from ibex.attributes.templates.nodes import PageNodes
from ibex.attributes.templates.reading import (
    Found,
    covers,
    group_by_template,
    is_surely_of,
    read,
    read_by_best,
)

SAMPLE = 24  # Pages that are grouped and aligned at once.
_IDLE_ROUNDS = 4  # The search ends after this many samples in a row without a new template.
_ENOUGH_ATTRIBUTES = 3
_LEAST_RELEVANCE = 0.35
_OF_THE_BEST = 0.7  # A template much less relevant than its site's best is about something else.


def read_site(
    site: str, pages: Sequence[PageNodes], verticals: Sequence[Knowledge], weights: Weights
) -> Iterator[tuple[PageNodes, Found]]:
    """The pages that give something. Each template is read as the vertical that it fits best."""
    seeds = [
        seed for known in verticals for seed in known.model.seeds if seed.site == site and seed.templates
    ]
    labelled = [template for seed in seeds for template in seed.templates]
    for page, found in _readings(pages, labelled, verticals, weights):
        # One or two attributes, such as a heading and a paragraph, can be read from a page of any template.
        if (
            not seeds
            or len(found) >= _ENOUGH_ATTRIBUTES
            or any(is_surely_of(template, page) for template in labelled)
            or not all(lacks_captions(page, seed) for seed in seeds)
        ):
            yield page, found


def _readings(
    pages: Sequence[PageNodes], labelled: Sequence[Template], verticals: Sequence[Knowledge], weights: Weights
) -> Iterator[tuple[PageNodes, Found]]:
    rest = []
    for page in pages:
        if found := read_by_best(labelled, page, vote=True):
            yield page, found
        else:
            rest.append(page)
    if not (verticals := _likely_verticals(rest, verticals)):
        return
    templates, own = _templates_of(rest, verticals, weights, best=float(len(rest) < len(pages)))
    for page in rest:
        if found := read(own[page.url], page) if page.url in own else read_by_best(templates, page):
            yield page, found


def _templates_of(
    pages: Sequence[PageNodes], verticals: Sequence[Knowledge], weights: Weights, best: float
) -> tuple[list[Template], dict[str, Template]]:
    """The site's templates, and by address that of each page which helped to work one out.

    `best` is the relevance of what is known of the site already. Templates of no use are kept, with no
    rules, so that their pages are not taken for another's.
    """
    solved: list[tuple[float, Template]] = []
    own: dict[str, Template] = {}
    idle_rounds, count = 0, len(pages)
    while pages and idle_rounds < _IDLE_ROUNDS:
        sample, pages = pages[:SAMPLE], pages[SAMPLE:]
        templates = [template for _, template in solved]
        known = len(templates)
        for members, landmarks in group_by_template(sample):
            stray = len(members) == 1 and bool(pages)  # On a large site, a template has several pages.
            explained = len(members) < 4 and all(read_by_best(templates, page) for page in members)
            if not stray and not explained:
                # `verticals` have passed the screen for the site as a whole.
                likely = verticals if len(members) == count else _likely_verticals(members, verticals)
                relevance, rules = _solve(members, likely, weights)
                templates.append(Template(landmarks, rules))
                solved.append((relevance, templates[-1]))
                own |= {page.url: templates[-1] for page in members}
                best = max(best, relevance)
        new = templates[known:]
        idle_rounds = 0 if new else idle_rounds + 1
        pages = [page for page in pages if not any(covers(template, page) for template in new)]
    for relevance, template in solved:
        if relevance < _OF_THE_BEST * best:
            template.rules = {}
    return [template for _, template in solved], own


def _likely_verticals(pages: Sequence[PageNodes], verticals: Sequence[Knowledge]) -> Sequence[Knowledge]:
    return [
        known for known in verticals if any(may_be_relevant(page, known, len(pages) == 1) for page in pages)
    ]


def _solve(
    pages: Sequence[PageNodes], verticals: Sequence[Knowledge], weights: Weights
) -> tuple[float, dict[str, list[Rule]]]:
    """The chance that the pages are each about one thing of a known kind, and the rules for that kind."""
    if not verticals:
        return 0.0, {}
    grid = Grid(pages)
    rankings = [rank(found, weights) for known in verticals if (found := Candidates(grid, known)).fields]
    ranking = max(rankings, key=lambda ranking: ranking.relevance, default=None)
    if ranking is None or ranking.relevance < _LEAST_RELEVANCE or is_list(ranking):
        return 0.0, {}
    return ranking.relevance, rules_of(grid, ranking)
