"""The chosen blocks, joined into paragraphs and table rows. Text and Markdown are written from these."""

from typing import NamedTuple

import numpy as np
from selectolax.lexbor import LexborNode

from ibex.articles.body.measures import CELL, Measures
from ibex.learning.forest import Ints
from ibex.web.model.tables import span_of

_CELLS = ("td", "th")
_LIMITS = frozenset({*_CELLS, "pre", "table"})
_MOST_WRAPPERS = 5
# A larger cell lays out the page, and is no part of a table of data.
_MOST_CELL_BLOCKS, _LARGEST_CELL = 12, 600
_MOST_COLUMNS = 1000


class Passage(NamedTuple):
    box: int  # A paragraph or a row.
    lines: list[int]  # The blocks of a paragraph,
    cells: dict[int, list[int]]  # or those of a row, by column.


def passages_of(page: Measures, blocks: list[int]) -> list[Passage]:
    passages: list[Passage] = []
    boxes, elements, chosen = page.layout.boxes, page.layout.elements, page.box[blocks]
    cells = _cells(page)[chosen] if "td" in page.box_tags else np.zeros_like(chosen)
    holders = np.where(cells, page.box_parent[cells], chosen)
    columns: dict[int, int] = {}
    last = -1
    for block, cell, holder in zip(blocks, cells.tolist(), holders.tolist(), strict=True):
        if holder != last:
            passages.append(passage := Passage(last := holder, [], {}))
        if cell:
            if (node := elements[cell].node.mem_id) not in columns:
                columns |= _columns(elements[boxes[holder][0]].node)
            passage.cells.setdefault(columns.setdefault(node, 0), []).append(block)
        else:
            passage.lines.append(block)
    return passages


def cell_joint(page: Measures, blocks: list[int]) -> str:
    """What stands between the blocks of a cell, which must stay on its row's line."""
    return "; " if page.box_tags[page.layout.blocks[blocks[-1]][1]] == "li" else " "


def _cells(page: Measures) -> Ints:
    """For each box: the cell of a table of data that it is in, or 0."""
    is_small = (page.span <= _MOST_CELL_BLOCKS) & (page.box_size <= _LARGEST_CELL)
    is_data = (page.span == 1) | (is_small & (page.span[page.box_parent] > page.span))
    is_limit = np.fromiter(map(_LIMITS.__contains__, page.box_tags), bool, len(page.span))
    nearest = np.arange(len(is_limit))
    for _ in range(_MOST_WRAPPERS - 1):
        nearest = np.where(is_limit[nearest], nearest, page.box_parent[nearest])
    return nearest * (is_data & (page.box_kind == CELL))[nearest]


def _columns(section: LexborNode) -> dict[int, int]:
    """By each cell's node. Empty, wide and tall cells count, so that the columns stay aligned."""
    columns: dict[int, int] = {}
    taken_until: dict[int, int] = {}  # By column: the row that a tall cell no longer reaches.
    spanning = {cell.mem_id for cell in section.css("[colspan],[rowspan]")}
    for number, row in enumerate([each for each in section.iter() if each.tag == "tr"]):
        column = 0
        for cell in row.iter():
            if cell.tag not in _CELLS:
                continue
            while taken_until and taken_until.get(column, 0) > number:
                column += 1
            columns[node := cell.mem_id] = column if column < _MOST_COLUMNS else _MOST_COLUMNS
            if node not in spanning:
                column += 1
                continue
            after = column + span_of(cell)
            if column < _MOST_COLUMNS and (height := span_of(cell, "rowspan")) > 1:
                taken_until.update(dict.fromkeys(range(column, after), number + height))
            column = after
    return columns
