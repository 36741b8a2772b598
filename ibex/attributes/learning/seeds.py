"""Learn a seed from pages whose values are known: rules for its own site, and profiles for all others."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ibex.attributes.learning.matches import Match, matches_of
from ibex.attributes.likeness.features import hint_of
from ibex.attributes.likeness.knowledge import kinds_named
from ibex.attributes.model import LAYOUT_MEASURES, Profile, Rule, Seed, Template
from ibex.attributes.templates.columns import Column, Grid
from ibex.attributes.templates.fields import Field, Layout, fields_of, shared
from ibex.attributes.templates.kinds import kind_of
from ibex.attributes.templates.nodes import PageNodes
from ibex.attributes.templates.reading import group_by_template
from ibex.attributes.templates.values import Cut, around_emails
from ibex.web import letters, squeeze

Labelled = tuple[PageNodes, Mapping[str, Sequence[str]]]  # A page, and its values by attribute.

_MAX_PAGES = 60  # Of one template. More add time and nothing else.
_DEEPEST = 200
_MAX_RULES = 5
_MAX_VALUES = 60
_MAX_OTHERS = 80


def learn_seed(site: str, labelled: Sequence[Labelled]) -> Seed | None:
    """None when no value is found on its page."""
    labels = {page.url: values for page, values in labelled}
    seed = Seed(site, {}, [], [])
    for members, landmarks in group_by_template([page for page, _ in labelled]):
        pages = members[:_MAX_PAGES]
        grid = Grid(pages)
        columns = grid.columns(1, _DEEPEST, None)
        matches = matches_of(grid, columns, [labels[page.url] for page in pages])
        if not matches:
            continue
        rules = {name: _rules(found) for name, found in matches.items()}
        seed.templates.append(Template(landmarks, rules))
        best = {
            name: [s for s in found if s.worth >= 0.6 * found[0].worth][:8] for name, found in matches.items()
        }
        others = _other_fields(grid, columns)
        seed.profiles = _profiles(grid, best, others) | seed.profiles
        taken = {letters(label) for profile in seed.profiles.values() for label in profile.labels}
        names = _shareable(
            field.label for field in others if field.firmness > 0.5 and field.column.repeats < 2
        )
        unused = (label for label in (*seed.other_labels, *names) if letters(label) not in taken)
        seed.other_labels = list(dict.fromkeys(unused))[:_MAX_OTHERS]
        seed.other_values = seed.other_values or _other_values(others, [labels[page.url] for page in pages])
    return seed if seed.profiles else None


def _rules(matches: Sequence[Match]) -> list[Rule]:
    """The best match, those as good as it (they vote), and those that explain pages which it misses."""
    first = matches[0]
    equals = (other for other in matches[1:] if other.worth >= first.worth and other.field.stands_alone)
    chosen = [first, *equals][:_MAX_RULES]
    explained = set(first.right)
    for match in matches:
        if match.right - explained and match.wrong <= len(match.right) // 3:
            explained |= match.right
            chosen.append(match)
    return [match.rule for match in chosen]


def _other_fields(grid: Grid, columns: Sequence[Column]) -> list[Field]:
    usual = [
        column for column in columns if 2 * len(column.nodes) >= len(grid.pages) and column.locator.nth < 3
    ]
    varied = [
        column
        for column in usual
        if len(grid.pages) == 1 or grid.spread[column.nodes[0]] < len(grid.pages) or column.firmness == 1
    ]
    return fields_of(grid, varied, (), joins=False)


def _other_values(fields: Sequence[Field], labels: Sequence[Mapping[str, Sequence[str]]]) -> list[list[str]]:
    """A few values of each field that is none of the attributes: they serve as negative examples."""
    wanted = {letters(value) for page in labels for values in page.values() for value in values}
    groups = {
        tuple(dict.fromkeys(value[:80] for value in _shareable(field.values)))[:5]: None
        for field in sorted(fields, key=lambda field: (field.column.locator.nth, -field.firmness))
        if not any(letters(value) in wanted for value in field.values)
    }
    return [list(group) for group in groups if group][:_MAX_OTHERS]


def _shareable(texts: Iterable[str]) -> list[str]:
    """Without email addresses. Models get passed on, so they hold only those that were labelled."""
    return [rest for text in texts if (rest := squeeze(" ".join(around_emails(text))))]


def _profiles(grid: Grid, best: Mapping[str, Sequence[Match]], others: Sequence[Field]) -> dict[str, Profile]:
    fields = [match.field for matches in best.values() for match in matches]
    layout = Layout(grid, [*fields, *others])
    ends = np.cumsum([len(matches) for matches in best.values()])
    spans = {name: np.arange(end - len(best[name]), end) for name, end in zip(best, ends, strict=True)}
    same_value = shared(layout.values[: len(fields)])
    from_headline = layout.measures["from_headline"]
    profiles = {}
    for name, span in spans.items():
        first = best[name][0]
        measures = {measure: layout.measures[measure][span].max() for measure in LAYOUT_MEASURES}
        measures |= {measure: layout.measures[measure][span[0]] for measure in ("variety", "link", "joined")}
        measures |= {"from_headline": from_headline[span].min(), "headline": from_headline[span].min() < 0.1}
        seen = [fields[index] for index in span]
        rest = [other for other in spans if other != name]
        profiles[name] = Profile(
            values=list(dict.fromkeys(first.values))[:_MAX_VALUES],
            labels=sorted(set(_shareable(field.label for field in seen if field.firmness > 0.5))),
            hints=sorted({hint_of(grid.neighbourhood(field.nodes[0])) for field in seen} - {""}),
            layout={measure: round(float(value), 3) for measure, value in measures.items()},
            distances={other: round(float(layout.distances(span, spans[other]).min()), 3) for other in rest},
            twins=[other for other in rest if same_value[span[0], spans[other][0]] > 0.5],
            several=first.has_lists,
        )
    _narrow(profiles)
    return profiles


def _narrow(profiles: Mapping[str, Profile]) -> None:
    """Keep only the attribute's part of a label such as "Vintage (June 2009)", given for a date."""
    for name, profile in profiles.items():
        for kind in kinds_named(name):
            parts = [part for value in profile.values if (part := Cut(kind=kind).apply(value))]
            if len(parts) < 0.8 * len(profile.values) or kind_of(profile.values):
                continue
            profile.values = parts
            for twin in (profiles[other] for other in profile.twins if not kinds_named(other)):
                twin.values = [Cut(piece=0).apply(value) or value for value in twin.values]
                twin.twins = []
                profile.labels = []
            profile.twins = []
