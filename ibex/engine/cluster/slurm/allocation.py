"""Workers on the nodes of the job that the driver runs in, started with srun."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Scheduler, SpecCluster

from ibex.engine.cluster.choice import Slurm
from ibex.engine.cluster.environment import worker_environment
from ibex.engine.cluster.resources import job_memory, workers_that_fit
from ibex.engine.cluster.slurm.commands import run
from ibex.engine.cluster.slurm.jobqueue import configured
from ibex.engine.cluster.slurm.logs import quote_log
from ibex.engine.cluster.slurm.node import MODULE
from ibex.engine.cluster.slurm.site import Site, open_site
from ibex.errors import IbexError, UsageError

STOP_SECONDS = 10
JOIN_SECONDS = 600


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


def step_command(slurm: Slurm, node: str, cores: int, scheduler: str) -> list[str]:
    interface = slurm.interface or configured("interface")
    return [
        "srun",
        f"--nodelist={node}",
        *("--nodes=1", "--ntasks=1", "--ntasks-per-node=1"),
        f"--cpus-per-task={cores}",
        "--overlap",  # The driver may itself be a step that holds these cores and this memory.
        *("--cpu-bind=none", "--mpi=none", "--export=ALL", "--job-name=ibex-workers"),
        *(sys.executable, "-P", "-m", MODULE, scheduler),
        f"--death-timeout={configured('death-timeout') or 60}",
        *([f"--interface={interface}"] if interface else []),
    ]


class Step:
    """One node's workers. They end when srun's input closes, which it does however the driver ends."""

    def __init__(self, slurm: Slurm, site: Site, node: str, cores: int) -> None:
        self.node, self.log = node, site.folder / f"{node}.log"
        self.workers = min((workers_that_fit(cores, memory) for memory in job_memory(cores)), default=cores)
        self._command = step_command(slurm, node, cores, site.cluster.scheduler_address)
        self._site = site
        self.start()

    def start(self) -> None:
        self._joined_before = self._site.roll.joined[self.node]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | worker_environment(),
                bufsize=0,
                start_new_session=True,  # Ctrl-C is for the driver alone.
            )
        self._send(self._site.briefing(self.workers).line())

    @property
    def has_joined(self) -> bool:
        return self._site.roll.joined[self.node] > self._joined_before

    def release(self) -> None:
        # A process that the caller forked may hold the pipe open, so the end is also spelled out.
        self._send("\n")
        assert self.process.stdin
        self.process.stdin.close()

    def wait(self, seconds: float) -> None:
        try:
            self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def _send(self, text: str) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # Its pool will find it dead, and say why.
            self.process.stdin.write(text.encode())


class AllocationPool:
    def __init__(self, site: Site, steps: list[Step]) -> None:
        self.client = site.client
        self.slots = sum(step.workers for step in steps)
        self._roll = site.roll
        self._steps = steps
        self._lost: list[str] = []
        self._staffed = time.monotonic()

    def check(self) -> None:
        for step in [step for step in self._steps if step.process.poll() is not None]:
            step.release()
            if step.has_joined:
                step.start()
                continue
            self._steps.remove(step)
            # A node that has failed in the middle of a run leaves its work to the others.
            if not (self._roll.joined[step.node] and self._steps):
                raise IbexError(f"The workers on {step.node} could not start: {quote_log(step.log)}")
            self._lost.append(step.node)
        if self._roll.present:
            self._staffed = time.monotonic()
        elif time.monotonic() - self._staffed > JOIN_SECONDS:
            raise IbexError(f"No worker has answered for {JOIN_SECONDS} s. {quote_log(self._steps[0].log)}")

    def note(self) -> str:
        workers = len(self._roll.present)
        lost = f", lost {', '.join(self._lost)}" if self._lost else ""
        return f"{workers} of {self.slots} workers{lost}" if workers < self.slots else ""


@contextmanager
def allocation_pool(
    slurm: Slurm, dashboard: int | None, out: str, preload: Sequence[str]
) -> Iterator[AllocationPool]:
    nodes, steps = allocated_nodes(slurm), []
    with open_site(slurm, dashboard, out, preload, _scheduler_alone) as site:
        try:
            for node, cores in nodes.items():
                steps.append(Step(slurm, site, node, cores))
            yield AllocationPool(site, steps)
        finally:
            for step in steps:
                step.release()
            deadline = time.monotonic() + STOP_SECONDS
            for step in steps:
                step.wait(max(deadline - time.monotonic(), 0))


def _scheduler_alone(folder: Path, options: dict[str, Any]) -> SpecCluster:
    return SpecCluster(scheduler={"cls": Scheduler, "options": options})
