import sys
from typing import Literal

import click

from ibex.stats import REPORTS
from ibex_cli.output import note, standard_output
from ibex_cli.parameters import COUNT_OR_ZERO, FILE, folder_argument, format_option, type_option


@click.command()
@folder_argument
@click.argument("reports", nargs=-1, type=click.Choice(list(REPORTS)), metavar="[REPORT]...")
@type_option
@click.option("--top", type=COUNT_OR_ZERO, default=20, show_default=True, help="Rows a ranking; 0: all.")
@click.option(
    "--by",
    type=click.Choice(["domain", "host"]),
    default="domain",
    show_default=True,
    help="How to group sources.",
)
@format_option("table", "csv", "json")
@click.option("--html", type=FILE, help="Write every report as one page that works offline.")
def stats(
    folder: str,
    reports: tuple[str, ...],
    id_type: str | None,
    top: int,
    by: Literal["domain", "host"],
    format: str,
    html: str | None,
) -> None:
    """Show what a harvest holds.

    \b
    Reports:
      overview       entities, pages, confidence and sites by type (the default)
      domains        the richest sources of each type
      email-domains  addresses by mail domain
      names          the most common names of people
      countries      products by GS1 country, books by ISBN group
      companies      company and DOI prefixes, with their brand or publisher
      trade          products by GS1 country and selling country
      years          books and papers by year of publication
      offers         offers by shop, from `harvest --offers`

    \b
    Examples:
      ibex stats ids/
      ibex stats ids/ domains --type isbn --format csv
      ibex stats ids/ --html report.html
    """
    from ibex.stats import tables, write_tables

    if html is not None:
        from ibex.stats import write_html

        write_html(folder, html, type=id_type, top=top, by=by)
        note(f"Wrote {html}")
    if reports or html is None:
        found = tables(folder, reports or ["overview"], type=id_type, top=top, by=by)
        with standard_output() as stdout:
            write_tables(found, format, stdout, notes=sys.stderr)
    if not reports and html is None and format == "table":
        note("")
        note(f"More reports: {', '.join(list(REPORTS)[1:])}; or --html FILE.")
