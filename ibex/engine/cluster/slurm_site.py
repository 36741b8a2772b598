"""What both ways of running on SLURM need: a scheduler that the nodes can reach, and a place for logs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ibex.engine.cluster.choice import Slurm
from ibex.engine.cluster.jobqueue import configured
from ibex.engine.cluster.logs import new_run_folder, private_folder
from ibex.engine.cluster.marker import marker_in
from ibex.engine.cluster.network import address_facing, interface_address
from ibex.engine.cluster.plan import Plan
from ibex.engine.cluster.scheduler import Hub, run_scheduler
from ibex.engine.cluster.slurm import run
from ibex.engine.cluster.tuning import quiet_dask

# Dask blames a task for each worker that is lost under it, and here most are lost to the walltime.
ALLOWED_FAILURES = 10
NODES_TO_TRY = 3


@dataclass(frozen=True)
class Site:
    hub: Hub
    folder: Path
    marker: str
    interface: str | None

    def plan(self, workers: int, **details: Any) -> Plan:
        scratch = configured("local-directory")
        return self.hub.plan(workers, scratch, interface=self.interface, marker=self.marker, **details)


@contextmanager
def open_site(slurm: Slurm, dashboard: int | None, out: str) -> Iterator[Site]:
    host = _scheduler_host(slurm)
    port = int(configured("scheduler-options.port") or 0)
    with ExitStack() as stack:
        stack.enter_context(quiet_dask())
        folder = stack.enter_context(private_folder(new_run_folder()))
        marker = stack.enter_context(marker_in(out))
        hub = stack.enter_context(run_scheduler(host, dashboard, port, allowed_failures=ALLOWED_FAILURES))
        yield Site(hub, folder, marker, slurm.interface or configured("interface"))


def _scheduler_host(slurm: Slurm) -> str:
    own = slurm.scheduler_interface or configured("scheduler-options.interface")
    if not own and (host := configured("scheduler-options.host")):
        return host
    if interface := own or slurm.interface or configured("interface"):
        return interface_address(interface)
    partition = slurm.partition or configured("queue")
    nodes = run(
        "sinfo", "--noheader", "--Node", "--format=%o", *([f"--partition={partition}"] if partition else [])
    )
    return address_facing(list(dict.fromkeys(nodes.split()))[:NODES_TO_TRY])
