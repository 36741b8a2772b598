"""`ibex serve`"""

from typing import Any

import click

from ibex_cli.commands.search import TRANSLATOR


@click.command()
@click.argument("index")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0: any free one."
)
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Address to listen on. There is no login."
)
@click.option("--allow-host", "allowed_hosts", multiple=True, metavar="NAME", help="Answer to this name too.")
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Processes.  [default: cores, up to 8]")
@click.option("--translate", is_flag=True, help=f"Offer translated snippets, with {TRANSLATOR}.")
@click.option("--translator", metavar="NAME", help="Translate with this model or folder.")
def serve(index: str, translate: bool, translator: str | None, **settings: Any) -> None:
    """Serve a search page, and a JSON API at /api/search?q=...

    \b
    Example:
      ibex serve index/ --port 8080
    """
    from ibex.search import serve

    translator = translator or (TRANSLATOR if translate else None)
    serve(index, translator=translator, on_ready=lambda url: click.echo(f"Serving on {url}"), **settings)
