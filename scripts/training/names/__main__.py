"""Train the model that names identifiers: python -m scripts.training.names CRAWL... --gold GOLD.tsv

It learns from gold files, from the model-labelled identifiers in `names/labels.tsv`, from pages whose markup
states a name, read again with the markup hidden, and from invented pages.
"""

from pathlib import Path

import click

from ibex.entities.names.model import SHIPPED
from ibex.support.extras import missing

FILE = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("crawls", nargs=-1, required=True, type=FILE)
@click.option(
    "--gold", multiple=True, type=FILE, help="TSV (type, id, name), or JSON Lines (url, type, id, names)."
)
@click.option(
    "--out", default=SHIPPED, type=click.Path(path_type=Path), help="[default: the package's model]"
)
def main(crawls: tuple[Path, ...], gold: tuple[Path, ...], out: Path) -> None:
    if problem := missing("train"):
        raise click.ClickException(problem)
    from scripts.training.names.training import Training

    Training(crawls, gold).model().save(out)
    click.echo(f"Wrote {out}")


if __name__ == "__main__":
    main()
