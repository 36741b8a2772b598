from typing import Any

import click

from ibex_cli.output import show
from ibex_cli.parameters import COUNT, Count, index_argument
from ibex_cli.translation_options import translation_options


@click.command()
@index_argument
@click.option("--port", type=Count(0, 65535), default=8080, show_default=True, help="0: any free one.")
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="Address to listen on. There is no login.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="Answer to this name too. Repeatable.",
)
@click.option("--workers", type=COUNT, help="Local processes.  [default: the usable cores, up to 8]")
@translation_options
def serve(index: str, **settings: Any) -> None:
    """Serve a search page and a JSON API.

    The API is at /api/search?q=QUERY.

    \b
    Example:
      ibex serve index/ --port 8080
    """
    from ibex.search import serve

    serve(index, on_ready=lambda url: show(f"Serving on {url}"), **settings)
