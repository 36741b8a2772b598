"""Every report as one HTML page that needs no network."""

import base64
import hashlib
from importlib.resources import files
from pathlib import PurePath
from typing import Any, Literal

from babel.numbers import format_compact_decimal
from jinja2 import Environment, PackageLoader, StrictUndefined

from ibex.display import printable
from ibex.stats import REPORTS
from ibex.stats.geography import GS1_NOTE, SITE_NOTE
from ibex.stats.harvest import open_harvest
from ibex.stats.page.figures import trade_matrix, world_map
from ibex.stats.reports import build
from ibex.stats.sources import CONFIDENCE_BANDS, SITE_BANDS
from ibex.stats.table import DEFAULT_TOP, Scope, without_addresses
from ibex.userfiles import FilePath, output_file

_OUR_START = "<!doctype html>\n<!-- ibex report -->"
_NOUNS = {"isbn": "Books", "gtin": "Products", "cas": "Chemicals", "doi": "Documents", "email": "Addresses"}
# The map and the matrix need every row, and there are only so many countries.
_WHOLE_REPORTS = ("countries", "trade")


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
        rows = {
            name: build(name, harvest, Scope(0) if name in _WHOLE_REPORTS else scope).records()
            for name in REPORTS
        }
        mentions = " UNION ALL ".join(f"SELECT domain FROM {harvest.mentions(t)}" for t in harvest.types)
        [(sites,)] = harvest.rows(f"SELECT count(DISTINCT nullif(domain, '')) FROM ({mentions})")
        name = without_addresses(PurePath(harvest.result.path("entities")).parent.name)
        file.write(_render(rows=rows, name=name, sites=sites, record=harvest.result.record, scope=scope))


def _render(rows: dict[str, list[dict[str, Any]]], **context: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "short": _short}
    for row in rows["overview"]:
        row["noun"] = _NOUNS.get(row["type"], row["type"])
    script, style = ((files(__name__) / name).read_text("utf-8") for name in ("sort.js", "report.css"))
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


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def _short(count: int) -> str:
    return f"{count:,}" if count < 10_000 else format_compact_decimal(count, locale="en", fraction_digits=1)
