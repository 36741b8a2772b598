"""From a ranking of a template's fields to the rules that read its pages."""

import numpy as np

from ibex.attributes.likeness.ranking import Ranking, Shortlist
from ibex.attributes.model import Rule
from ibex.attributes.templates.columns import Grid
from ibex.attributes.templates.fields import Field
from ibex.attributes.templates.kinds import kind_of
from ibex.attributes.templates.reading import run_after
from ibex.attributes.templates.values import split_list

LEAST_CONFIDENCE = 0.25
_ADJACENT = 1.0  # As a distance. Neighbouring values are one attribute's list, not a list of things.
_LIST_MARGIN = 3.5
_FALLBACK_MARGIN = 12  # How far behind the best field's score another may be, and still fill its gaps.
_FALLBACK_CONFIDENCE = 0.85
_JOINERS = frozenset({",", "&", "|", "/", ";"})


def is_list(ranking: Ranking) -> bool:
    """Whether the pages list many things: then most attributes recur, all but the headline."""
    best = ranking.scores.argmax(axis=0).tolist()
    recurring = sum(_recurs(ranking.shortlist, index, attribute) for attribute, index in enumerate(best))
    return recurring >= max(1, 0.7 * (len(best) - 1))


def _recurs(shortlist: Shortlist, best: int, attribute: int) -> bool:
    """Whether other nodes of the same key hold other values that fit the attribute about as well."""
    column = shortlist.fields[best].column
    if column.repeats < 2.5:
        return False
    key = column.locator[:2]
    if key[0] == "prefix" or (key[0] == "label" and column.firmness == 1):  # The caption itself recurs.
        return True
    rivals = {
        field.column.locator.nth
        for index, field in enumerate(shortlist.fields)
        if field.column.locator[:2] == key
        and shortlist.same_value[best, index] < 0.5
        and shortlist.distances[best, index] > _ADJACENT
        and shortlist.scores[best, attribute] - shortlist.scores[index, attribute] < _LIST_MARGIN
    }
    return len(rivals) >= 2


def rules_of(grid: Grid, ranking: Ranking) -> dict[str, list[Rule]]:
    known, rules = ranking.shortlist.known, {}
    for attribute, name in enumerate(known.attributes):
        ranked = ranking.fields_for(attribute)
        best = ranked[0][0]
        confidence = float(ranking.confidence[best, attribute]) * ranking.relevance
        if confidence < LEAST_CONFIDENCE or _is_taken(ranking, attribute):
            continue
        chosen: list[Rule] = []
        covered: set[int] = set()
        for index, field in ranked:
            pages = set(grid.page_of[field.column.nodes].tolist())
            # A further field fills gaps if it says the same as the best, or takes its place elsewhere.
            agrees = ranking.shortlist.same_value[best, index] >= 0.8 and field.stands_alone
            behind = (
                ranking.scores_if_complete[best, attribute] - ranking.scores_if_complete[index, attribute]
            )
            if pages - covered and (agrees or (not pages & covered and behind < _FALLBACK_MARGIN)):
                own_confidence = confidence * (_FALLBACK_CONFIDENCE if chosen else 1)
                chosen.append(
                    Rule(
                        field.column.locator,
                        field.cut,
                        own_confidence,
                        *_listing(grid, field, known.several[attribute]),
                    )
                )
                covered |= pages
        rules[name] = chosen
    return rules


def _is_taken(ranking: Ranking, attribute: int) -> bool:
    """Whether its best field is also the best for another attribute, which the field fits better."""
    shortlist, best = ranking.shortlist, ranking.scores.argmax(axis=0)
    ours = best[attribute]
    same = (shortlist.same_value[ours, best] > 0.8) & (shortlist.same_node[ours, best] > 0.8)
    stronger = shortlist.scores[best, np.arange(len(best))] > shortlist.scores[ours, attribute]
    return bool((same & stronger & ~shortlist.known.twins[attribute]).any())


def _listing(grid: Grid, field: Field, several_on_seed: bool) -> tuple[bool, bool]:
    """Whether values go on in the following nodes, and whether one node lists several."""
    runs = []
    for node in [] if field.cut.join or field.is_part else field.column.nodes:
        number = grid.page_of[node]
        page = grid.pages[number]
        runs.append([page.gaps[other].strip() for other in run_after(page, node - int(grid.starts[number]))])
    # A list has different lengths on different pages; "Boston, MA" in two links does not.
    uneven = len(set(map(len, runs))) > 1
    joined = all(gap in _JOINERS for run in runs for gap in run)
    several = (uneven or joined) if several_on_seed else (uneven and joined)
    # "Lee, Ann" has two parts on every page.
    lengths = {len(split_list(value)) for value in field.values}
    split = (
        several_on_seed and not any(runs) and (len(lengths) > 1 or lengths == {1} or len(field.values) < 3)
    )
    return several and not field.is_part, split and not kind_of(field.values)
