"""Runs `dask worker` on a SLURM node, once it is clear that the node can take part.

Usage: python -m ibex.engine.cluster.slurm.node ADDRESS [OPTION OF DASK WORKER]... < BRIEFING
"""

import json
import logging
import os
import signal
import socket
import sys
from dataclasses import asdict, dataclass, field
from importlib import import_module
from threading import Thread
from typing import Any

from ibex.engine.cluster import resources
from ibex.engine.cluster.forking import fork_server
from ibex.engine.cluster.marker import require_marker
from ibex.engine.cluster.slurm.commands import cancel_jobs
from ibex.engine.cluster.tuning import SETTINGS, WITHOUT_DASHBOARD, sharing_memory
from ibex.errors import IbexError

MODULE = "ibex.engine.cluster.slurm.node"
CONNECT_SECONDS = 20


@dataclass(frozen=True)
class Briefing:
    """It holds the cluster's key, so it travels on standard input and never on a command line."""

    tls: dict[str, Any] = field(repr=False)  # As Dask's settings.
    marker: str  # A file in the output folder, which shows that a node sees the same folder as the driver.
    preload: list[str]
    scratch: str | None
    workers: int
    memory: int | None = None  # Of all the workers. Without it, they share what the node may use.
    # Set for a batch job, whose standard input is a file. A step ends when its input does.
    job_name: str | None = None

    def line(self) -> str:
        return json.dumps(asdict(self)) + "\n"


def serve(briefing: Briefing, address: str, options: list[str]) -> None:
    with fork_server(briefing.preload) as settings:
        import dask
        from distributed.cli.dask_worker import main as dask_worker

        host = _address_facing_scheduler(address, briefing.job_name)
        require_marker(briefing.marker)
        for module in briefing.preload:
            import_module(module)
        memory = briefing.memory or resources.memory_for_workers(resources.usable_memory())
        settings |= SETTINGS | WITHOUT_DASHBOARD | briefing.tls | sharing_memory(memory, briefing.workers)
        if briefing.scratch:
            settings["temporary-directory"] = os.path.expandvars(os.path.expanduser(briefing.scratch))
        dask.config.set(settings)
        logging.getLogger("distributed").setLevel(logging.WARNING)
        own = [
            *(f"--nworkers={briefing.workers}", "--nthreads=1", "--no-dashboard"),
            f"--memory-limit={memory // briefing.workers}",
            "--worker-class=ibex.engine.cluster.worker.Worker",
            # The driver knows a job's or a step's workers by the start of their names.
            f"--name={os.environ['SLURM_JOB_ID' if briefing.job_name else 'SLURMD_NODENAME']}/{os.getpid()}",
        ]
        if not any(option.startswith(("--interface", "--host")) for option in options):
            own.append(f"--host={host}")  # Or workers would listen on every network.
        dask_worker([address, *options, *own])


def _address_facing_scheduler(address: str, job_name: str | None) -> str:
    """Finding it also shows that the scheduler is still there."""
    from distributed.comm import get_address_host_port

    try:
        with socket.create_connection(get_address_host_port(address), CONNECT_SECONDS) as connection:
            return str(connection.getsockname()[0])
    except OSError as error:
        if job_name and isinstance(error, ConnectionRefusedError):
            # The driver is gone, and its watchdog may have gone with it.
            cancel_jobs(job_name, "--state=PENDING")
        raise IbexError(
            f"{socket.gethostname()} cannot reach the scheduler at {address} ({error}). "
            "If the run is still going, choose a network that the nodes share with --interface."
        ) from error


def _end_with_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    if not (line := sys.stdin.readline()):
        return
    briefing = Briefing(**json.loads(line))
    if not briefing.job_name:
        Thread(target=_end_with_input, daemon=True).start()
    resources.raise_open_file_limit()
    try:
        serve(briefing, sys.argv[1], sys.argv[2:])
    except (IbexError, ImportError, OSError, RuntimeError) as error:
        # The driver quotes the end of the log.
        raise SystemExit(
            f"{error} {'' if isinstance(error, IbexError) else error.__cause__ or ''}"
        ) from error


if __name__ == "__main__":
    main()
