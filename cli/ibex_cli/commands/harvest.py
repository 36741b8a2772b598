from typing import Any

import click

from ibex_cli.options import finish, run_options


@click.command()
@run_options
@click.option(
    "--types",
    metavar="T,T",
    help="Some of isbn, gtin, cas, doi and email, or .py files that define types.  [default: all]",
)
def harvest(inputs: tuple[str, ...], out: str, types: str | None, options: dict[str, Any]) -> None:
    """Find identifiers and their names in web archives.

    INPUT is a file, a folder, a glob, an http(s):// or s3:// URL, or a listing of them.

    \b
    Example:
      ibex harvest crawl/ --out ids/ --types isbn,doi
    """
    import ibex

    finish(ibex.harvest(inputs, out=out, types=types, **options))
