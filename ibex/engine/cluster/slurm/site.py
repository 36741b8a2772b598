"""What both ways of running on SLURM need: a scheduler that the nodes can reach, and a place for logs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dask
from distributed import Client, Scheduler, SchedulerPlugin, Security, SpecCluster

from ibex.engine.cluster.choice import Slurm
from ibex.engine.cluster.marker import marker_in
from ibex.engine.cluster.scheduler import address_facing, interface_address, running_cluster
from ibex.engine.cluster.slurm.commands import run
from ibex.engine.cluster.slurm.jobqueue import configured
from ibex.engine.cluster.slurm.logs import new_run_folder, private_folder
from ibex.engine.cluster.slurm.node import Briefing

# Dask blames a task for each worker that is lost under it, and here most are lost with their jobs.
ALLOWED_FAILURES = 10
NODES_TO_TRY = 3


class Roll(SchedulerPlugin):
    """The workers of each job or node, and the tasks that they have finished."""

    def __init__(self) -> None:
        self.joined: Counter[str] = Counter()
        self.present: dict[str, str] = {}  # The job or node of each address.
        self.finished: set[int] = set()  # By hash. One that is run again is no progress.

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self.present[worker] = group = str(scheduler.workers[worker].name).partition("/")[0]
        self.joined[group] += 1

    def remove_worker(self, scheduler: Scheduler, worker: str, **details: Any) -> None:
        self.present.pop(worker, None)

    def transition(self, key: Any, start: str, finish: str, *args: Any, **details: Any) -> None:
        if finish == "memory":
            self.finished.add(hash(key))

    def workers_of(self, group: str) -> list[str]:
        return [address for address, its_group in self.present.copy().items() if its_group == group]


@dataclass(frozen=True)
class Site:
    cluster: Any
    client: Client
    roll: Roll
    folder: Path
    marker: str
    briefing: Callable[..., Briefing]


@contextmanager
def open_site(
    slurm: Slurm,
    dashboard: int | None,
    out: str,
    preload: Sequence[str],
    make_cluster: Callable[[Path, dict[str, Any]], SpecCluster],
) -> Iterator[Site]:
    """`make_cluster` is given the run's folder and the options for its scheduler."""
    roll, tls = Roll(), _tls_settings(Security.temporary())
    own = {
        "host": _scheduler_host(slurm),
        "port": int(configured("scheduler-options.port") or 0),
        "protocol": "tls",
        "allowed_failures": ALLOWED_FAILURES,
        "plugins": [roll],
    }

    def start(options: dict[str, Any]) -> SpecCluster:
        # As settings, since dask-jobqueue would copy a `security` argument to files that outlive a kill.
        with dask.config.set(tls):
            return make_cluster(folder, options | own)

    with ExitStack() as stack:
        folder = stack.enter_context(private_folder(new_run_folder()))
        marker = stack.enter_context(marker_in(out))
        cluster, client = stack.enter_context(running_cluster(start, dashboard))
        scratch = configured("local-directory") or dask.config.get("temporary-directory")
        briefing = partial(Briefing, tls, marker, list(preload), scratch and str(scratch))
        yield Site(cluster, client, roll, folder, marker, briefing)


def _tls_settings(security: Security) -> dict[str, Any]:
    settings = {"require-encryption": True}
    for role in ("scheduler", "worker", "client"):
        tls = security.get_tls_config_for_role(role)
        settings |= {
            "tls.ca-file": tls["ca_file"],
            f"tls.{role}.cert": tls["cert"],
            f"tls.{role}.key": tls["key"],
        }
    return {f"distributed.comm.{name}": value for name, value in settings.items()}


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
