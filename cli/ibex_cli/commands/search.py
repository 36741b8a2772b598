import click

from ibex_cli.output import note, standard_output
from ibex_cli.parameters import COUNT_OR_ZERO, FILE, encoding_option, format_option, index_argument
from ibex_cli.translation_options import translation_options


class _WithExclusions(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Unknown options are let through for the sake of exclusions, and those have one dash."""
        before = args[: args.index("--")] if "--" in args else args[:]
        rest = super().parse_args(ctx, args)
        for word in ctx.params["words"] or ():
            if word in before and word.startswith("--") and word[2:].replace("-", "").isalpha():
                raise click.NoSuchOption(word, ctx=ctx)
        return rest


@click.command(
    cls=_WithExclusions, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@index_argument
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--queries", type=FILE, help="Many queries: JSON Lines, CSV, TSV or a plain list.")
@click.option("--lang", metavar="CODE", help="The query's language.  [default: detected]")
@click.option("--page-lang", metavar="CODE", help="Only pages in this language.")
@click.option("--top", type=COUNT_OR_ZERO, help="Hits a query; 0: all.  [default: 10; trec: 1000]")
@format_option("table", "json", "trec")
@click.option("--summaries", is_flag=True, help="Add a short summary of each page.")
@click.option("--no-fold", is_flag=True, help="Give near copies a hit each, as a TREC run does.")
@click.option("--untrained", is_flag=True, help="Use the default ranking, even if a ranker was trained.")
@translation_options
@encoding_option
def search(
    index: str,
    words: tuple[str, ...],
    queries: str | None,
    lang: str | None,
    page_lang: str | None,
    top: int | None,
    format: str,
    summaries: bool,
    no_fold: bool,
    translator: str | None,
    untrained: bool,
) -> None:
    """Search an index.

    A query has words, "phrases", -exclusions and site:example.org.

    \b
    Examples:
      ibex search index/ '"salt cartographer" book -hardcover'
      ibex search index/ --queries queries.jsonl --format trec > run.txt
    """
    if bool(words) == bool(queries):
        raise click.UsageError("Give either a QUERY or --queries FILE.")
    from ibex import search as library

    asked = library.read_queries(queries) if queries else {"1": " ".join(words)}
    opened = library.open_index(index, trained=not untrained)
    if top is None:
        top = 1000 if format == "trec" else 10
    with standard_output() as stdout:
        for name, text in asked.items():
            if format == "trec":
                library.write_run(name, opened.rank(text, top, lang=lang, page_lang=page_lang), stdout)
                continue
            results = opened.search(
                text,
                top,
                lang=lang,
                page_lang=page_lang,
                fold=not no_fold,
                summaries=summaries,
                translator=translator,
            )
            library.write_results(results, format, stdout, name if queries else None)
            for line in results.notes + ([] if results.hits or queries else ["No pages match."]):
                note(line)
            if results.suggestion and not queries:
                note(f"Did you mean {results.suggestion}?")
