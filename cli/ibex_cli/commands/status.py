import click

from ibex_cli.output import show
from ibex_cli.parameters import folder_argument, format_option


@click.command()
@folder_argument
@format_option("table", "json")
def status(folder: str, format: str) -> None:
    """Show a run's progress, counters and problems.

    It works while the run goes on, and afterwards.

    \b
    Example:
      ibex status ids/
    """
    import ibex

    show(ibex.status(folder), format)
