"""Sort a site's pages by template, and read a page by a template's rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from operator import itemgetter, not_

from ibex.attributes.model import Rule, Template
from ibex.attributes.templates.locators import is_label, line_from
from ibex.attributes.templates.nodes import LINK, NEW_LINE, PageNodes
from ibex.attributes.templates.values import is_placeholder, split_list, tidy

Found = dict[str, tuple[list[str], float]]  # By attribute: the values, and the chance that they are right.

_SURE_FIT = 0.85  # A page with this share of a template's landmarks is surely of it.
_FAIR_FIT = 0.6
_ENOUGH_LANDMARKS = 6
_SAME_TEMPLATE = 0.45
_AND = frozenset({"and", "und", "et", "y", "with", ", and"})


def group_by_template(pages: Sequence[PageNodes]) -> list[tuple[list[PageNodes], list[str]]]:
    """Groups of pages, largest first, each with its landmarks.

    Menus and footers are the same on every template, so only the places of a page's own text count.
    """
    spread = Counter(chain.from_iterable(set(page.texts) for page in pages))
    boilerplate = {text for text, count in spread.items() if count >= max(2, 0.6 * len(pages))}
    groups: list[tuple[list[PageNodes], Counter[str]]] = []
    for page in pages:
        places = set(compress(page.place_of, map(not_, map(boilerplate.__contains__, page.texts))))
        own = {page.neighbourhoods[place] for place in places}
        likeness = [
            sum(map(seen.__getitem__, own)) / (len(members) * len(own) * seen.total() + 1e-9) ** 0.5
            for members, seen in groups
        ]
        if max(likeness, default=0) >= _SAME_TEMPLATE:
            members, seen = groups[likeness.index(max(likeness))]
            members.append(page)
            seen.update(own)
        else:
            groups.append(([page], Counter(own)))
    groups.sort(key=lambda group: -len(group[0]))
    return [
        (members, sorted(key for key, count in seen.items() if count >= 0.7 * len(members)))
        for members, seen in groups
    ]


def fit(template: Template, page: PageNodes) -> float:
    """The share of the template's landmarks that the page has."""
    if not template.landmarks:
        return 1.0
    return len(set(page.neighbourhoods).intersection(template.landmarks)) / len(template.landmarks)


def covers(template: Template, page: PageNodes) -> bool:
    """Whether a template of the page's own could add nothing."""
    share = fit(template, page)
    return share >= _SURE_FIT or (share >= _FAIR_FIT and 0 < len(template.rules) == len(read(template, page)))


def is_surely_of(template: Template, page: PageNodes) -> bool:
    """A few landmarks prove little: any page has a title, a heading and a paragraph."""
    return len(template.landmarks) >= _ENOUGH_LANDMARKS and fit(template, page) >= _SURE_FIT


def read_by_best(templates: Sequence[Template], page: PageNodes, vote: bool = False) -> Found:
    """By the template that the page fits best. The looser the fit, the more attributes the page must have."""
    if not templates:
        return {}
    share, template = max(((fit(template, page), template) for template in templates), key=itemgetter(0))
    if share >= _SURE_FIT:
        return read(template, page, vote)
    if share < 0.2 or _lists_things(template, page):
        return {}
    found, count = read(template, page, vote), len(template.rules)
    needed = max(min(count, 2), count / 2) if share >= _FAIR_FIT else max(3, 0.75 * count)
    return found if len(found) >= needed else {}


def _lists_things(template: Template, page: PageNodes) -> bool:
    """Whether most of the template's labels come three times or more on the page."""
    labels = [rule.locator for rule, *_ in template.rules.values() if rule.locator.by in ("label", "prefix")]
    return 2 * sum(label._replace(nth=label.nth + 2).find(page) is not None for label in labels) > len(labels)


def read(template: Template, page: PageNodes, vote: bool = False) -> Found:
    """Each attribute by its first rule that finds a value, or with `vote`, by most of its rules."""
    found: Found = {}
    for attribute, rules in template.rules.items():
        readings = ((values, rule.confidence) for rule in rules if (values := apply(rule, page)))
        if vote:
            backers = defaultdict(list)
            for reading in readings:
                backers[reading[0][0]].append(reading)
            readings = (reading for reading in max(backers.values(), key=len, default=[]))
        if first := next(readings, None):
            found[attribute] = first
    return found


def apply(rule: Rule, page: PageNodes) -> list[str]:
    node = rule.locator.find(page)
    if node is None or is_label(page.texts[node]):
        return []
    value = rule.cut.apply(line_from(page.texts, page.gaps, node, rule.cut.join))
    if is_placeholder(value):
        return []
    values = (
        [value, *(tidy(page.texts[other]) for other in run_after(page, node))] if rule.several else [value]
    )
    if rule.split and len(values) == 1:
        values = split_list(value)
    return list(dict.fromkeys(filter(None, values)))


def run_after(page: PageNodes, node: int) -> Iterator[int]:
    """The rest of a list that starts at the node: nodes at its place, with only joining words between."""
    place = page.place_of[node]
    linked = page.place_flags[place] & LINK
    between = 0
    for other in range(node + 1, len(page.texts)):
        text = page.texts[other]
        if text in _AND or text[:1] == "(":  # As in "Ann Lee (Author) and Bo Wu".
            between += 1
        elif (
            page.place_of[other] != place
            or ":" in text
            or between > 2
            or (
                page.gaps[other] == NEW_LINE
                and not linked
                and not page.neighbourhoods[place].endswith((" li", " dd"))
            )
        ):
            return
        else:
            between = 0
            yield other
