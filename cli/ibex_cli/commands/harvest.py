from typing import Any

import click

from ibex_cli.cluster_options import ClusterCommand
from ibex_cli.output import finish
from ibex_cli.parameters import complete_types
from ibex_cli.run_options import out_option, page_job_options


@click.command(cls=ClusterCommand)
@out_option()
@click.option(
    "--types",
    metavar="T,T",
    shell_complete=complete_types,
    help="Some of isbn, gtin, cas, doi and email, or .py files that define types.  [default: all]",
)
@page_job_options
def harvest(inputs: tuple[str, ...], out: str, types: str | None, options: dict[str, Any]) -> None:
    """Find identifiers and their names in web archives.

    INPUT is a file, a folder, a glob, an http(s):// or s3:// URL, or a listing of them.

    \b
    Example:
      ibex harvest crawl/ --out books/ --types isbn,doi
    """
    import ibex

    finish(ibex.harvest(inputs, out=out, types=types, **options))
