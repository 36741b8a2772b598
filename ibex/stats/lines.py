"""A query's rows as CSV or JSON Lines. DuckDB writes each row of plain text, several times faster than
Python does. Any other row goes through `ibex.display`, which alone knows how to make text harmless."""

import csv
import io
from collections.abc import Mapping
from typing import Any, TextIO

from ibex.display import csv_cell, json_text
from ibex.stats.harvest import Database

Columns = Mapping[str, str]  # Name -> DuckDB's type.
# Letters, marks, numbers, punctuation, symbols and the space: nothing that a terminal obeys.
_VISIBLE = r"[\pL\pM\pN\pP\pS ]*"
# No formula starts with a letter or a digit.
_PLAIN_CELL = rf"[\pL\pN]{_VISIBLE}"


def columns_of(database: Database, query: str) -> Columns:
    return {name: kind for name, kind, *_ in database.rows(f"DESCRIBE {query}")}


def write_lines(database: Database, query: str, format: str, file: TextIO) -> int:
    """Write the rows, without a header, and return how many there were."""
    columns = columns_of(database, query)
    lines, rewrite = (_csv_lines, _csv_line) if format == "csv" else (_json_lines, json_text)
    count = 0
    for batch in database.batches(lines(query, columns)):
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
    texts, cells, checks = [], [], []
    for column, kind in columns.items():
        name = _name(column)
        text = f"array_to_string({name}, ' | ')" if kind.endswith("[]") else f"{name}::VARCHAR"
        texts.append(f"nullif({text}, '') AS {name}" if kind.endswith("[]") else f"{text} AS {name}")
        if kind.startswith("VARCHAR"):
            checks.append(f"NOT regexp_full_match({name}, '{_PLAIN_CELL}')")
            name = f"""CASE WHEN contains({name}, ',') OR contains({name}, '"')
                       THEN '"' || replace({name}, '"', '""') || '"' ELSE {name} END"""
        cells.append(name)
    return f"""SELECT concat({", ',', ".join(cells)}), CASE WHEN {" OR ".join(checks)} THEN record END
               FROM (SELECT {", ".join(texts)} FROM ({query})) record"""


def _csv_line(record: Mapping[str, Any]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow([cell and csv_cell(cell) for cell in record.values()])
    return line.getvalue()
