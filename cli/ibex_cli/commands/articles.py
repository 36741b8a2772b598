from functools import wraps
from typing import Any

import click

from ibex_cli.cluster_options import ClusterCommand
from ibex_cli.output import finish, show
from ibex_cli.parameters import FILE, Command, format_option
from ibex_cli.run_options import out_option, page_job_options

_FOR_ONE_PAGE = {"inputs", "format", "author_threshold", "model"}


def or_one_page(command: Command) -> Command:
    """Without --out, print the page's article in place of a run."""

    @wraps(command)
    def choose(format: str, **given: Any) -> None:
        context, typed = click.get_current_context(), click.core.ParameterSource.COMMANDLINE
        flags = {name for name in context.params if context.get_parameter_source(name) is typed}
        if given["out"] is not None:
            if "format" in flags:
                raise click.UsageError("--format is for printing one page, so leave out --out.")
            command(**given)
            return
        if flags - _FOR_ONE_PAGE or len(given["inputs"]) > 1:
            raise click.UsageError("Missing option '--out'. Only one saved page is printed without it.")
        from ibex.articles import Extractor, article_text, read_article

        article = read_article(given["inputs"][0], Extractor(**_settings(given)))
        show(article if format == "json" else article_text(article), format)

    return choose


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    settings = {"author_prob_threshold": given["author_threshold"], "model": given["model"]}
    return {name: value for name, value in settings.items() if value is not None}


@click.command(cls=ClusterCommand)
@out_option(required=False)
@format_option("text", "json")
@click.option(
    "--author-threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Give authors only from this confidence on. Higher gives fewer, surer names.",
)
@click.option("--model", type=FILE, help="Models that were trained on your sites.")
@or_one_page
@page_job_options
def articles(inputs: tuple[str, ...], out: str, options: dict[str, Any], **given: Any) -> None:
    """Extract each page's body, title, authors, date and keywords.

    Writes DIR/articles, with one row a page. Without --out, prints the article of one saved page.

    \b
    Examples:
      ibex articles crawl/ --out news/
      ibex articles page.html --format json
    """
    from ibex.articles import extract

    finish(extract(inputs, out=out, **_settings(given), **options))
