from typing import Any

import click

from ibex_cli.options import finish, out_options


@click.command()
@click.argument("folders", nargs=-1, required=True, metavar="DIR...")
@out_options
def merge(folders: tuple[str, ...], out: str, options: dict[str, Any]) -> None:
    """Combine harvests without reading their archives again.

    \b
    Example:
      ibex merge january/ february/ --out ids/
    """
    import ibex

    finish(ibex.merge(folders, out=out, **options))
