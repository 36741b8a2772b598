"""Stream a harvest's entities as CSV or JSON Lines."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Literal, TextIO

from ibex.display import json_text
from ibex.errors import UsageError
from ibex.stats.entity import COLUMNS, Entity, entities
from ibex.stats.harvest import Harvest, open_harvest
from ibex.stats.votes import own_values
from ibex.stats.writing import attribute_cells, attribute_columns, write_csv
from ibex.userfiles import FilePath, output_file

# The whole header, so that an export to which a user has added a column is theirs.
_CSV_START = ",".join(COLUMNS) + r"""(?:,attributes\.[^,\r\n]*|,"attributes\.(?:[^"]|"")*")*\n"""
_JSON_START = r'\{"type":"[^"]*","id":".*","name":.*,"confidence":[^,]*,"pages":'
_OUR_START = f"{_CSV_START}|{_JSON_START}"
_OTHER_FORMATS = (".json", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip", ".zst")


def export(
    folder: FilePath,
    out: FilePath | TextIO | None = None,
    *,
    format: Literal["csv", "jsonl"] | None = None,
    type: str | None = None,
    min_confidence: float = 0,
) -> int:
    """Write the entities to a path, an open file or standard output, and return how many there were.

    A `min_confidence` above 0 also leaves out the entities that have no name. Without a `format`, a path
    that ends in .jsonl or .ndjson gets JSON Lines, one that promises a third format is refused, and any
    other gets CSV.
    """
    if format is None and str(out).lower().endswith(_OTHER_FORMATS):
        raise UsageError(
            f"{out}: ibex exports CSV or JSON Lines, so end the name in .csv or .jsonl, or give --format"
        )
    format = format or ("jsonl" if str(out).lower().endswith((".jsonl", ".ndjson")) else "csv")
    if format not in ("csv", "jsonl"):
        raise UsageError(f"format must be 'csv' or 'jsonl', not {format!r}")
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"the least confidence must be between 0 and 1, not {min_confidence}")
    wanted = f"confidence >= '{float(min_confidence)}'::DOUBLE" if min_confidence else "true"
    with open_harvest(folder, type) as harvest, output_file(out, _OUR_START) as file:
        found = (entity for id_type in harvest.types for entity in entities(harvest, id_type, wanted=wanted))
        return (_as_csv if format == "csv" else _as_json_lines)(harvest, found, file)


def _as_csv(harvest: Harvest, found: Iterator[Entity], file: TextIO) -> int:
    names: list[str] = []
    if harvest.attributes:
        values = " UNION ALL FROM ".join(own_values(harvest, id_type, "true") for id_type in harvest.types)
        names = [
            name for (name,) in harvest.rows(f"SELECT DISTINCT attribute FROM (FROM {values}) ORDER BY 1")
        ]
    own = attrgetter(*COLUMNS)
    rows = (
        ((*own(each), *attribute_cells(each.attributes, names)) for each in found)
        if names
        else map(own, found)
    )
    return write_csv(file, [*COLUMNS, *attribute_columns(names)], rows)


def _as_json_lines(harvest: Harvest, found: Iterator[Entity], file: TextIO) -> int:
    count = 0
    for entity in found:
        record = vars(entity)
        if not harvest.attributes:
            del record["attributes"]
        file.write(json_text(record) + "\n")
        count += 1
    return count
