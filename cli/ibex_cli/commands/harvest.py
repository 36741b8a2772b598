from typing import Any

import click

from ibex_cli.cluster_options import ClusterCommand
from ibex_cli.one_page import or_one_page
from ibex_cli.output import finish, show
from ibex_cli.parameters import complete_types, format_option
from ibex_cli.run_options import out_option, page_job_options


def _print_things(path: str, format: str, given: dict[str, Any]) -> None:
    from ibex.entities.one_page import offers_in_file, offers_table, things_in_file, things_table

    if given["offers"]:
        offers = offers_in_file(path, given["types"])
        show(offers if format == "json" else offers_table(offers), format)
        return
    things = things_in_file(path, given["types"], pdf=given["pdf"] is not False)
    show(things if format == "json" else things_table(things), format)


@click.command(cls=ClusterCommand)
@out_option(required=False)
@format_option("table", "json")
@click.option(
    "--types",
    metavar="T,T",
    shell_complete=complete_types,
    help="Names of types, or .py files that define some. `all` adds issn, orcid, pmid and arxiv."
    "  [default: isbn,gtin,cas,doi,email and any installed]",
)
@click.option("--offers", is_flag=True, help="Also list the things for sale, with their prices.")
@or_one_page(_print_things, "types", "offers", "pdf")
@page_job_options
def harvest(
    inputs: tuple[str, ...], out: str, types: str | None, offers: bool, options: dict[str, Any]
) -> None:
    """Find identifiers and their names in web archives.

    INPUT is a file, a folder, a glob, an http(s):// or s3:// URL, or a listing of them.
    Without --out, prints the things of one saved page or PDF, or with --offers its offers.

    \b
    Examples:
      ibex harvest crawl/ --out books/ --types isbn,doi
      ibex harvest page.html --format json
    """
    import ibex

    finish(ibex.harvest(inputs, out=out, types=types, offers=offers, **options))
