"""`ibex explain`"""

import click

from ibex_cli.pipes import standard_output


@click.command()
@click.argument("directory", metavar="DIR")
@click.argument("identifier", nargs=-1, required=True, metavar="ID")
@click.option("--format", type=click.Choice(["table", "json"]), default="table", show_default=True)
def explain(directory: str, identifier: tuple[str, ...], format: str) -> None:
    """Show the names weighed for an ID, and why each lost.

    The ID may have any spelling. Scores and weights are log odds: above 0 speaks for a name.

    \b
    Example:
      ibex explain ids/ 0-261-10236-2
    """
    import ibex
    from ibex.display import json_text

    explanation = ibex.explain(directory, " ".join(identifier))
    with standard_output() as stdout:
        print(json_text(explanation, indent=True) if format == "json" else explanation, file=stdout)
