import click

from ibex_cli.output import finish
from ibex_cli.parameters import FILE, encoding_option, folder_argument


@click.command()
@folder_argument
@click.argument("file", type=FILE, metavar="CORRECTIONS.tsv")
@encoding_option
def correct(folder: str, file: str) -> None:
    """Set names of your own, which outlast reruns and merges.

    CORRECTIONS is a TSV or CSV file with the columns id and name, or a sample from `ibex evaluate --sample`
    that you have labelled.

    \b
    Example:
      ibex correct ids/ gold.tsv
    """
    import ibex

    finish(ibex.correct(folder, file))
