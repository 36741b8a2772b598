"""`ibex evaluate`"""

import click

from ibex_cli.pipes import standard_output


@click.command()
@click.argument("directory", metavar="DIR")
@click.argument("gold", metavar="GOLD.tsv")
@click.option(
    "--sample", "size", type=click.IntRange(1), metavar="N", help="Write N random IDs a type to label."
)
@click.option("--seed", type=int, help="Draw the same sample each time.")
@click.option("--format", type=click.Choice(["table", "json"]), default="table", show_default=True)
def evaluate(directory: str, gold: str, size: int | None, seed: int | None, format: str) -> None:
    """Measure a harvest's names against right ones.

    GOLD is a TSV or CSV file with the columns id and name. With --sample it is written instead: in each
    row, put y or n under "is right", or the name under "right name", and then evaluate with that file.

    \b
    Examples:
      ibex evaluate ids/ labels.csv --sample 200
      ibex evaluate ids/ labels.csv
    """
    from ibex import entities
    from ibex.display import json_text, printable

    if size is not None:
        count = entities.sample(directory, gold, size, seed=seed)
        click.echo(f'Wrote {count:,} rows to {printable(gold)}. Fill in "is right" (y or n) or "right name".')
        return
    if seed is not None:
        raise click.UsageError("--seed goes with --sample.")
    evaluation = entities.evaluate(directory, gold)
    with standard_output() as stdout:
        print(json_text(evaluation, indent=True) if format == "json" else evaluation, file=stdout)
    for note in evaluation.notes:
        click.echo(f"Warning: {printable(note)}", err=True)
