from typing import Literal

import click

from ibex_cli.output import note, standard_output
from ibex_cli.parameters import FILE, folder_argument, type_option


@click.command()
@folder_argument
@type_option
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="P",
    help="Only entities with a name at least this likely to be right.",
)
@click.option(
    "--format",
    type=click.Choice(["csv", "jsonl"], case_sensitive=False),
    help="How to write.  [default: csv, or jsonl for FILE.jsonl]",
)
@click.option("--out", type=FILE, help="Write here instead of standard output.")
def export(
    folder: str,
    format: Literal["csv", "jsonl"] | None,
    id_type: str | None,
    min_confidence: float,
    out: str | None,
) -> None:
    """Stream a harvest's entities as CSV or JSON Lines.

    \b
    Example:
      ibex export ids/ --type isbn --min-confidence 0.9 --out books.csv
    """
    from ibex.stats import export

    path = None if out == "-" else out
    with standard_output() as stdout:
        count = export(folder, path or stdout, format=format, type=id_type, min_confidence=min_confidence)
        if path:
            note(f"Wrote {count:,} {'entity' if count == 1 else 'entities'} to {path}")
