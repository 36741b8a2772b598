"""Workers on the nodes of the job that the driver runs in, started with srun."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ibex.engine.cluster.attached import AttachedLauncher
from ibex.engine.cluster.choice import Slurm
from ibex.engine.cluster.logs import quote_log
from ibex.engine.cluster.plan import launcher_command
from ibex.engine.cluster.scheduler import Hub
from ibex.engine.cluster.slurm import run
from ibex.engine.cluster.slurm_site import open_site
from ibex.errors import IbexError, UsageError


def allocated_nodes(slurm: Slurm) -> dict[str, int]:
    """The cores that this job has on each of its nodes."""
    for name in ("cores", "memory", "partition", "account", "walltime", "directives"):
        if getattr(slurm, name):
            flag = "--directive" if name == "directives" else f"--{name}"
            raise UsageError(
                f"Without --jobs, --slurm uses the job that it runs in, so {flag} has no effect. "
                "Give it to sbatch, or add --jobs to submit new jobs."
            )
    if not (names := os.environ.get("SLURM_JOB_NODELIST")):
        raise UsageError("This shell lacks its job's list of nodes. Start ibex with sbatch or salloc.")
    nodes = run("scontrol", "show", "hostnames", names).split()
    return dict(zip(nodes, cores_per_node(os.environ["SLURM_JOB_CPUS_PER_NODE"]), strict=True))


def cores_per_node(text: str) -> list[int]:
    """Expand SLURM's "72(x2),36"."""
    runs = re.findall(r"(\d+)(?:\(x(\d+)\))?", text)
    return [int(cores) for cores, repeats in runs for _ in range(int(repeats or 1))]


def step_command(node: str, cores: int, preload: Sequence[str]) -> list[str]:
    return [
        "srun",
        f"--nodelist={node}",
        *("--nodes=1", "--ntasks=1", "--ntasks-per-node=1"),
        f"--cpus-per-task={cores}",
        "--overlap",  # The driver may itself be a step that holds these cores and this memory.
        *("--cpu-bind=none", "--mpi=none", "--export=ALL", "--job-name=ibex-workers"),
        *launcher_command(preload),
    ]


class AllocationPool:
    def __init__(self, hub: Hub, steps: dict[str, AttachedLauncher]) -> None:
        self.client = hub.client
        self.slots = sum(step.plan.workers for step in steps.values())
        self._scheduler = hub.scheduler
        self._steps = steps
        self._joined_before_launch = dict.fromkeys(steps, 0)

    def check(self) -> None:
        for node, step in self._steps.items():
            if step.process.poll() is None:
                continue
            joined = self._scheduler.joined[node]
            if joined == self._joined_before_launch[node]:
                raise IbexError(f"The workers on {node} could not start: {quote_log(Path(step.log.name))}")
            self._joined_before_launch[node] = joined
            step.restart()

    def note(self) -> str:
        workers = len(self._scheduler.workers)
        return f"{workers} of {self.slots} workers" if workers < self.slots else ""


@contextmanager
def allocation_pool(
    slurm: Slurm, dashboard: int | None, out: str, preload: Sequence[str]
) -> Iterator[AllocationPool]:
    nodes = allocated_nodes(slurm)
    with ExitStack() as stack:
        site = stack.enter_context(open_site(slurm, dashboard, out))
        steps = {}
        for node, cores in nodes.items():
            log = stack.enter_context((site.folder / f"{node}.log").open("ab"))
            steps[node] = step = AttachedLauncher(step_command(node, cores, preload), log)
            stack.callback(step.stop)
            step.send(site.plan(cores, group=node))
        for step in steps.values():
            stack.callback(step.release)
        yield AllocationPool(site.hub, steps)
