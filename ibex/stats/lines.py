"""A query's rows as CSV or JSON Lines. DuckDB writes each row of plain text, several times faster than
Python does. Any other row goes through `support.display`, which alone knows how to make text harmless."""

from collections.abc import Mapping
from typing import TextIO

from ibex.engine import Database
from ibex.support.display import csv_cell, json_text

Columns = Mapping[str, str]  # Name -> DuckDB's type.
# Letters, marks, numbers, punctuation, symbols and the space: nothing that a terminal obeys.
_VISIBLE = r"[\pL\pM\pN\pP\pS ]*"
# No formula starts with a letter or a digit.
_PLAIN_CELL = rf"[\pL\pN]{_VISIBLE}"
# Few, as a row may be a whole article.
_BATCH_ROWS = 1024


def columns_of(database: Database, query: str) -> Columns:
    return {name: kind for name, kind, *_ in database.rows(f"DESCRIBE {query}")}


def write_lines(database: Database, query: str, format: str, file: TextIO) -> int:
    """Write the rows, without a header, and return how many there were."""
    columns = columns_of(database, query)
    lines, rewrite = (_csv_lines, _csv_line) if format == "csv" else (_json_lines, json_text)
    count = 0
    for batch in database.batches(lines(query, columns), _BATCH_ROWS):
        file.write("\n".join([rewrite(row) if row else line for line, row in batch]))
        file.write("\n")
        count += len(batch)
    return count


def _name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def _json_lines(query: str, columns: Columns) -> str:
    """SQL for each row's line, and for the row itself if the line will not do."""
    return f"""SELECT line, CASE WHEN NOT regexp_full_match(line, '{_VISIBLE}') THEN record END
               FROM (SELECT record, to_json(record)::VARCHAR AS line FROM ({query}) record)"""


def _csv_lines(query: str, columns: Columns) -> str:
    """As `_json_lines`."""
    texts, cells, checked = [], [], []
    for column, kind in columns.items():
        name = _name(column)
        text = f"array_to_string({name}, ' | ')" if kind.endswith("[]") else f"{name}::VARCHAR"
        texts.append(f"nullif({text}, '') AS {name}" if kind.endswith("[]") else f"{text} AS {name}")
        if kind.startswith("VARCHAR"):
            checked.append(f"replace({name}, chr(10), chr(1)) || chr(10)")
            name = f"""CASE WHEN contains({name}, ',') OR contains({name}, '"')
                       THEN '"' || replace({name}, '"', '""') || '"' ELSE {name} END"""
        cells.append(name)
    # One pattern for all cells, each on a line: to compile one takes longer than a small export.
    is_plain = f"regexp_full_match(concat({', '.join(checked)}), '(?:{_PLAIN_CELL}\\n)*')"
    return f"""SELECT CASE WHEN odd IS NULL THEN concat({", ',', ".join(cells)}) END, odd
               FROM (SELECT *, CASE WHEN NOT {is_plain} THEN record END AS odd
                     FROM (SELECT {", ".join(texts)} FROM ({query})) record)"""


def _csv_line(record: Mapping[str, str | None]) -> str:
    """The csv module is slow on a long text, as it copies one character at a time."""
    cells = [csv_cell(cell or "") for cell in record.values()]
    return ",".join(
        ['"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell else cell for cell in cells]
    )
