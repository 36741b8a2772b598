"""The candidates for an attribute: each column, whole and in parts, with where it stands on its pages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ibex.attributes.templates.columns import Column, Grid
from ibex.attributes.templates.locators import MAX_LABEL_LENGTH, line_from
from ibex.attributes.templates.nodes import BOLD, CHROME, H1, HEADING, LINK, MARKUP, NEW_LINE, STRUCK, TITLE
from ibex.attributes.templates.values import WHOLE, Cut, finer_cuts, plain_cut, tidy

SHOWN = 8  # Values that describe a field. More cost time and change little.


@dataclass
class Field:
    column: Column
    cut: Cut
    nodes: list[int]
    values: list[str]
    is_part: bool
    label: str
    firmness: float

    @property
    def stands_alone(self) -> bool:
        """Whether its key occurs once a page. If not, a page without the field gives its neighbour."""
        return self.column.repeats < 1.2


def field_of(grid: Grid, column: Column, cut: Cut, most: int | None = SHOWN, is_part: bool = False) -> Field:
    nodes = column.nodes[:most]
    if cut is WHOLE:
        values = list(map(tidy, map(grid.texts.__getitem__, nodes)))
    elif cut.join:
        values = [cut.apply(line_from(grid.texts, grid.gaps, node, cut.join)) for node in nodes]
    else:
        values = [cut.apply(grid.texts[node]) for node in nodes]
    if not all(values):
        nodes, values = (
            [node for node, value in zip(nodes, values, strict=True) if value],
            [*filter(None, values)],
        )
    label, firmness = _label(grid, column, cut)
    if cut.piece is not None and label.count("/") == 1:  # As in "Height/Weight".
        label = label.split("/")[cut.piece != 0]
    elif cut.piece or cut.separator:
        firmness *= 0.6
    return Field(column, cut, nodes, values, is_part, label, firmness)


def _label(grid: Grid, column: Column, cut: Cut) -> tuple[str, float]:
    if any(map(str.isalpha, cut.after)):
        return cut.after, float(not grid.flags[column.nodes[0]] & TITLE)
    if column.firmness < 1:
        following, last = (grid.texts[(column.nodes[at] + 1) % len(grid.texts)] for at in (0, -1))
        if following[:1] == "(" and following.rstrip(",") == last.rstrip(","):
            return following[:MAX_LABEL_LENGTH], 0.8  # As in "Ann Lee (Editor)".
        if column.label and grid.texts[column.nodes[0]][:1] == ":":
            return column.label, 1.0
    return column.label, column.firmness


def fields_of(grid: Grid, columns: Sequence[Column], kinds: Collection[str], joins: bool) -> list[Field]:
    """`kinds` and `joins` say which cuts the seeds make worth trying."""
    fields = []
    for column in columns:
        texts = [grid.texts[node] for node in column.nodes]
        plain = Cut(after=column.locator.key) if column.locator.by == "prefix" else plain_cut(texts)
        if texts[0] == texts[-1] and grid.flags[column.nodes[0]] & H1:
            plain = WHOLE  # One headline cannot show what is template and what is value.
        whole = field_of(grid, column, plain)
        if not whole.values:
            continue
        fields.append(whole)
        cuts = list(finer_cuts(texts[:SHOWN], plain, kinds))
        if joins and grid.gaps[(column.nodes[0] + 1) % len(grid.gaps)] != NEW_LINE:
            cuts.append(plain._replace(join=-1))
        seen = [whole.values]
        for cut in cuts:
            part = field_of(grid, column, cut, is_part=True)
            if 2 * len(part.values) > len(whole.values) and part.values not in seen:
                seen.append(part.values)
                fields.append(part)
    return fields


class Layout:
    """For each field, measures of its place on the page. `measures` has one array of them for each name."""

    def __init__(self, grid: Grid, fields: Sequence[Field]) -> None:
        sizes = np.array([len(field.nodes) for field in fields])
        starts = np.cumsum(sizes) - sizes
        nodes = np.fromiter(chain.from_iterable(field.nodes for field in fields), np.int64)
        values = list(chain.from_iterable(field.values for field in fields))
        pages, flags = grid.page_of[nodes], grid.flags[nodes]

        def mean(of_nodes: np.ndarray) -> np.ndarray:
            return np.add.reduceat(of_nodes, starts, dtype=np.float64) / sizes

        # Each field's node and value on each page; NaN and 0 where it has none.
        owners = np.repeat(np.arange(len(fields)), sizes)
        self.nodes = np.full((len(fields), len(grid.pages)), np.nan)
        self.nodes[owners, pages] = nodes
        lowered = [value.lower() for value in values]
        numbers: dict[str, int] = {}
        self.values = np.zeros(self.nodes.shape, np.int64)
        self.values[owners, pages] = [numbers.setdefault(value, len(numbers) + 1) for value in lowered]

        titles = [page.texts[0].lower() for page in grid.pages]
        title_at = np.array(
            [titles[page].find(value) for page, value in zip(pages.tolist(), lowered, strict=True)]
        )
        lengths = np.fromiter(map(len, values), np.int64)
        title_lengths = np.array([len(title) + 1 for title in titles])
        in_title = (title_at >= 0) & (lengths > 2)
        ordered = np.sort(self.values, axis=1)
        distinct = (np.diff(ordered, axis=1, prepend=0) > 0).sum(axis=1)
        self.measures = {
            "in_title": mean(in_title),
            "leads_title": mean(
                in_title
                * np.exp(-np.maximum(title_at, 0) / 15)
                * np.minimum(lengths / title_lengths[pages] * 3, 1)
            ),
            "copies": mean(np.log(np.minimum(grid.copies[nodes], 5))),
            "depth": mean((nodes - grid.starts[pages]) / np.diff(grid.starts)[pages]),
            "variety": np.where(sizes > 1, (distinct - 1) / np.maximum(sizes - 1, 1), 0.7),
            "coverage": np.array([len(field.column.nodes) for field in fields]) / len(grid.pages),
            "repeats": np.log([field.column.repeats for field in fields]),
            "unevenness": np.array([field.column.unevenness for field in fields]),
            "later": np.array([field.column.locator.nth > 0 for field in fields], float),
            "part": np.array([field.is_part + bool(field.cut.separator) for field in fields], float),
            "joined": np.array([field.cut.join != 0 for field in fields], float),
            "firm_label": np.array([field.firmness for field in fields]),
            **{name: mean(flags & flag > 0) for name, flag in _FLAGS.items()},
        }
        at = self.measures
        prominence = (2 * at["leads_title"] + at["in_title"] / 2 + at["h1"] + at["heading"] / 3) * (
            0.2 + at["variety"]
        )
        prominence *= at["coverage"] * (1 - at["title"]) * (1 - at["markup"]) * (1 - at["depth"] / 2)
        headline = int(prominence.argmax())
        at["headline"] = (np.arange(len(fields)) == headline).astype(float)
        at["from_headline"] = self.distances(np.arange(len(fields)), np.array([headline]))[:, 0]

    def distances(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """The mean logarithm of the number of nodes between fields. Those that never meet are far apart."""
        steps = np.log1p(np.abs(self.nodes[these, None] - self.nodes[None, those]))
        met = ~np.isnan(steps)
        return (np.where(met, steps, 0).sum(axis=2) + 4e-3) / (met.sum(axis=2) + 1e-3)


def shared(table: np.ndarray) -> np.ndarray:
    """For each two rows of a table like `Layout.values`, how often they are equal where both are set."""
    present = table > 0
    return ((table[:, None] == table[None]) & present[None]).sum(axis=2) / np.maximum(
        present @ present.T.astype(int), 1
    )


_FLAGS = {
    "h1": H1,
    "heading": HEADING,
    "link": LINK,
    "bold": BOLD,
    "struck": STRUCK,
    "chrome": CHROME,
    "title": TITLE,
    "markup": MARKUP,
}
