"""For the commands that print one saved page's result when they have no --out."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ibex_cli.parameters import Command, Decorator


def or_one_page(print_page: Callable[[str, str, dict[str, Any]], None], *allowed: str) -> Decorator:
    """`print_page` gets the path, the format and the options. Only the `allowed` ones may be given."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def choose(format: str, **given: Any) -> None:
            context, typed = click.get_current_context(), click.core.ParameterSource.COMMANDLINE
            flags = {name for name in context.params if context.get_parameter_source(name) is typed}
            if given["out"] is not None or (given["dry_run"] and not given["slurm"]):
                if "format" in flags:
                    raise click.UsageError("--format is for printing one page, so leave out --out.")
                command(**given)
            elif flags - {"inputs", "format", *allowed} or len(given["inputs"]) > 1:
                raise click.UsageError("Missing option '--out'. Only one saved page is printed without it.")
            else:
                print_page(given["inputs"][0], format, given)

        return choose

    return decorate
