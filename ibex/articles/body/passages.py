"""The chosen blocks, joined into paragraphs and table rows. Text and Markdown are written from these."""

from collections.abc import Iterable
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ibex.articles.body.measures import Measures

_CELLS = ("td", "th")
_MOST_WRAPPERS = 5
# A larger cell lays out the page, and is no part of a table of data.
_MOST_CELL_BLOCKS, _LARGEST_CELL = 12, 600
_WIDEST_SPAN, _MOST_COLUMNS = 20, 1000


class Passage(NamedTuple):
    box: int  # A paragraph or a row.
    lines: list[int]  # The blocks of a paragraph,
    cells: dict[int, list[int]]  # or those of a row, by column.


def passages_of(page: Measures, blocks: Iterable[int]) -> list[Passage]:
    passages: list[Passage] = []
    is_data = _data_cells(page) if "td" in page.box_tags else None
    columns: dict[int, int] = {}
    for block in blocks:
        box = page.layout.blocks[block][1]
        cell = _cell_of(page, box, is_data) if is_data else 0
        holder = page.layout.boxes[cell][0] if cell else box
        if not passages or passages[-1].box != holder:
            passages.append(Passage(holder, [], {}))
        if cell:
            node = page.layout.elements[cell].node
            if node.mem_id not in columns:
                columns |= _columns(page.layout.elements[page.layout.boxes[holder][0]].node)
            passages[-1].cells.setdefault(columns.setdefault(node.mem_id, 0), []).append(block)
        else:
            passages[-1].lines.append(block)
    return passages


def cell_joint(page: Measures, blocks: list[int]) -> str:
    """What stands between the blocks of a cell, which must stay on its row's line."""
    return "; " if page.box_tags[page.layout.blocks[blocks[-1]][1]] == "li" else " "


def _data_cells(page: Measures) -> list[bool]:
    """For each box: whether it is small enough, if it is a cell."""
    is_small = (page.span <= _MOST_CELL_BLOCKS) & (page.box_size <= _LARGEST_CELL)
    return ((page.span == 1) | (is_small & (page.span[page.box_parent] > page.span))).tolist()


def _cell_of(page: Measures, box: int, is_data: list[bool]) -> int:
    """The cell of a table of data that the box is in, or 0."""
    for _ in range(_MOST_WRAPPERS):
        parent, tag, _, _ = page.layout.boxes[box]
        if tag in _CELLS:
            return box if is_data[box] else 0
        if tag in ("pre", "table"):
            break
        box = parent
    return 0


def _columns(section: LexborNode) -> dict[int, int]:
    """By each cell's node. Empty, wide and tall cells count, so that the columns stay aligned."""
    columns: dict[int, int] = {}
    taken_until: dict[int, int] = {}  # By column: the row that a tall cell no longer reaches.
    for number, row in enumerate(each for each in section.iter() if each.tag == "tr"):
        column = 0
        for cell in (each for each in row.iter() if each.tag in _CELLS):
            while taken_until.get(column, 0) > number:
                column += 1
            columns[cell.mem_id], given = min(column, _MOST_COLUMNS), cell.attributes
            if "colspan" not in given and "rowspan" not in given:
                column += 1
                continue
            width, height = _span(given.get("colspan")), _span(given.get("rowspan"))
            after = column + min(width, _WIDEST_SPAN)
            if height > 1 and column < _MOST_COLUMNS:
                taken_until.update(dict.fromkeys(range(column, after), number + height))
            column = after
    return columns


def _span(given: str | None) -> int:
    return max(int(given[:4]), 1) if given and given.isdecimal() else 1
