from functools import wraps
from typing import Any

import click

from ibex_cli.options import Command, finish, run_options

_FOR_ONE_PAGE = ("inputs", "output_format", "author_threshold", "model")


def or_one_page(command: Command) -> Command:
    """Without --out, print the page's article in place of a run."""

    @wraps(command)
    def choose(output_format: str | None, **given: Any) -> None:
        if given["out"] is not None:
            if output_format:
                raise click.UsageError("--format is for printing one page, so leave out --out.")
            return command(**given)
        context = click.get_current_context()
        for_a_run = [
            name
            for name in given
            if name not in _FOR_ONE_PAGE
            and context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        ]
        if for_a_run or len(given["inputs"]) > 1:
            raise click.UsageError("Missing option '--out'. Only one saved page is printed without it.")
        from ibex.articles import Extractor, article_text, read_article
        from ibex.display import json_text

        article = read_article(given["inputs"][0], Extractor(**_settings(given)))
        return click.echo(
            json_text(article, indent=True) if output_format == "json" else article_text(article)
        )

    return choose


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    settings = {"author_prob_threshold": given["author_threshold"], "model": given["model"]}
    return {name: value for name, value in settings.items() if value is not None}


@click.command()
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    help="How to print one page. Default: text.",
)
@click.option(
    "--author-threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Give authors only from this confidence on. Higher gives fewer, surer names.",
)
@click.option("--model", metavar="FILE", help="Models from scripts/train_articles.py, fitted to your sites.")
@or_one_page
@run_options
def articles(inputs: tuple[str, ...], out: str, options: dict[str, Any], **given: Any) -> None:
    """Extract the body, title, authors, date and keywords of pages.

    Writes DIR/articles, with one row a page. Without --out, prints the article of one saved page.

    \b
    Examples:
      ibex articles crawl/ --out news/
      ibex articles page.html --format json
    """
    from ibex.articles import extract

    finish(extract(inputs, out=out, **_settings(given), **options))


for option in articles.params:
    if option.name == "out":
        option.required = False
