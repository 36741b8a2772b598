"""Fit the model that reads printed facts, on the evaluation data in DATA."""

from pathlib import Path

import click

from ibex.entities.facts.ranking import SHIPPED
from scripts.training.facts.fitting import examples_of, fit


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    fit(examples_of(data)).save(SHIPPED)


if __name__ == "__main__":
    main()
