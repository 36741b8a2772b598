import click

from ibex_cli.output import finish
from ibex_cli.parameters import FOLDER, folder_argument


@click.command()
@folder_argument
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option(
    "--name", "names", multiple=True, metavar="NAME", help="A further name of the person. Repeatable."
)
@click.option("--index", type=FOLDER, metavar="INDEX", help="Erase it from this index's cards too.")
def forget(folder: str, ids: tuple[str, ...], names: tuple[str, ...], index: str | None) -> None:
    """Erase identifiers and their names, for good.

    Only salted digests stay, by which every rerun and merge leaves them out. It cannot be undone.
    Archives, articles and the text of an index's pages are not changed.

    \b
    Example:
      ibex forget ids/ ann.lee@uni.example --index index/
    """
    import ibex

    finish(ibex.forget(folder, ids, names=names, index=index))
