"""`ibex lookup`"""

import sys

import click

from ibex_cli.pipes import standard_output


@click.command()
@click.argument("directory", metavar="DIR")
@click.argument("queries", nargs=-1, metavar="[ID-OR-NAME]...")
@click.option("--type", "id_type", metavar="T", help="Look only in this type of identifier.")
@click.option("--top", type=click.IntRange(0), default=20, show_default=True, help="Matches a name; 0: all.")
@click.option("--sources", type=click.IntRange(0), default=5, show_default=True, help="Pages a match.")
@click.option("--format", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def lookup(
    directory: str, queries: tuple[str, ...], id_type: str | None, top: int, sources: int, format: str
) -> None:
    """Find entities by ID, in any spelling, or by part of a name.

    Without a query, or with -, it reads one query a line from standard input. Queries with no match are
    named on standard error. The exit code is 1 if nothing matched at all.

    \b
    Examples:
      ibex lookup ids/ 0-261-10236-2 "two towers"
      ibex lookup ids/ --format csv < isbns.txt
    """
    from ibex.display import printable
    from ibex.stats import lookup, write_matches
    from ibex.userfiles import MAX_BYTES, parse_lines

    asked = [query for query in queries if query != "-"]
    if "-" in queries or not (queries or sys.stdin.isatty()):
        asked += parse_lines(sys.stdin.buffer.read(MAX_BYTES + 1), "standard input")
    if not asked:
        raise click.UsageError("Give an ID or part of a name, or a list of IDs on standard input.")
    matches = lookup(directory, asked, type=id_type, top=top, sources=sources)
    with standard_output() as stdout:
        write_matches(matches, format, stdout)
    answered = {match.query for match in matches}
    for query in dict.fromkeys(asked):
        if query not in answered:
            click.echo(f"No match: {printable(query)}", err=True)
    if not matches:
        raise SystemExit(1)
