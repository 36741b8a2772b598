"""The row and the column header of a cell, in a table or in a grid of `div` elements."""

import re
from itertools import islice, zip_longest
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ibex.web.model.blocks import Blocks, Element, text_of

_HEADER_ROWS = 3  # A title or an empty row may stand above the header.
_LARGEST_SPANS = {"colspan": 100, "rowspan": 10_000}
_MOST_COLUMNS = 200
_LARGEST_GRID_ROW = 60  # Parts.
_LONGEST_HEADER = 80
_LEVELS = 6  # Of wrappers within a cell.
_NUMBER = re.compile(r"[0-9]{3}|[0-9]-[0-9]")


class Cell(NamedTuple):
    element: Element
    row: Element
    header: str
    group: str = ""  # What spans its column and others, above a second row of headers.

    @property
    def headers(self) -> str:
        return f"{self.group} {self.header}".strip()


class _Header(NamedTuple):
    rows: tuple[int, ...]  # Their identities.
    columns: list[tuple[str, str]]  # Each one's header and group.

    def cell(self, cell: Element, row: Element) -> Cell:
        if row.node.mem_id in self.rows:
            return Cell(cell, row, "")
        column, earlier = 0, cell.node.prev
        while earlier is not None and column < len(self.columns):
            column += span_of(earlier) if earlier.is_element_node else 0
            earlier = earlier.prev
        return Cell(cell, row, *self.columns[column]) if column < len(self.columns) else Cell(cell, row, "")


class Tables:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks = blocks
        self._headers: dict[tuple[Element, int], _Header] = {}
        self._spans_rows: dict[Element, bool] = {}

    def cell(self, block: int, in_grids: bool = True) -> Cell | None:
        box = self._blocks.box(block)
        for element in islice(box.lineage(), _LEVELS):
            if element.tag in ("td", "th") and element.parent is not None:
                return self._of_table(element, element.parent)
        return self._of_grid(box) if in_grids else None

    def _of_table(self, cell: Element, row: Element) -> Cell:
        own = cell.node.attributes
        header = own.get("data-label") or own.get("data-title") or own.get("data-th")
        table = next((each for each in row.lineage() if each.tag == "table"), None)
        if header or table is None:
            return Cell(cell, row, header or "")
        if (table, 0) not in self._headers:
            top = (
                each for part in islice(table.node.iter(), 4) for each in islice(part.iter(), _HEADER_ROWS)
            )
            self._headers[table, 0] = _first_header(list(islice(top, _HEADER_ROWS)), None)
            self._spans_rows[table] = table.node.css_first("td[rowspan]") is not None
        rows, columns = self._headers[table, 0]
        if self._spans_rows[table]:  # A short row lacks its first cells, which reach down from above.
            columns = columns[-sum(map(span_of, _children(row.node))) :]
        return _Header(rows, columns).cell(cell, row)

    def _of_grid(self, cell: Element) -> Cell | None:
        row = cell.parent
        while row is not None and (row.start, row.end) == (cell.start, cell.end):
            cell, row = row, row.parent
        if row is None or row.parent is None:
            return None
        if row.end - row.start > _LARGEST_GRID_ROW:
            return None
        grid, width = row.parent, len(_children(row.node))
        if (grid, width) not in self._headers:
            above = grid.node.prev
            while above is not None and not above.is_element_node:
                above = above.prev
            rows = list(islice(grid.node.iter(), _HEADER_ROWS))
            rows += [] if above is None else [above, *islice(above.iter(), 1)]
            self._headers[grid, width] = _first_header(rows, width)
        found = self._headers[grid, width].cell(cell, row)
        return found if found.header else None


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in islice(node.iter(), _MOST_COLUMNS) if child.is_element_node]


def _first_header(rows: list[LexborNode], width: int | None) -> _Header:
    """The first row that can be a header, with the next if that divides its columns."""
    for row, following in zip_longest(rows, rows[1:]):
        cells = _children(row)
        if len(cells) < 2 or width not in (None, len(cells)):
            continue
        if any(next(islice(cell.traverse(), 30, None), None) is not None for cell in cells):
            continue
        texts = [text_of(cell) for cell in cells]
        # In a grid, a field that has its own label and value heads nothing.
        if max(map(len, texts)) >= _LONGEST_HEADER or (width and _NUMBER.search(" ".join(texts))):
            continue
        below = _dividing_cells(cells, following)
        lower = (text_of(cell) for cell in below for _ in range(span_of(cell)))
        columns = [
            (own, text) if span_of(cell, "rowspan") == 1 and (own := next(lower, "")) else (text, "")
            for cell, text in zip(cells, texts, strict=True)
            for _ in range(span_of(cell))
        ]
        return _Header((row.mem_id, following.mem_id) if below else (row.mem_id,), columns)
    return _Header((), [])


def _dividing_cells(header: list[LexborNode], following: LexborNode | None) -> list[LexborNode]:
    """Those of the next row, if they head the columns that a header's cells span."""
    if following is None or all(span_of(cell) == 1 for cell in header):
        return []
    cells = _children(following)
    return cells if span_of(header[0], "rowspan") == 2 or all(cell.tag == "th" for cell in cells) else []


def span_of(cell: LexborNode, across: str = "colspan") -> int:
    """How many columns it takes, or with "rowspan" how many rows."""
    given = cell.attrs.get(across) or ""
    return min(int(given[:4]) or 1, _LARGEST_SPANS[across]) if given.isdecimal() else 1
