"""Find known values on their pages, and the rules that would have read them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ibex.attributes.learning.label_search import PageIndex
from ibex.attributes.model import Rule
from ibex.attributes.templates.columns import Column, Grid
from ibex.attributes.templates.fields import Field, field_of
from ibex.attributes.templates.kinds import KINDS
from ibex.attributes.templates.locators import line_from
from ibex.attributes.templates.nodes import H1, LINK, TITLE
from ibex.attributes.templates.reading import run_after
from ibex.attributes.templates.values import (
    WHOLE,
    Cut,
    around_emails,
    finer_cuts,
    has_email,
    plain_cut,
    shared_end,
    shared_start,
    split_list,
)
from ibex.web import letters

_MAX_COLUMNS = 40


@dataclass
class Match:
    field: Field
    rule: Rule
    values: list[str]
    right: set[int]  # Pages.
    wrong: int
    worth: float
    has_lists: bool
    verbatim: int  # Values that are spelt just as their labels, case and all.


def matches_of(
    grid: Grid, columns: Sequence[Column], labels: Sequence[Mapping[str, Sequence[str]]]
) -> dict[str, list[Match]]:
    """For each attribute, the fields that hold its values, best first. `labels` go with the grid's pages."""
    indexes = [PageIndex(page) for page in grid.pages]
    columns_at = defaultdict(list)
    for number, column in enumerate(columns):
        for node in () if has_email(column.locator.key) else column.nodes:
            columns_at[node].append(number)
    found = {}
    for name in dict.fromkeys(name for values in labels for name in values):
        wanted = [values.get(name, ()) for values in labels]
        hits: dict[int, dict[int, tuple[str, int]]] = defaultdict(dict)
        for start, index, values in zip(grid.starts.tolist(), indexes, wanted, strict=False):
            for value in values:
                for node, join in index.find(value):
                    for number in columns_at[start + node]:
                        hits[number].setdefault(start + node, (value, join))
        likely = sorted(hits, key=lambda number: -len(hits[number]))[:_MAX_COLUMNS]
        matches = [
            max((_try(grid, columns[n], cut, wanted) for cut in _cuts(grid, columns[n], hits[n])), key=_worth)
            for n in likely
        ]
        matches = sorted((s for s in matches if s.worth > 0), key=lambda match: _order(grid, match))
        if matches:
            found[name] = _one_for_each_node([s for s in matches if not _only_repeats(s, matches[0])])
    return found


def _worth(match: Match) -> float:
    return match.worth


def _order(grid: Grid, match: Match) -> tuple[float, ...]:
    """Of equally good fields, a whole node, spelt as labelled, with a caption or in the headline is best."""
    field = match.field
    flags = grid.flags[field.nodes[0]]
    reliable = max(field.firmness, 0.9 * bool(flags & H1))
    in_title = bool(flags & TITLE)
    is_part = field.is_part or bool(field.cut.before)
    place = field.column.repeats, field.column.locator.nth
    return -match.worth, in_title, is_part, -match.verbatim, -reliable, *place


def _only_repeats(match: Match, best: Match) -> bool:
    """Whether it only repeats the best field in other letters, as a blurb may repeat the title."""
    cut = match.field.cut
    return bool(cut.after or cut.before) and match.right <= best.right and 2 * match.verbatim < best.verbatim


def _one_for_each_node(matches: Sequence[Match]) -> list[Match]:
    kept: list[Match] = []
    for match in matches:
        if not any(set(match.field.column.nodes) <= set(other.field.column.nodes) for other in kept):
            kept.append(match)
    return kept


