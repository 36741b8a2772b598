from typing import Any

import click

from ibex_cli.cluster_options import ClusterCommand
from ibex_cli.output import finish
from ibex_cli.parameters import FOLDER
from ibex_cli.run_options import out_option, run_options


@click.command(cls=ClusterCommand)
@click.argument("folders", nargs=-1, required=True, type=FOLDER, metavar="DIR...")
@out_option()
@run_options
def merge(folders: tuple[str, ...], out: str, options: dict[str, Any]) -> None:
    """Combine harvests without reading their archives again.

    \b
    Example:
      ibex merge january/ february/ --out winter/
    """
    import ibex

    finish(ibex.merge(folders, out=out, **options))
