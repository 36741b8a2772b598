"""Lists and tables that users write, read as editors and spreadsheets really save them."""

import codecs
import csv
import io
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import BinaryIO

from w3lib.encoding import html_encoding

from ibex.errors import UsageError

MAX_BYTES = 256 * 2**20
MAX_LINE = 2**20
MAX_LINES_ABOVE_HEADER = 50
_SAMPLE_BYTES = 16 * 2**20  # The start of a file, from which its encoding is told.
# With this hint w3lib prefers Windows-1252 in doubt. Without it, £5 is read as Ł5.
_WESTERN_SITE = "http://example.uk/"
_SEPARATORS = "\t,;|"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# How exports keep a spreadsheet from reading an identifier as a number: ="0261" or '0261.
_FORCED_TEXT = re.compile(r"""="([^"]*)"|'([0-9][0-9Xx-]*)""")

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class UserTable:
    """Every row has every column, "" where the cell is empty. `lines[i]` is where `rows[i]` starts."""

    columns: list[str]
    rows: list[dict[str, str]]
    lines: list[int]


def read_lines(path: FilePath) -> list[str]:
    """The entries of a list, one a line, without blank lines and lines that start with #."""
    return list(_entries(_file_lines(path, MAX_BYTES)))


def iter_lines(path: FilePath) -> Iterator[str]:
    """`read_lines` as a stream, for a list of any length."""
    return _entries(_file_lines(path, math.inf))


def parse_lines(data: bytes, source: str) -> list[str]:
    """`read_lines` for a list that is not a local file. `source` names it in messages."""
    return list(_entries(_lines(io.BytesIO(data), source, MAX_BYTES)))


def read_table(path: FilePath, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> UserTable:
    """Read a TSV or CSV file. `columns` maps each known column to the other headers that it may have."""
    lines = list(_file_lines(path, MAX_BYTES))
    known = {_header_key(alias): name for name, aliases in columns.items() for alias in (name, *aliases)}
    separator, header_line, header = _find_header(lines, known, required, path)
    names = [known.get(_header_key(cell), cell) for cell in header]
    for name in names:
        if name and names.count(name) > 1:
            raise UsageError(f"{path}, line {header_line}: two columns stand for '{name}'; keep one")

    table = UserTable([name for name in names if name], [], [])
    for line, cells in _records("\n".join(lines[header_line:]), separator, header_line, path):
        is_comment = cells[0].startswith("#") and not any(cells[1:]) if cells else False
        if not any(cells) or cells == header or is_comment:
            continue
        if any(cells[len(names) :]):
            raise UsageError(
                f"{path}, line {line}: {len(cells)} cells under {len(names)} headers; "
                f"put a value that holds {separator!r} in double quotes"
            )
        cells += [""] * (len(names) - len(cells))
        table.rows.append({name: cell for name, cell in zip(names, cells, strict=False) if name})
        table.lines.append(line)
    return table


def _entries(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in map(str.strip, lines) if line and not line.startswith("#"))


def _file_lines(path: FilePath, max_bytes: float) -> Iterator[str]:
    try:
        with open(path, "rb") as file:
            yield from _lines(file, str(path), max_bytes)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error


def _lines(file: BinaryIO, source: str, max_bytes: float) -> Iterator[str]:
    start = file.read(_SAMPLE_BYTES)
    if start.startswith(_WORKBOOK_STARTS):
        raise UsageError(f"{source}: a workbook or zip file, not text; save it as CSV UTF-8")
    decoder = codecs.getincrementaldecoder(html_encoding(None, start, url=_WESTERN_SITE))()
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    chunks = (iter(partial(part.read, MAX_LINE), b"") for part in (io.BytesIO(start), file))
    size, number, unfinished = 0, 1, ""
    for chunk in chain(*chunks, [b""]):
        size, is_last = size + len(chunk), not chunk
        if size > max_bytes:
            raise UsageError(f"{source}: larger than the limit of {max_bytes // 2**20} MB")
        try:
            text = unfinished + line_ends.decode(decoder.decode(chunk, is_last), is_last)
        except UnicodeDecodeError as error:
            number += error.object.count(b"\n", 0, error.start)
            raise UsageError(f"{source}, line {number}: not UTF-8 text; save the file as UTF-8") from error
        if "\0" in text:
            raise UsageError(f"{source}: not UTF-8 text (it holds NUL bytes); save the file as UTF-8")
        *lines, unfinished = text.split("\n")
        if len(lines[0] if lines else unfinished) > MAX_LINE:
            raise UsageError(f"{source}, line {number}: longer than the limit of {MAX_LINE:,} characters")
        number += len(lines)
        yield from map(_without_litter, lines)
    yield _without_litter(unfinished)


def _without_litter(line: str) -> str:
    """Pasting brings no-break spaces and Markdown fences, cat brings byte order marks, DOS its end mark."""
    line = line.strip("\ufeff\x1a")
    return "" if line.startswith("```") else line.replace("\xa0", " ")


def _header_key(header: str) -> str:
    return re.sub(r"[\s_*:#.-]+", "", header).casefold()


def _find_header(
    lines: list[str], known: Mapping[str, str], required: Sequence[str], path: FilePath
) -> tuple[str, int, list[str]]:
    """The first line that names the required columns, with the separator that makes it do so."""
    closest: set[str] = set()
    for number, line in enumerate(lines[: MAX_LINES_ABOVE_HEADER + 1], start=1):
        readings = []
        for separator in _SEPARATORS:
            reader = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            cells = [_clean(cell) for cell in next(reader)]
            found = {known[key] for key in map(_header_key, cells) if key in known}
            readings.append((found, separator, cells))
        found, separator, cells = max(readings, key=lambda reading: len(reading[0]))
        if found and found.issuperset(required):
            return separator, number, cells
        closest = max(closest, found, key=len)
    if not any(map(str.strip, lines)):
        raise UsageError(f"{path}: the file is empty")
    missing = ", ".join(f"'{name}'" for name in required if name not in closest)
    raise UsageError(
        f"{path}: found no column named {missing}; it needs a header row with {', '.join(required)}, "
        "separated by tabs, commas or semicolons"
    )


def _records(body: str, separator: str, lines_above: int, path: FilePath) -> list[tuple[int, list[str]]]:
    # Spreadsheets quote the cells of a TSV file, but scripts do not, and then a quotation mark is text.
    try:
        records = list(_quoted_records(body, separator, lines_above, path))
        if separator != "\t" or not any("\t" in c and "\n" in c for _, cells in records for c in cells):
            return records
    except UsageError:
        if separator != "\t":
            raise
    lines = enumerate(body.split("\n"), start=lines_above + 1)
    return [(number, [_clean(cell) for cell in line.split("\t")]) for number, line in lines]


def _quoted_records(
    body: str, separator: str, lines_above: int, path: FilePath
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(body), delimiter=separator, skipinitialspace=True, strict=True)
    line = lines_above + 1
    try:
        for cells in reader:
            yield line, [_clean(cell) for cell in cells]
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {line}: unbalanced quotes or an overlong cell ({error})") from error


def _clean(cell: str) -> str:
    cell = cell.strip("\ufeff\u200b").strip()
    forced = _FORCED_TEXT.fullmatch(cell)
    return forced[1] or forced[2] or "" if forced else cell
