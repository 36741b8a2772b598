"""`ibex index`"""

from typing import Any

import click

from ibex_cli.options import finish, run_options


@click.command()
@run_options
@click.option("--harvest", metavar="DIR", help="Attach a harvest, so that IDs and names find their pages.")
@click.option("--multilingual", is_flag=True, help="Search across languages, with a sentence model.")
@click.option(
    "--model", metavar="NAME", help="Another sentence model: its name on Hugging Face, or a folder."
)
@click.option(
    "--dictionary",
    "dictionaries",
    multiple=True,
    metavar="FILE",
    help="Search across two languages with a FreeDict or TSV dictionary. May be repeated.",
)
def index(inputs: tuple[str, ...], options: dict[str, Any], **settings: Any) -> None:
    """Build a search index of archives, or of JSON Lines documents.

    Running it again adds pages, and replaces those with the same URL or ID. With --replace it starts anew.
    The index must be a local folder.

    \b
    Examples:
      ibex index crawl/ --out index/ --harvest ids/
      ibex index corpus.jsonl --out index/ --multilingual
    """
    from ibex.search import build_index

    finish(build_index(inputs, **settings, **options))
