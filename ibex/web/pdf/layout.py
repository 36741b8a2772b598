"""From the paragraphs of each page to one flow of paragraphs and tables."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ibex.web.pdf.lines import PROSE_LENGTH, Line, lines_of
from ibex.web.pdf.paragraphs import Paragraph, paragraphs_of
from ibex.web.pdf.text_layer import Word

_LINES_OF_COLUMNS = 5
_LINES_OF_A_CELL = 6
_MARGIN_ROWS = 4  # At the top and at the bottom of a page.
_INTERRUPTIONS = 40  # Rows of notes, captions and tables between the two parts of a paragraph.
_ROW_GAP = 3.5  # Type sizes.
_NUMBER = re.compile(r"(?<![\w.-])\d{1,5}(?![\w.-])")


@dataclass(eq=False)
class Row:
    """One paragraph, or several that stand side by side."""

    cells: list[Paragraph]
    is_running: bool = False  # A head or foot that other pages have too.

    @property
    def first(self) -> Line:
        return self.cells[0].first

    @property
    def is_heading(self) -> bool:
        return all(cell.is_large for cell in self.cells)

    @property
    def text(self) -> str:
        return " ".join([cell.text for cell in self.cells])


Table = list[Row]  # A single row may be a mere paragraph.


def lay_out(pages: list[list[Word]], body_size: float) -> list[Table]:
    by_page, has_columns = [], False
    for number, words in enumerate(pages):
        lines = list(lines_of(words))
        # The last column of a text may be short.
        has_columns = _lines_side_by_side(lines) >= (1 if has_columns else _LINES_OF_COLUMNS)
        by_page.append(list(_tables(_rows(paragraphs_of(lines, number, body_size), has_columns))))
    _mark_running(by_page)
    return _with_paragraphs_whole([table for tables in by_page for table in tables])


def _rows(paragraphs: list[Paragraph], has_columns: bool) -> list[Row]:
    # Columns are drawn in reading order. A form may be drawn in any, such as all labels first.
    if not has_columns:
        paragraphs.sort(key=lambda paragraph: (paragraph.first.angle, paragraph.first.baseline))
    rows: list[Row] = []
    for paragraph in paragraphs:
        first = paragraph.first
        is_beside = bool(rows) and (
            first.is_level_with(rows[-1].first) or _is_centred_in(rows[-1], paragraph)
        )
        if is_beside and not (has_columns and paragraph.is_prose and rows[-1].cells[-1].is_prose):
            rows[-1].cells.append(paragraph)
        else:
            rows.append(Row([paragraph]))
    for row in rows:
        row.cells.sort(key=lambda cell: cell.first.left)
    return [each for row in rows for each in _fields_of(row)]


def _is_centred_in(row: Row, cell: Paragraph) -> bool:
    """Cells of unequal height may have their middles level, and not their first lines."""
    other = row.cells[0]
    return (
        cell.first.angle == other.first.angle
        and abs(cell.middle - other.middle) < 0.2 * cell.first.size
        and max(len(cell.lines), len(other.lines)) <= _LINES_OF_A_CELL
        and not (cell.is_large or other.is_large or (cell.is_prose and other.is_prose))
        and all(_overlap(cell, each) < 0 for each in row.cells)
    )


def _fields_of(row: Row) -> list[Row]:
    """Labels with a colon, each beside its value, are lines of a form. In a table they would head columns."""
    labels, values = row.cells[::2], row.cells[1::2]
    if len(labels) != len(values) or [cell.text[-1] in ":：" for cell in row.cells] != [True, False] * len(
        labels
    ):
        return [row]
    for label, value in zip(labels, values, strict=True):
        label.lines += value.lines
    return [Row([label]) for label in labels]


def _lines_side_by_side(lines: list[Line]) -> int:
    prose = sorted((line for line in lines if len(line.text) >= PROSE_LENGTH), key=lambda line: line.baseline)
    return sum(
        other.baseline - one.baseline < one.size and (one.right < other.left or other.right < one.left)
        for one, other in pairwise(prose)
    )


def _tables(rows: list[Row]) -> Iterator[Table]:
    table: Table = []
    for row in rows:
        if table and not _continues(table, row):
            yield table
            table = []
        table.append(row)
    if table:
        yield table


def _continues(table: Table, row: Row) -> bool:
    head, last = table[0].cells, table[-1].cells
    if len(head) == 1 or len(row.cells) > len(head) or row.is_heading != table[-1].is_heading:
        return False
    top = min(cell.first.baseline for cell in row.cells)
    gap = (top - max(cell.lines[-1].baseline for cell in last)) / row.first.size
    columns = columns_of(row, table[0])
    if len(row.cells) == 1:  # The rest of a cell, or a row whose other cells are empty.
        return gap < 1.6 and sum(_overlap(row.cells[0], cell) > 0 for cell in head) == 1
    # A bold row below plain ones heads a table of its own.
    is_head = all(cell.first.is_bold for cell in row.cells) and not all(cell.first.is_bold for cell in last)
    return -1 < gap < _ROW_GAP and len(set(columns)) == len(columns) and not is_head


def columns_of(row: Row, head: Row) -> list[int]:
    """The column of each cell: that of the head's cell which it overlaps most, or is nearest to."""
    lefts = [cell.first.left for cell in head.cells]
    columns = []
    for cell in row.cells:
        at = bisect_left(lefts, cell.first.left)
        near = range(max(0, at - 1), min(at + 1, len(lefts)))
        columns.append(max(near, key=lambda column: _overlap(cell, head.cells[column])))
    # A header may be centred over cells that are not.
    is_shifted = len(columns) == len(lefts) and all(abs(column - at) < 2 for at, column in enumerate(columns))
    return list(range(len(columns))) if is_shifted else columns


