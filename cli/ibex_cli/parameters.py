"""The kinds of argument and flag that several commands have, so that they read and complete alike."""

from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class Place(click.ParamType):
    """The shell completes it as a path. The library checks it, since it may be a URL or a glob."""

    def __init__(self, name: str, completion: str) -> None:
        self.name, self._completion = name, completion

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type=self._completion)]


class Count(click.ParamType):
    """As `click.IntRange`, which would add its range to every line of the help."""

    name = "N"

    def __init__(self, least: int, most: int | None = None) -> None:
        self._range = click.IntRange(least, most)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return self._range.convert(value, param, ctx)


FILE = Place("FILE", "file")
FOLDER = Place("DIR", "dir")
COUNT = Count(1)
COUNT_OR_ZERO = Count(0)


def complete_types(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    from ibex.ids import BUILT_IN, OPTIONAL

    *given, begun = incomplete.split(",")
    names = (*BUILT_IN, *OPTIONAL)
    return [",".join([*given, name]) for name in names if name.startswith(begun) and name not in given]


def format_option(*formats: str) -> Decorator:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", type=choice, default=formats[0], show_default=True, help="How to print.")


inputs_argument = click.argument("inputs", nargs=-1, required=True, type=FILE, metavar="INPUT...")
folder_argument = click.argument("folder", type=FOLDER, metavar="DIR")
index_argument = click.argument("index", type=FOLDER)
type_option = click.option(
    "--type",
    "id_type",
    metavar="T,...",
    shell_complete=complete_types,
    help="Only these types of identifier.",
)


def _assume_encoding(ctx: click.Context, param: click.Parameter, name: str | None) -> None:
    if name is not None and not ctx.resilient_parsing:
        from ibex.userfiles import assume_encoding

        ctx.with_resource(assume_encoding(name))


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    expose_value=False,
    callback=_assume_encoding,
    help="Of lists and tables that are not Unicode.  [default: guessed]",
)
