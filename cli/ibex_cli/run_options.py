"""The arguments of the commands that write a folder and can be continued."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from ibex import IbexError
from ibex.engine.job import RunKeywords
from ibex.support.politeness import HOST_CONNECTIONS, HOST_PATIENCE_SECONDS, PAGE_DELAY_SECONDS
from ibex_cli.cluster_options import cluster_options
from ibex_cli.output import finish, show
from ibex_cli.parameters import COUNT, FILE, FOLDER, Command, Decorator, encoding_option, inputs_argument


@contextmanager
def continuable() -> Iterator[None]:
    from ibex.engine.signals import CONTINUE

    try:
        yield
    except KeyboardInterrupt:
        raise IbexError(f"interrupted. {CONTINUE}") from None


def out_option(help: str = "Folder or s3:// URL for the tables.", **more: Any) -> Decorator:
    return click.option("--out", **{"required": True, "type": FOLDER, "help": help, **more})


def run_options(command: Command) -> Command:
    """Add --replace and the cluster's flags. The command gets `options` in their place, to pass on."""

    @click.option("--replace", is_flag=True, help="Go on even if finished work in --out would be dropped.")
    @cluster_options
    @wraps(command)
    def with_options(**given: Any) -> None:
        options = {name: given.pop(name) for name in RunKeywords.__annotations__ if name in given}
        cluster = options["cluster"]
        if cluster.slurm and cluster.slurm.dry_run:
            from ibex.engine.cluster import batch_script

            show(batch_script(cluster))
            return
        with continuable():
            command(options={**options, "progress": True}, **given)

    return with_options


def _or_estimate(run: Command) -> Command:
    """Without --slurm, --dry-run says what the run would read."""

    @wraps(run)
    def choose(**given: Any) -> None:
        if given["slurm"] or not given["dry_run"]:
            run(**given)
        else:
            _estimate(**given | {"dry_run": False})

    return choose


@run_options
def _estimate(inputs: tuple[str, ...], options: dict[str, Any], **_: Any) -> None:
    from ibex.engine import estimate

    finish(estimate(inputs, **options))


def _repeatable(flag: str, metavar: str, help: str) -> Decorator:
    return click.option(flag, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


def page_job_options(command: Command) -> Command:
    """Add INPUT... and the flags for reading it to those of `run_options`."""
    for decorate in (
        run_options,
        _or_estimate,
        click.option(
            "--delay",
            type=click.FloatRange(min=0),
            metavar="SECONDS",
            default=PAGE_DELAY_SECONDS,
            show_default=True,
            help="Pause between two web pages of one host. Archives get none.",
        ),
        click.option(
            "--host-patience",
            type=click.FloatRange(min=0),
            metavar="SECONDS",
            default=HOST_PATIENCE_SECONDS,
            show_default=True,
            help="Stop when a host has refused every request for this long.",
        ),
        click.option(
            "--host-connections",
            type=COUNT,
            default=HOST_CONNECTIONS,
            show_default=True,
            help="Most requests at a time to one remote host, over all workers.",
        ),
        click.option(
            "--keep-records", type=FOLDER, help="With an index: keep the fetched records as WARC files."
        ),
        click.option(
            "--pdf/--no-pdf",
            default=None,
            help="Read all PDFs, or none.  [default: PDF files, but not those in archives]",
        ),
        _repeatable("--lang", "CODE", "With an index: only pages in this language, such as de or deu."),
        _repeatable("--exclude", "REGEX", "No pages whose URL matches."),
        _repeatable("--include", "REGEX", "Only pages whose URL matches."),
        click.option("--domains", type=FILE, help="A list or table of such domains."),
        _repeatable("--domain", "D", "Only pages of this domain and its subdomains."),
        encoding_option,
        click.option(
            "--base-url", metavar="URL", help="What the paths in a listing or index are relative to."
        ),
        click.option("--limit", type=COUNT, help="Read only the first N shards."),
        inputs_argument,
    ):
        command = decorate(command)
    return command
