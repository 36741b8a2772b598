"""Every report as one HTML page that needs no network."""

import base64
import hashlib
from dataclasses import replace
from importlib.resources import files
from pathlib import PurePath
from typing import Any, Literal

from babel.numbers import format_compact_decimal
from jinja2 import Environment, PackageLoader, StrictUndefined

from ibex.stats.companies import companies
from ibex.stats.geography import GS1_NOTE, SITE_NOTE, countries, trade
from ibex.stats.harvest import Harvest, open_harvest
from ibex.stats.page.figures import trade_matrix, world_map
from ibex.stats.page.privacy import masked
from ibex.stats.page.provenance import provenance
from ibex.stats.page.things import Opener
from ibex.stats.people import email_domains, names
from ibex.stats.shops import offers
from ibex.stats.sources import CONFIDENCE_BANDS, SITE_BANDS, domains, overview
from ibex.stats.table import DEFAULT_TOP, Scope, Table
from ibex.stats.years import years
from ibex.support.display import printable
from ibex.userfiles import FilePath, output_file

_OUR_START = "<!doctype html>\n<!-- ibex report -->"
# A rarer name points at one person, who may well have two addresses.
_ADDRESSES_FOR_A_NAME = 3
_NOUNS = {
    "isbn": "Books (ISBN)",
    "gtin": "Products (barcode)",
    "cas": "Chemicals (CAS)",
    "doi": "Papers (DOI)",
    "email": "Email addresses",
}


def write_html(
    folder: FilePath,
    out: FilePath,
    *,
    type: str | None = None,
    top: int = DEFAULT_TOP,
    by: Literal["domain", "host"] = "domain",
) -> None:
    """Write the page for the harvest in `folder` to the file `out`."""
    scope = Scope(top, by)
    with open_harvest(folder, type) as harvest, output_file(out, _OUR_START) as file:
        tables = _tables(harvest, scope)
        rows = {table.name: table.records() for table in tables}
        opener = Opener(harvest)
        opener.open_rows(rows["overview"], "type", "type")
        opener.open_rows(rows["domains"], scope.grouping, scope.by)
        opener.open_rows(rows["countries"], "country", "country")
        opener.open_rows(rows["companies"], "company", "prefix")
        mentions = " UNION ALL ".join(f"SELECT domain FROM {harvest.mentions(t)}" for t in harvest.types)
        [(sites,)] = harvest.rows(f"SELECT count(DISTINCT nullif(domain, '')) FROM ({mentions})")
        page = _render(
            rows,
            lengths={table.name: table.lengths for table in tables},
            notes={table.name: table.notes for table in tables},
            name=masked(PurePath(harvest.result.path("entities")).parent.name),
            folder=opener.folder,
            sites=sites,
            pages=harvest.result.record["pages"],
            scope=scope,
            **provenance(harvest),
        )
        file.write(page)


def _tables(harvest: Harvest, scope: Scope) -> list[Table]:
    return [
        overview(harvest, scope),
        # The page sorts by either column, so it needs the leaders of both.
        domains(harvest, scope, by_pages_too=True),
        email_domains(harvest, scope),
        names(harvest, replace(scope, least=_ADDRESSES_FOR_A_NAME)),
        companies(harvest, scope, join_brands=True),
        offers(harvest, scope, by_pages_too=True),
        # These need every row, and there are only so many years and countries.
        years(harvest, Scope(0)),
        countries(harvest, Scope(0)),
        trade(harvest, Scope(0)),
    ]


def _render(rows: dict[str, list[dict[str, Any]]], **context: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "short": _short, "masked": masked}
    for row in rows["overview"]:
        row["noun"] = _NOUNS.get(row["type"], row["type"])
    for row in rows["companies"]:
        row["label"] = _company_label(row)
    script, style = ((files(__name__) / name).read_text("utf-8") for name in ("report.js", "report.css"))
    return environment.get_template("report.html").render(
        rows=rows,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
        world=world_map([row for row in rows["countries"] if row["type"] == "gtin"]),
        matrix=trade_matrix(rows["trade"]),
        confidence_bands=CONFIDENCE_BANDS,
        site_bands=SITE_BANDS,
        gs1_note=GS1_NOTE,
        site_note=SITE_NOTE,
        **context,
    )


def _company_label(row: dict[str, Any]) -> str:
    if row["brand"] and row["type"] == "doi":
        return f"{row['brand']} ({row['prefix']})"
    return row["brand"] or row["prefix"]


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def _short(count: int) -> str:
    return f"{count:,}" if count < 10_000 else format_compact_decimal(count, locale="en", fraction_digits=1)
