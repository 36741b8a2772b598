"""`ibex export`"""

from typing import Literal

import click

from ibex_cli.pipes import standard_output


@click.command()
@click.argument("directory", metavar="DIR")
@click.option("--format", type=click.Choice(["csv", "jsonl"]), help="[default: csv, or jsonl for FILE.jsonl]")
@click.option("--type", "id_type", metavar="T", help="Only this type of identifier.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="C",
    help="Only entities with a name at least this likely to be right.",
)
@click.option("--out", metavar="FILE", help="Write here instead of standard output.")
def export(
    directory: str,
    format: Literal["csv", "jsonl"] | None,
    id_type: str | None,
    min_confidence: float,
    out: str | None,
) -> None:
    """Stream a harvest's entities as CSV or JSON Lines.

    \b
    Example:
      ibex export ids/ --format csv --type isbn --min-confidence 0.9 --out books.csv
    """
    from ibex.stats import export

    path = None if out == "-" else out
    with standard_output() as stdout:
        count = export(directory, path or stdout, format=format, type=id_type, min_confidence=min_confidence)
    if path:
        click.echo(f"Wrote {count:,} {'entity' if count == 1 else 'entities'} to {path}", err=True)
