"""The header of a cell's column."""

import re
from itertools import islice

from ibex.entities.find.lines import Lines
from ibex.web import Element, text_of

HEADER_ROWS = 3  # A title or an empty row may stand above the header.
_WIDEST_SPAN = 100
_NUMBER = re.compile(r"[0-9]{3}|[0-9]-[0-9]")


def cell_of(block: Element) -> Element | None:
    return block if block.tag in ("td", "th") else next(block.iterancestors("td", "th"), None)


def row_of(block: Element) -> Element | None:
    cell = cell_of(block)
    return None if cell is None else cell.getparent()


def title_of_table(block: Element) -> Element | None:
    """The caption, or a first row of one cell, above a field in a table of labels and values."""
    row = row_of(block)
    table = None if row is None or len(row) != 2 else next(row.iterancestors("table"), None)
    top = None if table is None else next(table.iter("caption", "tr"), None)
    return top if top is not None and (top.tag == "caption" or len(top) == 1) else None


def column_header(lines: Lines, number: int) -> str:
    """The header above the cell that holds a line, or ""."""
    cell = cell_of(lines.blocks[number])
    if cell is None:
        return ""
    own_header = cell.get("data-label") or cell.get("data-title") or cell.get("data-th")
    table = next(cell.iterancestors("table"), None)
    if own_header or table is None:
        return own_header or ""
    if table not in lines.headers:
        lines.headers[table] = _header_row(table)
    row, headers = lines.headers[table]
    if cell.getparent() is row:
        return ""
    column = 0
    for earlier in cell.itersiblings("td", "th", preceding=True):
        column += _width(earlier)
        if column >= len(headers):
            break
    return headers[column] if column < len(headers) else ""


def recast_grid(lines: Lines, number: int, label: re.Pattern[str]) -> None:
    """Turn the divs around a line into a table, if they are rows under a header that holds a label."""
    cell = lines.blocks[number]
    row = cell.getparent()
    while row is not None and cell.getprevious() is None and cell.getnext() is None:
        cell, row = row, row.getparent()
    grid = None if row is None else row.getparent()
    if row is None or grid is None or grid in lines.headers or cell_of(cell) is not None:
        return
    lines.headers[grid] = None, []
    above = grid.getprevious()
    for head in [*islice(grid, HEADER_ROWS), *([] if above is None else [above, *above[:1]])]:
        if head is row or len(head) != len(row) or not label.search(text_of(head)):
            continue
        headers = [text_of(each) for each in head]
        # A field that has its own label and value heads nothing.
        if max(map(len, headers)) < 40 and not _NUMBER.search(" ".join(headers)):
            for each in [head, *grid]:
                each.tag = "tr"
                for child in each:
                    child.tag = "th" if each is head else "td"
            grid.tag, lines.has_table, lines.headers[grid] = "table", True, (head, headers)
            return


def _header_row(table: Element) -> tuple[Element | None, list[str]]:
    for _, row in zip(range(HEADER_ROWS), table.iter("tr"), strict=False):
        cells = list(row.iterchildren("td", "th"))
        if len(cells) > 1 and next(row.iter("table"), None) is None:
            texts = [text_of(cell) for cell in cells]
            headers = [text for cell, text in zip(cells, texts, strict=True) for _ in range(_width(cell))]
            return row, headers if max(map(len, texts)) < 80 else []
    return None, []


def _width(cell: Element) -> int:
    span = cell.get("colspan", "")
    return min(int(span[:3]), _WIDEST_SPAN) if span.isdecimal() else 1
