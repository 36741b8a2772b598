from typing import Any

import click

from ibex_cli.cluster_options import ClusterCommand
from ibex_cli.output import finish
from ibex_cli.parameters import FILE, FOLDER
from ibex_cli.run_options import out_option, page_job_options


@click.command(cls=ClusterCommand)
@out_option("Local folder for the index.", metavar="INDEX")
@click.option("--harvest", type=FOLDER, help="Attach a harvest, so that IDs and names find their pages.")
@click.option("--multilingual", is_flag=True, help="Search across languages, with a sentence model.")
@click.option(
    "--model",
    type=FOLDER,
    metavar="NAME",
    help="Another sentence model: its name on Hugging Face, or a folder.",
)
@click.option(
    "--dictionary",
    "dictionaries",
    multiple=True,
    type=FILE,
    help="Search across two languages with a FreeDict or TSV dictionary. Repeatable.",
)
@page_job_options
def index(inputs: tuple[str, ...], options: dict[str, Any], **settings: Any) -> None:
    """Build a search index of archives or JSON Lines documents.

    Running it again adds pages, and replaces those with the same URL or ID. With --replace it starts anew.

    \b
    Examples:
      ibex index crawl/ --out index/ --harvest ids/
      ibex index corpus.jsonl --out index/ --multilingual
    """
    from ibex.search import build_index

    finish(build_index(inputs, **settings, **options))
