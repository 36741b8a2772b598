"""Reports and look-ups as text, CSV or JSON."""

import csv
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TextIO

from ibex.stats.card import card_text
from ibex.stats.entity import COLUMNS
from ibex.stats.sources import CONFIDENCE_BANDS, SITE_BANDS
from ibex.stats.table import Row, Table
from ibex.stats.votes import Attributes
from ibex.support.display import csv_cell, csv_column, json_text, printable, text_table

if TYPE_CHECKING:
    from ibex.stats.finding import Match

_CSV_BATCH = 256
_OVERVIEW_LABELS = (
    {"share_named": "share named", "domains": "sites"}
    | {column: f"confidence {label}" for column, (label, _) in CONFIDENCE_BANDS.items()}
    | {column: f"on {label}" for column, (label, _) in SITE_BANDS.items()}
)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Row]) -> int:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(csv_cell, header))
    count, rows = 0, iter(rows)
    while batch := list(islice(rows, _CSV_BATCH)):
        writer.writerows(zip(*map(csv_column, zip(*batch, strict=True)), strict=True))
        count += len(batch)
    return count


def attribute_columns(names: Sequence[str]) -> list[str]:
    return [f"attributes.{name}" for name in names]


def attribute_cells(attributes: Attributes, names: Sequence[str]) -> list[str]:
    return [" | ".join(attributes.get(name, ())) for name in names]


def write_tables(tables: Sequence[Table], format: str, file: TextIO, notes: TextIO) -> None:
    """In JSON one report is a list of rows, and several are an object of such lists.

    CSV and JSON have no place for remarks, which then go to `notes`.
    """
    if format != "table":
        for note in dict.fromkeys(note for table in tables for note in table.notes):
            print(printable(note), file=notes)
    if format == "json":
        named = {table.name: table.records() for table in tables}
        print(json_text(named if len(tables) > 1 else tables[0].records(), indent=True), file=file)
        return
    for number, table in enumerate(tables):
        if number:
            print(file=file)
        if format == "csv":
            write_csv(file, list(table.columns), table.rows)
        else:
            print(table.title, "", _as_text(table), *map(printable, table.notes), sep="\n", file=file)


def _as_text(table: Table) -> str:
    if not table.rows:
        return "Nothing to count: the harvest has none of what this report needs."
    shown = [[_Share(cell) if isinstance(cell, float) else cell for cell in row] for row in table.rows]
    if table.name != "overview":
        return text_table(list(table.columns), shown)
    # Turned on its side, the overview fits a terminal.
    labels = [_OVERVIEW_LABELS.get(column, column) for column in table.columns]
    header, *rows = zip(labels, *shown, strict=True)
    return text_table(["", *header[1:]], rows)


class _Share(float):
    def __format__(self, _: str) -> str:
        return f"{float(self):.1%}"


def write_matches(matches: Sequence["Match"], format: str, file: TextIO) -> None:
    if format == "json":
        print(json_text([vars(match) for match in matches], indent=True), file=file)
    elif format == "csv":
        names = sorted({name for match in matches for name in match.attributes})
        rows = (
            (
                *(getattr(match, column) for column in COLUMNS),
                " ".join(match.sources),
                match.query,
                *attribute_cells(match.attributes, names),
            )
            for match in matches
        )
        write_csv(file, [*COLUMNS, "sources", "query", *attribute_columns(names)], rows)
    else:
        for number, match in enumerate(matches):
            print("\n" * bool(number) + card_text(vars(match)), file=file)
