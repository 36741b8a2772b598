"""The arguments and the ending that all commands with a page job share."""

import atexit
import gc
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn, Protocol

import click

from ibex import IbexError
from ibex.engine.job import HOST_CONNECTIONS
from ibex_cli.cluster_options import cluster_options

Command = Callable[..., None]


class Summary(Protocol):
    @property
    def exit_code(self) -> int: ...


def out_options(command: Command) -> Command:
    """Add --out, --replace and the cluster's flags. The command gets `out`, and `options` to pass on."""

    @click.option("--out", required=True, metavar="DIR", help="Folder or s3:// URL for the tables.")
    @click.option("--replace", is_flag=True, help="Go on even if finished work in DIR would be dropped.")
    @cluster_options
    @wraps(command)
    def with_options(out: str, **given: Any) -> None:
        from ibex.engine.job import RunKeywords
        from ibex.engine.signals import CONTINUE

        options = {name: given.pop(name) for name in RunKeywords.__annotations__ if name in given}
        cluster = options["cluster"]
        if cluster.slurm and cluster.slurm.dry_run:
            from ibex.engine.cluster import batch_script
            from ibex.engine.store import Store

            click.echo(batch_script(cluster, str(Store.at(out))))
            return
        # Looking for cycles among Dask's and pandas's objects, at import and at exit, only costs time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        try:
            command(out=out, options={**options, "progress": True}, **given)
        except KeyboardInterrupt:
            raise IbexError(f"interrupted. {CONTINUE}") from None

    return with_options


def run_options(command: Command) -> Command:
    """Add INPUT... and the options for reading it to those of `out_options`."""
    for decorate in (
        out_options,
        click.option(
            "--host-connections",
            type=click.IntRange(min=1),
            default=HOST_CONNECTIONS,
            show_default=True,
            metavar="N",
            help="Most requests at a time to one remote host, over all workers.",
        ),
        click.option("--base-url", metavar="URL", help="What the paths in a listing are relative to."),
        click.option(
            "--limit", type=click.IntRange(min=1), metavar="N", help="Read only the first N shards."
        ),
        click.argument("inputs", nargs=-1, required=True, metavar="INPUT..."),
    ):
        command = decorate(command)
    return command


def finish(summary: Summary) -> NoReturn:
    """Name the problems on standard error, print the summary, and exit with its code."""
    for line in getattr(summary, "warnings", list)():
        click.echo(f"Warning: {line}", err=True)
    click.echo(str(summary))
    raise SystemExit(summary.exit_code)
