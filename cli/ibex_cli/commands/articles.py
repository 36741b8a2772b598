from typing import Any

import click

from ibex_cli.cluster_options import ClusterCommand
from ibex_cli.one_page import or_one_page
from ibex_cli.output import finish, show
from ibex_cli.parameters import FILE, format_option
from ibex_cli.run_options import out_option, page_job_options


def _print_article(path: str, format: str, given: dict[str, Any]) -> None:
    from ibex.articles import Extractor, article_text, read_article

    article = read_article(path, Extractor(**_settings(given)))
    show(article if format == "json" else article_text(article), format)


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    settings = {"author_prob_threshold": given["author_threshold"], "model": given["model"]}
    return {name: value for name, value in settings.items() if value is not None} | {
        "markdown": given["markdown"]
    }


@click.command(cls=ClusterCommand)
@out_option(required=False)
@format_option("text", "json")
@click.option("--markdown", is_flag=True, help="Also give the content as Markdown.")
@click.option(
    "--author-threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Give authors only from this confidence on. Higher gives fewer, surer names.",
)
@click.option("--model", type=FILE, help="Models that were trained on your sites.")
@or_one_page(_print_article, "author_threshold", "model", "markdown")
@page_job_options
def articles(inputs: tuple[str, ...], out: str, options: dict[str, Any], **given: Any) -> None:
    """Extract each page's main content, type, title, authors, date and keywords.

    Writes DIR/articles, with one row a page. Without --out, prints one saved page's content.

    \b
    Examples:
      ibex articles crawl/ --out news/
      ibex articles crawl/ --markdown --out corpus/
      ibex articles page.html --format json
    """
    from ibex.articles import extract

    finish(extract(inputs, out=out, **_settings(given), **options))
