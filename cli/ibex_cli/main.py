"""The `ibex` group: finds the commands, and turns failures into messages and exit codes."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from ibex import IbexError
from ibex_cli import commands


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        name = cmd_name.replace("-", "_")
        return getattr(import_module(f"{commands.__name__}.{name}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except IbexError as error:
            from ibex.display import printable

            click.echo(f"Error: {printable(str(error))}", err=True)
            raise SystemExit(error.exit_code) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ibex-harvest")
def main() -> None:
    """Turn web crawls into tables of things.

    \b
    Example:
      ibex harvest crawl/ --out ids/
    """
