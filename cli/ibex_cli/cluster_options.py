"""The flags that choose a cluster, shared by every command that runs on one."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from ibex.engine.cluster import Cluster, Slurm

COUNT = click.IntRange(min=1)
OPTIONS = [
    click.option("--workers", type=COUNT, metavar="N", help="Local processes. Default: the usable cores."),
    click.option(
        "--worker-memory", metavar="SIZE", help="Memory per local process. Default: an equal share."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Use the Dask cluster that runs at this address."),
    click.option(
        "--dashboard",
        type=click.IntRange(1, 65535),
        metavar="PORT",
        help="Serve Dask's dashboard on this loopback port.",
    ),
    click.option("--slurm", is_flag=True, help="Submit worker jobs, or without --jobs use the current job."),
    click.option("--jobs", type=COUNT, metavar="N", help="SLURM: worker jobs to keep running."),
    click.option("--cores", type=COUNT, metavar="N", help="SLURM: cores per job."),
    click.option("--memory", metavar="SIZE", help="SLURM: memory per job, such as 16GB."),
    click.option("--partition", metavar="NAME", help="SLURM: partition to submit to."),
    click.option("--account", metavar="NAME", help="SLURM: account to charge."),
    click.option("--walltime", metavar="TIME", help="SLURM: time limit per job, such as 02:00:00."),
    click.option("--interface", metavar="NAME", help="SLURM: network interface, such as ib0."),
    click.option(
        "--scheduler-interface", metavar="NAME", help="SLURM: this node's interface, if it differs."
    ),
    click.option(
        "--directive",
        "directives",
        multiple=True,
        metavar="TEXT",
        help="SLURM: an extra #SBATCH line, as in --directive=--qos=long. Repeatable.",
    ),
    click.option("--dry-run", is_flag=True, help="SLURM: print the batch script and submit nothing."),
]


def cluster_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags to a command, and hand it one `cluster` in their place."""

    @wraps(command)
    def with_cluster(*args: Any, **rest: Any) -> Any:
        choice = {field.name: rest.pop(field.name) for field in fields(Cluster)}
        slurm = {field.name: value for field in fields(Slurm) if (value := rest.pop(field.name))}
        if slurm and not choice["slurm"]:
            flags = {option.name: option.opts[0] for option in click.get_current_context().command.params}
            raise click.UsageError(f"{flags[next(iter(slurm))]} needs --slurm.")
        choice["slurm"] = Slurm(**slurm) if choice["slurm"] else None
        return command(*args, cluster=Cluster(**choice), **rest)

    for option in reversed(OPTIONS):
        with_cluster = option(with_cluster)
    return with_cluster
