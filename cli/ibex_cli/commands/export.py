from typing import Any

import click

from ibex_cli.output import note, standard_output
from ibex_cli.parameters import FILE, folder_argument, type_option


@click.command()
@folder_argument
@click.option(
    "--table",
    type=click.Choice(["entities", "mentions", "offers", "articles", "attributes"], case_sensitive=False),
    default="entities",
    show_default=True,
    help="What to write.",
)
@type_option
@click.option("--domain", multiple=True, metavar="D", help="Only from this domain and its subdomains.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="P",
    help="Only names, prices or attribute values at least this likely to be right.",
)
@click.option("--site", metavar="NAME", help="Only this row of `stats domains`.")
@click.option("--host", metavar="NAME", help="Only this row of `stats domains --by host`.")
@click.option("--country", metavar="NAME", help="Only this row of `stats countries`.")
@click.option("--company", metavar="PREFIX", help="Only this row of `stats companies`.")
@click.option(
    "--format",
    type=click.Choice(["csv", "jsonl", "bibtex", "csl"], case_sensitive=False),
    help="How to write.  [default: csv, or by the ending .jsonl or .bib]",
)
@click.option("--out", type=FILE, help="Write here instead of standard output.")
def export(folder: str, table: str, id_type: str | None, out: str | None, **options: Any) -> None:
    """Stream a table as CSV or JSON Lines, or a bibliography.

    \b
    Examples:
      ibex export ids/ --type isbn --min-confidence 0.9 --out books.csv
      ibex export ids/ --table mentions --domain heronbooks.example
      ibex export ids/ --format bibtex --out works.bib
    """
    from ibex.stats import export

    path = None if out == "-" else out
    with standard_output() as stdout:
        count = export(folder, path or stdout, table=table, type=id_type, **options)
        if path:
            one, many = ("entity", "entities") if table == "entities" else ("row", "rows")
            note(f"Wrote {count:,} {one if count == 1 else many} to {path}")
