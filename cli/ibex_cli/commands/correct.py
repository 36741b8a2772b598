import click

from ibex_cli.output import finish, show
from ibex_cli.parameters import FILE, encoding_option, folder_argument


@click.command()
@folder_argument
@click.argument("file", type=FILE, metavar="[CORRECTIONS.tsv]", required=False)
@click.option("--withdraw", multiple=True, metavar="ID", help="Give this ID the harvest's own name again.")
@encoding_option
def correct(folder: str, file: str | None, withdraw: tuple[str, ...]) -> None:
    """Set names of your own, which outlast reruns and merges.

    CORRECTIONS is a TSV or CSV file with the columns id and name, or a sample from `ibex evaluate --sample`
    that you have labelled.

    \b
    Example:
      ibex correct ids/ gold.tsv
    """
    import ibex
    from ibex.engine.reporting.progress import counted

    if bool(file) == bool(withdraw):
        raise click.UsageError("Give either a file of corrections or --withdraw.")
    if file:
        finish(ibex.correct(folder, file))
    show(f"{counted(ibex.withdraw(folder, withdraw), 'correction')} withdrawn")
