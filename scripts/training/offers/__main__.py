"""Fit the model that reads printed offers, on the evaluation data in DATA."""

from pathlib import Path

import click

from ibex.entities.offers.model import SHIPPED
from scripts.training.offers.fitting import all_pages, examples_of, fit


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    fit(list(examples_of(all_pages(data), data))).save(SHIPPED)


if __name__ == "__main__":
    main()
