"""Stream a table as CSV or JSON Lines, or the entities as a bibliography."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import PurePath
from typing import Literal, TextIO, get_args

from ibex.engine import Database, open_result, quoted
from ibex.entities import FACT_TYPES
from ibex.errors import UsageError
from ibex.stats import bibtex, csl
from ibex.stats.entity import COLUMNS, Entity, entities
from ibex.stats.filters import Filters, all_of
from ibex.stats.harvest import Harvest, chosen_types, open_harvest
from ibex.stats.lines import columns_of, write_lines
from ibex.stats.votes import own_values
from ibex.stats.works import citable_types, works
from ibex.stats.writing import attribute_cells, attribute_columns, write_csv
from ibex.support.display import json_text
from ibex.userfiles import FilePath, output_file

Format = Literal["csv", "jsonl", "bibtex", "csl"]
TABLES = ("entities", "mentions", "offers", "articles", "attributes")
# The whole header, so that an export to which a user has added a column is theirs.
# That of an earlier release's export ends before some of the facts.
_CSV_COLUMNS = ",".join(COLUMNS[: -len(FACT_TYPES)]) + "".join(f"(?:,{name})?" for name in FACT_TYPES)
_CSV_START = _CSV_COLUMNS + r"""(?:,attributes\.[^,\r\n]*|,"attributes\.(?:[^"]|"")*")*\n"""
_JSON_START = r'\{"type":"[^"]*","id":".*","name":.*,"confidence":[^,]*,"pages":'
_ENTITIES_START = f"{_CSV_START}|{_JSON_START}"
_JSON_TEXT = r'"(?:[^"\\]|\\.?)*+(?:"|\Z)'
_JSON_VALUE = rf"{_JSON_TEXT}|\[(?:{_JSON_TEXT},?)*+\]|[\w.+-]++"
_FORMATS: dict[str, Format] = {
    **dict.fromkeys(("", ".csv", ".txt"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".bib": "bibtex",
}
_BIBLIOGRAPHIES = {"bibtex": (bibtex.write_bibtex, bibtex.OUR_START), "csl": (csl.write_csl, csl.OUR_START)}


def export(
    folder: FilePath,
    out: FilePath | TextIO | None = None,
    *,
    format: Format | None = None,
    table: str = "entities",
    type: str | None = None,
    domain: str | Iterable[str] | None = None,
    min_confidence: float = 0,
    site: str | None = None,
    host: str | None = None,
    country: str | None = None,
    company: str | None = None,
) -> int:
    """Write a table to a path, an open file or standard output, and return how many rows there were.

    `type` names one type, or several with commas between them. `domain` takes its subdomains along. A
    `min_confidence` above 0 also leaves out the entities that have no name. `site`, `host`, `country` and
    `company` each name one row of a report. Without a `format`, the ending of the path decides.
    """
    format = format or _format_of(out)
    if format not in get_args(Format):
        raise UsageError(f"format must be 'csv', 'jsonl', 'bibtex' or 'csl', not {format!r}")
    if table not in TABLES:
        raise UsageError(f"ibex exports no table called {table!r}; choose from {', '.join(TABLES)}")
    if format in _BIBLIOGRAPHIES and table != "entities":
        raise UsageError(f"a bibliography is made of entities, so export {table} as csv or jsonl")
    groups = {"site": site, "host": host, "country": country, "company": company}
    filters = Filters.of(min_confidence, domain, groups)
    if table in ("offers", "articles", "attributes"):
        _refuse_unusable(table, type, filters)
        with Database.opened(open_result(folder, "harvest" if table == "offers" else table)) as database:
            conditions = filters.confident() + filters.in_domain()
            if table == "offers":
                conditions += _offer_conditions(database, type)
            query = f"FROM {database.table(table)} WHERE {all_of(conditions)}"
            return _write_queries(database, [query], format, out)
    with open_harvest(folder, type) as harvest:
        filters.check_country(harvest)
        if format in _BIBLIOGRAPHIES:
            write, our_start = _BIBLIOGRAPHIES[format]
            types = citable_types(harvest, were_chosen=type is not None)
            with output_file(out, our_start) as file:
                return write((work for each in types for work in works(harvest, each, filters)), file)
        if table == "entities" and harvest.attributes:
            return _write_with_attributes(harvest, filters, format, out)
        queries = [_query(harvest, table, id_type, filters) for id_type in harvest.types]
        return _write_queries(harvest, queries, format, out, _ENTITIES_START if table == "entities" else None)


def _format_of(out: FilePath | TextIO | None) -> Format:
    ending = PurePath(out).suffix.lower() if isinstance(out, str | os.PathLike) else ""
    if ending not in _FORMATS:
        raise UsageError(
            f"{out}: ibex cannot tell what to write in {ending} files, "
            "so end the name in .csv, .jsonl or .bib, or give --format"
        )
    return _FORMATS[ending]


def _refuse_unusable(table: str, id_type: str | None, filters: Filters) -> None:
    if options := ["type"] * (id_type is not None and table != "offers") + list(filters.groups):
        raise UsageError(f"--{options[0]} chooses among entities or mentions, and not among {table}")
    if table == "articles" and filters.min_confidence:
        raise UsageError("articles have no confidence, so leave out --min-confidence")


def _offer_conditions(database: Database, id_type: str | None) -> list[str]:
    result = database.result
    if not result.settings.get("offers"):
        raise UsageError(f"{result.store} has no offers: harvest it again with --offers")
    return [] if id_type is None else [f"type IN {database.among(chosen_types(result, id_type))}"]


def _query(harvest: Harvest, table: str, id_type: str, filters: Filters) -> str:
    own, joined = filters.conditions(harvest, table, id_type)
    if table == "entities":
        rows = f"{', '.join(COLUMNS[1:])} FROM {harvest.entities(id_type)}"
    else:
        rows = f"* FROM {harvest.mentions(id_type)}"
    # The table is sorted, and a plain scan keeps that order. A join does not.
    order = "ORDER BY ALL" if joined else ""
    return f"SELECT {quoted(id_type)} AS type, {rows} WHERE {all_of(own + joined)} {order}"


def _write_queries(
    database: Database,
    queries: Sequence[str],
    format: str,
    out: FilePath | TextIO | None,
    our_start: str | None = None,
) -> int:
    columns = list(columns_of(database, queries[0]))
    with output_file(out, our_start or _start_of(columns)) as file:
        if format == "csv":
            write_csv(file, columns, [])
        return sum(write_lines(database, query, format, file) for query in queries)


def _start_of(columns: Sequence[str]) -> str:
    """A pattern for an earlier export with these columns. An article may be longer than what is read."""
    names = list(map(re.escape, columns))
    fields = "".join(rf'(?:[{{,]"{name}":(?:{_JSON_VALUE})|\Z)' for name in names)
    return ",".join(names) + rf"\n|{fields}(?:\}}\n|\Z)"


def _write_with_attributes(
    harvest: Harvest, filters: Filters, format: str, out: FilePath | TextIO | None
) -> int:
    def found() -> Iterator[Entity]:
        for id_type in harvest.types:
            own, joined = filters.conditions(harvest, "entities", id_type)
            yield from entities(harvest, id_type, all_of(joined) if joined else None, all_of(own))

    with output_file(out, _ENTITIES_START) as file:
        if format == "csv":
            names, own = _attribute_names(harvest), attrgetter(*COLUMNS)
            rows = ((*own(each), *attribute_cells(each.attributes, names)) for each in found())
            return write_csv(file, [*COLUMNS, *attribute_columns(names)], rows)
        count = 0
        for entity in found():
            file.write(json_text(vars(entity)) + "\n")
            count += 1
        return count


def _attribute_names(harvest: Harvest) -> list[str]:
    values = " UNION ALL FROM ".join(own_values(harvest, id_type, "true") for id_type in harvest.types)
    return [name for (name,) in harvest.rows(f"SELECT DISTINCT attribute FROM (FROM {values}) ORDER BY 1")]
