"""`ibex attributes`."""

from typing import Any

import click

from ibex_cli.options import finish, run_options


@click.group()
def attributes() -> None:
    """Label one site, and extract from every site of its kind.

    \b
    Example:
      ibex attributes learn shop.warc.gz --labels labels.tsv --model books.json
      ibex attributes extract crawl/ --model books.json --out books/
    """


@attributes.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option(
    "--labels",
    required=True,
    metavar="FILE",
    help="TSV or CSV: rows of url, attribute and value, or a url column and one column for each attribute.",
)
@click.option("--model", required=True, metavar="FILE", help="Where to write the model (JSON).")
def learn(inputs: tuple[str, ...], labels: str, model: str) -> None:
    """Learn attributes from about ten labelled pages of one site or more.

    \b
    Example:
      ibex attributes learn shop.warc.gz --labels labels.tsv --model books.json
    """
    import ibex.attributes

    finish(ibex.attributes.learn(inputs, labels=labels, model=model))


@attributes.command()
@click.option("--model", metavar="FILE", help="From `learn`. Without it, schema.org markup is used.")
@click.option(
    "--bootstrap", is_flag=True, help="Make further seeds of the sites that are solved with confidence."
)
@run_options
def extract(
    inputs: tuple[str, ...], out: str, model: str | None, bootstrap: bool, options: dict[str, Any]
) -> None:
    """Write each page's attributes to DIR/attributes.

    \b
    Example:
      ibex attributes extract crawl/ --model books.json --out books/
    """
    import ibex.attributes

    finish(ibex.attributes.extract(inputs, out=out, model=model, bootstrap=bootstrap, **options))


@attributes.command()
@click.argument("folder", metavar="DIR")
@click.argument("labels", metavar="LABELS.tsv")
@click.option("--misses", is_flag=True, help="Also list each value that is wrong or missing.")
def evaluate(folder: str, labels: str, misses: bool) -> None:
    """Score the attributes in DIR against labels.

    \b
    Example:
      ibex attributes evaluate books/ other-labels.tsv
    """
    import ibex.attributes
    from ibex.display import text_table

    evaluation = ibex.attributes.evaluate(folder, labels)
    click.echo(str(evaluation))
    if misses and evaluation.misses:
        click.echo("\n" + text_table(["url", "attribute", "given", "labelled"], evaluation.misses))
