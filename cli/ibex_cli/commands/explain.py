import click

from ibex_cli.output import show
from ibex_cli.parameters import folder_argument, format_option


@click.command()
@folder_argument
@click.argument("identifier", nargs=-1, required=True, metavar="ID")
@format_option("table", "json")
def explain(folder: str, identifier: tuple[str, ...], format: str) -> None:
    """Show the names weighed for an ID, and why each lost.

    The ID may have any spelling. Scores and weights are log odds: above 0 speaks for a name.

    \b
    Example:
      ibex explain ids/ 1-9999304-1-X
    """
    import ibex

    show(ibex.explain(folder, " ".join(identifier)), format)