def _overlap(one: Paragraph, other: Paragraph) -> float:
    return min(one.first.right, other.first.right) - max(one.first.left, other.first.left)


def _mark_running(pages: list[list[Table]]) -> None:
    """The header of a table that runs over many pages is left alone, as its cells need it."""
    margins = [
        {row: (round(row.first.baseline / 3), _NUMBER.sub("", row.text)) for row in _in_margins(tables)}
        for tables in pages
    ]
    counts = Counter(key for margin in margins for key in set(margin.values()))
    for margin in margins:
        for row, key in margin.items():
            row.is_running = counts[key] >= max(2, min(len(pages) // 4, 5))


def _in_margins(tables: list[Table]) -> list[Row]:
    by_height = sorted(tables, key=lambda table: table[0].first.baseline)
    outer = by_height[:_MARGIN_ROWS] + by_height[_MARGIN_ROWS:][-_MARGIN_ROWS:]
    return [table[0] for table in outer if len(table) == 1]


def _with_paragraphs_whole(tables: list[Table]) -> list[Table]:
    """Joins the two parts of a paragraph that a new column or page has parted."""
    flow: list[Table] = []
    last_of_size: dict[float, tuple[int, Paragraph, int]] = {}  # With its place, and the page where it ends.
    for place, table in enumerate(tables):
        if len(table[0].cells) == 1 and not table[0].is_running:
            paragraph = table[0].cells[0]
            first, page = paragraph.first, paragraph.page
            at, earlier, last_page = last_of_size.get(first.size, (0, None, 0))
            if (
                earlier
                and earlier.is_open
                and place - at <= _INTERRUPTIONS
                and (page == last_page + 1 or (page == last_page and _is_next_column(earlier, first)))
                and earlier.goes_on_in(paragraph)
            ):
                earlier.lines += paragraph.lines
                earlier.fills_last_line = paragraph.fills_last_line
                last_of_size[first.size] = place, earlier, page
                continue
            if len(paragraph.text) >= PROSE_LENGTH or not (earlier and earlier.is_open):
                last_of_size[first.size] = place, paragraph, page
        flow.append(table)
    return flow


def _is_next_column(earlier: Paragraph, line: Line) -> bool:
    last = earlier.lines[-1]
    return line.angle == last.angle and line.left > last.right and line.baseline <= last.baseline
