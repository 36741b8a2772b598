"""The chosen blocks, joined into paragraphs and table rows. Text and Markdown are written from these."""

from collections.abc import Iterable
from typing import NamedTuple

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
    has_cells, columns = "td" in page.box_tags, dict[int, int]()
    for block in blocks:
        box = page.layout.blocks[block][1]
        cell = _cell_of(page, box) if has_cells else 0
        holder = page.layout.boxes[cell][0] if cell else box
        if not passages or passages[-1].box != holder:
            passages.append(Passage(holder, [], {}))
            columns = _columns(page, holder) if cell else columns
        if cell:
            column = columns.get(page.layout.elements[cell].node.mem_id, 0)
            passages[-1].cells.setdefault(column, []).append(block)
        else:
            passages[-1].lines.append(block)
    return passages


def cell_joint(page: Measures, blocks: list[int]) -> str:
    """What stands between the blocks of a cell, which must stay on its row's line."""
    return "; " if page.box_tags[page.layout.blocks[blocks[-1]][1]] == "li" else " "


def _cell_of(page: Measures, box: int) -> int:
    """The cell of a table of data that the box is in, or 0."""
    for _ in range(_MOST_WRAPPERS):
        parent, tag, _, _ = page.layout.boxes[box]
        if tag in _CELLS:
            first, end = page.box_first[box], page.box_end[box]
            is_small = end - first <= _MOST_CELL_BLOCKS and page.size[first:end].sum() <= _LARGEST_CELL
            return box if end - first == 1 or (is_small and page.span[parent] > end - first) else 0
        if tag in ("pre", "table"):
            break
        box = parent
    return 0


def _columns(page: Measures, row: int) -> dict[int, int]:
    """By each cell's node. Empty and wide cells count, so that the columns stay aligned."""
    columns, column = {}, 0
    for cell in page.layout.elements[row].node.iter():
        if cell.tag in _CELLS:
            columns[cell.mem_id] = min(column, _MOST_COLUMNS)
            span = cell.attrs.get("colspan") or ""
            column += min(max(int(span[:3]), 1), _WIDEST_SPAN) if span.isdecimal() else 1
    return columns
