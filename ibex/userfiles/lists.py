"""Lists: one entry a line or, as a spreadsheet saves them, in one column of a table."""

import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, islice
from typing import NamedTuple

from ibex.userfiles.tables import MAX_LINES_ABOVE_HEADER, SEPARATORS, cells_of, quoted_records
from ibex.userfiles.text import MAX_BYTES, FilePath, file_lines, text_lines

_LINES_LOOKED_AT = 2 * MAX_LINES_ABOVE_HEADER
# What people and spreadsheets put round an entry: a bullet or a number, a separator, a remark, quotes.
_DECORATION = re.compile(r"^(?:[-*•]|\d+[.)])\s+|[,;]+$")
_COMMENT = re.compile(r'[ "]*#(?!\d)')  # A table's row may start with a rank, such as #1.
_REMARK = re.compile(r"\s#\s.*|\s#[^#]*$")
_QUOTED = re.compile(r"""(["'`])(.*)\1|[<“](.*)[>”]""")
_HEADING = re.compile(r"[^/\\.]*\.?")  # No address, not even a mistyped one.


@dataclass(frozen=True)
class ListKind:
    headers: Sequence[str]  # Words that head a column of entries, the surest first.
    fit: Callable[[str], int]  # 0 for text that is no entry. The more, the surer it is one.
    free_text: bool = False  # Any line may be an entry all the same, so none is taken for a title.


class _Column(NamedTuple):
    separator: str
    number: int


def read_lines(path: FilePath) -> list[str]:
    """The lines of a plain list, without blank ones and those that start with #."""
    lines = map(str.strip, file_lines(path, MAX_BYTES))
    return [line for line in lines if line and not line.startswith("#")]


def read_list(path: FilePath, kind: ListKind) -> Iterator[str]:
    """The entries of a list or table of any length. A bad one is handed on, for the caller to report."""
    return _entries(file_lines(path, math.inf), kind, path)


def parse_list(data: bytes, source: str, kind: ListKind) -> Iterator[str]:
    """`read_list` for a list that is not a local file."""
    return _entries(text_lines(io.BytesIO(data), source, MAX_BYTES), kind, source)


def _entries(lines: Iterator[str], kind: ListKind, path: FilePath) -> Iterator[str]:
    first = list(islice(lines, _LINES_LOOKED_AT))
    start = ["" if _COMMENT.match(line) else line for line in first]
    holds_entry = [_holds_entry(line, kind) for line in start]
    top = holds_entry.index(True) if any(holds_entry) else 0
    rows = [line for line, holds in zip(start, holds_entry, strict=True) if holds]
    above = _header_end(start[:top], rows, kind)
    header = start[above - 1] if above else ""
    column = _column(header, rows, kind)
    if kind.free_text and not column and (any(start[: above - 1]) or " " in header.strip()):
        above, header = 0, ""
    body = ("" if line == header else line for line in chain(first[above:], lines))
    for text in _cells(body, column, above, path) if column else filterfalse(_COMMENT.match, body):
        if entry := _bare(text, kind):
            yield entry


def _holds_entry(line: str, kind: ListKind) -> bool:
    texts = {line, *chain.from_iterable(cells_of(line, separator) for separator in SEPARATORS)}
    return any(kind.fit(entry) for text in texts if (entry := _bare(text, kind)))


def _header_end(lines: list[str], rows: list[str], kind: ListKind) -> int:
    """How many of the lines above the first entry are a header and its titles, and not bad entries."""
    ranks = [(False, False, 0)]
    for number, line in enumerate(lines, start=1):
        separator = max(SEPARATORS, key=line.count)
        cells = [cell for cell in cells_of(line, separator) if cell]
        headings = list(filter(_HEADING.fullmatch, cells))
        heads_table = len(headings) == len(cells) > 1 and separator in rows[0]
        names_entries = any(_sureness(heading, kind) for heading in headings)
        if heads_table or names_entries:
            ranks.append((len(cells) > 1, names_entries, number))
    return max(ranks)[-1]


def _sureness(heading: str, kind: ListKind) -> tuple[int, ...]:
    """How surely a heading names the entries: `url` more so than `site`, and both than `Logo URL`."""
    words = [word.removesuffix("s") for word in re.findall(r"[^\W_]+", heading.casefold())]
    places = [place for place, header in enumerate(kind.headers) if header.removesuffix("s") in words]
    return (len(words) == 1, -places[0]) if places else ()


def _column(header: str, rows: list[str], kind: ListKind) -> _Column | None:
    """Where the entries are, or None if they are whole lines: a URL or a path may hold a comma."""
    headed: dict[_Column, tuple[bool, int, tuple[int, ...], int]] = {}
    fits: dict[_Column | None, int] = {None: sum(kind.fit(_bare(row, kind)) for row in rows)}
    for separator in SEPARATORS:
        headings, table = cells_of(header, separator), [cells_of(row, separator) for row in rows]
        is_table = len(headings) > 1 or all(len(cells) > 1 for cells in table)
        for number in range(max(map(len, table), default=0) if is_table else 0):
            column = _Column(separator, number)
            texts = [_bare(cells[number], kind) for cells in table if number < len(cells)]
            cell_fits = [kind.fit(text) for text in texts if text]
            fits[column] = sum(cell_fits)
            if fits[column] and number < len(headings) > 1:
                sureness = _sureness(headings[number], kind)
                headed[column] = bool(sureness), max(cell_fits), sureness, fits[column]
    if headed:
        return max(headed, key=lambda column: headed[column])
    # Of two columns that fit equally well, neither is dropped in silence.
    best = [column for column, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else None


def _cells(lines: Iterable[str], column: _Column, lines_above: int, path: FilePath) -> Iterator[str]:
    separator, number = column
    rows: Iterable[list[str]]
    if separator == "\t":  # Scripts do not quote these, so an open quotation mark must not join lines.
        rows = (cells_of(line, separator) for line in lines)
    else:
        rows = (cells for _, cells in quoted_records(lines, separator, lines_above, path))
    rows = (cells for cells in rows if cells and not _COMMENT.match(cells[0]))
    # A row that lacks the cell is handed on whole, to be read or reported.
    return (cells[number] if number < len(cells) else separator.join(cells) for cells in rows)


def _bare(text: str, kind: ListKind) -> str:
    """The text without its decoration, unless that is part of the entry, as in `old/Crawl #2.warc`."""
    text = text.strip()
    cell, *others = text.split("\t")
    plain = _DECORATION.sub("", text if any(map(kind.fit, filter(None, others))) else cell)
    readings = dict.fromkeys([_unquoted(_REMARK.sub("", plain)), _unquoted(plain), text])
    if len(readings) == 1:
        return text
    best = max(readings, key=lambda entry: kind.fit(entry) if entry else 0)
    return text if kind.free_text and best and not kind.fit(best) else best


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text := text.strip())
    return (quoted[2] or quoted[3] or "").strip() if quoted else text