def _cuts(grid: Grid, column: Column, hits: Mapping[int, tuple[str, int]]) -> Iterator[Cut]:
    """Cuts that might give the labelled values, simplest first."""
    joins = {join for _, join in hits.values()}
    for join in [0] if joins == {0} else dict.fromkeys([0, -1, max(joins)]):
        texts = [line_from(grid.texts, grid.gaps, node, join) for node in column.nodes]
        plain = Cut(after=column.locator.key) if column.locator.by == "prefix" else plain_cut(texts)
        if len(texts) == 1 and column.locator.by != "prefix":
            plain = WHOLE  # One text cannot show what is template and what is value.
        cuts = [plain, WHOLE, *finer_cuts(texts, plain, KINDS)]
        fronts, backs = [], []
        for node, (value, _) in hits.items():
            text = line_from(grid.texts, grid.gaps, node, join)
            if (at := text.lower().find(value.lower())) >= 0:
                fronts.append(around_emails(text[:at])[-1])
                backs.append(around_emails(text[at + len(value) :])[0])
        if fronts:
            after = shared_end(fronts)[-30:]
            endings = [
                shared_start([*filter(None, backs)])[:30],
                *(back[:2] for back, _ in Counter(backs).most_common(3)),
            ]
            cuts += [Cut(after=after, before=before) for before in endings]
            cuts += [Cut(after=after, piece=piece) for piece in (0, -1)]
        cuts = [cut for cut in dict.fromkeys(cuts) if not has_email(f"{cut.after} {cut.before}")]
        yield from (cut._replace(join=join) for cut in cuts)


def _keeps_separators(grid: Grid, wanted: Sequence[Sequence[str]]) -> bool:
    """Whether the attribute's punctuation is its own: a label has a comma or the like, or leads the title."""
    return any(
        page.texts[0].startswith(label) if ";" in label else len(split_list(label)) > 1
        for page, labels in zip(grid.pages, wanted, strict=True)
        for label in labels
    )


def _try(grid: Grid, column: Column, cut: Cut, wanted: Sequence[Sequence[str]]) -> Match:
    field = field_of(grid, column, cut, most=None)
    right: set[int] = set()
    values: list[str] = []
    wrong = unlabelled = further = splits = overruns = 0
    for node, value in zip(field.nodes, field.values, strict=True):
        page = int(grid.page_of[node])
        keys = {letters(label) for label in wanted[page]}
        if not cut.before and cut.piece is None and not cut.kind and letters(grid.texts[node]) in keys:
            keys.add(letters(value))  # The label was copied with its caption, as in "ISBN: 123".
        listed = {letters(part) for label in wanted[page] for part in split_list(label)}
        start = int(grid.starts[page])
        run = [grid.texts[start + other] for other in run_after(grid.pages[page], node - start)]
        goes_on = [text for text in run if letters(text) != letters(value) and letters(text) in keys | listed]
        parts = split_list(value)
        # Semicolons in a label mark a list, whatever the page has in their place.
        is_list = len(parts) > 1 and any(
            [*map(letters, label.split(";"))] == [*map(letters, parts)] for label in wanted[page]
        )
        if is_list and ";" in value:  # It may just have been copied with the rest.
            is_list = not (grid.flags[node] & H1 or _keeps_separators(grid, wanted))
        if not is_list and (letters(value) in keys or (letters(value) in listed and goes_on)):
            values += (value, *goes_on)
            further += bool(goes_on)
        elif is_list or sum(letters(part) in keys for part in parts) > 1:
            values += parts
            splits += 1
        else:
            wrong += bool(keys)
            unlabelled += not keys
            continue
        right.add(page)
        overruns += len(run) > len(goes_on)
    worth = len(right) - wrong / 2 - unlabelled / 4
    confidence = (len(right) + 0.9) / (len(right) + wrong + 1)
    # Ten pages may all have one author, and the eleventh two.
    is_link = bool(grid.flags[column.nodes[0]] & LINK)
    several = further > 0 or (is_link and cut == WHOLE and not overruns)
    rule = Rule(column.locator, cut, round(confidence, 3), several, split=splits > 0)
    field.is_part = cut != WHOLE and cut.piece is not None
    spellings = {label for labels in wanted for label in labels}
    verbatim = sum(value in spellings for value in field.values)
    return Match(field, rule, values, right, wrong, worth, further + splits > 0, verbatim)
