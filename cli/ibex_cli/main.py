"""The `ibex` group: finds the commands, and turns failures into messages and exit codes."""

import atexit
import gc
from importlib import import_module
from itertools import chain
from typing import Any

import click

from ibex import IbexError
from ibex.support.cycle_collector import rare_collections
from ibex_cli.output import note, noting_guesses

SECTIONS = {
    "Collect and extract": ("crawl", "harvest", "articles", "attributes", "merge", "status"),
    "Read a harvest": ("stats", "lookup", "export", "explain", "evaluate"),
    "Change a harvest": ("correct", "forget"),
    "Search": ("index", "search", "serve", "train-ranker"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(chain(*SECTIONS.values()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in self.list_commands(ctx) else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in self.list_commands(ctx):  # Click suggests a name only among loaded commands.
            self.commands = {name: _command(name) for name in self.list_commands(ctx)}
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:12}", _command(name).get_short_help_str(70)) for name in names])

    def invoke(self, ctx: click.Context) -> Any:
        atexit.register(gc.freeze)  # Or Python would search all loaded modules for garbage as it ends.
        try:
            with noting_guesses(), rare_collections():
                return super().invoke(ctx)
        except IbexError as error:
            note(f"Error: {error}")
            raise SystemExit(error.exit_code) from error
        except KeyboardInterrupt:
            note("Error: interrupted")
            raise SystemExit(IbexError.exit_code) from None


def _command(name: str) -> click.Command:
    name = name.replace("-", "_")
    return getattr(import_module(f"ibex_cli.commands.{name}"), name)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ibex-harvest", prog_name="ibex")
def main() -> None:
    """Turn web crawls into tables of things.

    Results go to standard output, and all else to standard error. The exit code is 0 for a complete
    result, 1 for a failure, 2 for wrong usage or no readable input, and 3 for a result with problems.

    For completion in bash, zsh or fish, source the output of `_IBEX_COMPLETE=bash_source ibex`, with
    your shell's name.

    \b
    Example:
      ibex harvest crawl/ --out ids/
      ibex stats ids/
    """
