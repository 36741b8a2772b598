"""Train the article models that come with ibex, on the evaluation data in DATA."""

from pathlib import Path

import click

from ibex.articles.models import SHIPPED
from ibex.articles.training.fit import fit_models
from scripts.training.articles.corpus import labelled_sets


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    fit_models([example for examples in labelled_sets(data).values() for example in examples]).save(SHIPPED)


if __name__ == "__main__":
    main()
