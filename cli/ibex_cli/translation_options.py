"""The flags for translated snippets, shared by `search` and `serve`."""

from functools import wraps
from typing import Any

import click

from ibex_cli.parameters import FOLDER, Command

TRANSLATOR = "facebook/m2m100_418M"


def translation_options(command: Command) -> Command:
    """Add the flags to a command, and hand it one `translator` in their place."""

    @click.option(
        "--translate", is_flag=True, help=f"Put snippets into the query's language, with {TRANSLATOR}."
    )
    @click.option("--translator", type=FOLDER, metavar="NAME", help="Translate with this model or folder.")
    @wraps(command)
    def with_translator(translate: bool, translator: str | None, **rest: Any) -> None:
        command(translator=translator or (TRANSLATOR if translate else None), **rest)

    return with_translator
