"""Files of queries: JSON Lines, a table, or a plain list."""

import os
import re
from collections.abc import Iterator

from ibex.errors import UsageError
from ibex.search.jsonlines import id_of, json_object
from ibex.userfiles import FilePath, read_lines, read_table
from ibex.userfiles.tables import MAX_LINES_ABOVE_HEADER, SEPARATORS, cells_of

_COLUMNS = {
    "id": ("queryid", "qid", "topic", "number"),
    "text": ("query", "querytext", "question", "queries"),
}
_JSON = re.compile(r"\{|\[\s*(?:\{|$)")
# Commas are common in queries, so before one only a word with a digit passes for an ID.
_AFTER_AN_ID = re.compile(r"""[^\t]+(\t)|"?[\w.-]*\d[\w.-]*"?([,;])""")
_Entry = tuple[str, str, str]  # Where it is, its ID and its text.


def read_queries(path: FilePath) -> dict[str, str]:
    """The text of each query, by its ID. Queries without IDs are numbered from 1."""
    queries: dict[str, str] = {}
    for where, name, text in _entries(path):
        if not name:
            raise UsageError(f"{path}, {where}: the query has no ID")
        if queries.setdefault(name, text) != text:
            raise UsageError(f"{path}, {where}: another query has the ID {name!r}")
    if not queries:
        raise UsageError(f"{path}: it holds no query")
    return queries


def _entries(path: FilePath) -> Iterator[_Entry]:
    lines = read_lines(path)
    if os.fspath(path).lower().endswith((".jsonl", ".json")) or any(map(_JSON.match, lines[:1])):
        return _from_json(path, lines)
    for number, line in enumerate(lines[:MAX_LINES_ABOVE_HEADER]):
        cells = {re.sub(r"[\W_]", "", cell) for cell in re.split(f"[{SEPARATORS}]", line.lower())}
        named = [column for column, others in _COLUMNS.items() if cells & {column, *others}]
        # Further down, a lone "text" is a query.
        if "text" in named and (number == 0 or "id" in named):
            return _from_table(path, named)
    return _from_list(path, lines)


def _from_json(path: FilePath, lines: list[str]) -> Iterator[_Entry]:
    for number, line in enumerate(lines, start=1):
        record = json_object(line)
        if isinstance(record, str):
            raise UsageError(f"{path}, entry {number}: {record}")
        if not (id_of(record) and isinstance(record.get("text"), str)):
            raise UsageError(f"{path}, entry {number}: a query needs `_id` and `text`")
        yield f"entry {number}", id_of(record), record["text"]


def _from_table(path: FilePath, required: list[str]) -> Iterator[_Entry]:
    table = read_table(path, _COLUMNS, required)
    for number, (row, line) in enumerate(zip(table.rows, table.lines, strict=True), start=1):
        yield f"line {line}", row.get("id", str(number)), row["text"]


def _from_list(path: FilePath, lines: list[str]) -> Iterator[_Entry]:
    starts = list(map(_AFTER_AN_ID.match, lines))
    has_ids = all(starts) or any(start and start[1] for start in starts)
    for number, (line, start) in enumerate(zip(lines, starts, strict=True), start=1):
        if not has_ids:
            name, text = str(number), line
        elif not start:
            raise UsageError(f"{path}, entry {number}: it lacks an ID and a tab, which other entries have")
        elif start[1] and not line.startswith('"') and '""' not in line:
            # A spreadsheet would have doubled them, so these quotation marks are a phrase's.
            name, _, text = line.partition("\t")
        else:
            name, *rest = cells_of(line, separator := start[1] or start[2])
            text = separator.join(rest)
        yield f"entry {number}", name.strip(), text.strip()
