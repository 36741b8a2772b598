"""Train the article models. Run it with the Python that has `ibex-harvest[train]` installed."""

from pathlib import Path

import click

from ibex import IbexError, articles
from ibex.support.display import printable


@click.command()
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--model", required=True, type=click.Path(dir_okay=False, path_type=Path), help="File to write."
)
@click.option("--from-scratch", is_flag=True, help="Do not build on the models that come with ibex.")
def main(folders: tuple[Path, ...], model: Path, from_scratch: bool) -> None:
    """Fit the article models to labelled pages. Each folder holds labels.jsonl and crawl/.

    \b
    Example:
      python scripts/train_articles.py my-sites/ --model my-sites.npz
      ibex articles crawl/ --model my-sites.npz --out news/
    """
    try:
        click.echo(articles.train(folders, model=model, from_scratch=from_scratch))
    except IbexError as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        raise SystemExit(error.exit_code) from error


if __name__ == "__main__":
    main()
