"""Lists and tables that users write, read as editors and spreadsheets really save them."""

import csv
import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import webencodings

from ibex.errors import UsageError

MAX_BYTES = 256 * 2**20
MAX_LINES_ABOVE_HEADER = 50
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
    return parse_lines(_read(path), str(path))


def parse_lines(data: bytes, source: str) -> list[str]:
    """`read_lines` for a list that is not a local file. `source` names it in messages."""
    # A byte order mark in mid-file comes from joining files with cat.
    lines = (line.lstrip("\ufeff").strip() for line in _decode(data, source).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def read_table(path: FilePath, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> UserTable:
    """Read a TSV or CSV file. `columns` maps each known column to the other headers that it may have."""
    text = _decode(_read(path), str(path))
    known = {_header_key(alias): name for name, aliases in columns.items() for alias in (name, *aliases)}
    separator, header_line, header = _find_header(text, known, required, path)
    names = [known.get(_header_key(cell), cell) for cell in header]
    for name in names:
        if name and names.count(name) > 1:
            raise UsageError(f"{path}, line {header_line}: two columns stand for '{name}'; keep one")

    table = UserTable([name for name in names if name], [], [])
    body = text.split("\n", header_line)[header_line:]
    for line, cells in _records("".join(body), separator, header_line, path):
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


def _read(path: FilePath) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error


def _decode(data: bytes, source: str) -> str:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{source}: larger than the limit of {MAX_BYTES // 2**20} MB")
    if data.startswith(_WORKBOOK_STARTS):
        raise UsageError(f"{source}: a workbook or zip file, not text; save it as CSV UTF-8")
    try:
        text, _ = webencodings.decode(data, webencodings.UTF8, errors="strict")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{source}, line {line}: not UTF-8 text; save the file as UTF-8") from error
    if "\0" in text:
        raise UsageError(f"{source}: not UTF-8 text (it holds NUL bytes); save the file as UTF-8")
    # \x1a is the end-of-file mark of DOS tools.
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _header_key(header: str) -> str:
    return re.sub(r"[\s_*:#.-]+", "", header).casefold()


def _find_header(
    text: str, known: Mapping[str, str], required: Sequence[str], path: FilePath
) -> tuple[str, int, list[str]]:
    """The first line that names the required columns, with the separator that makes it do so."""
    closest: set[str] = set()
    for number, line in enumerate(islice(io.StringIO(text), MAX_LINES_ABOVE_HEADER + 1), start=1):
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
    if not text.strip():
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
