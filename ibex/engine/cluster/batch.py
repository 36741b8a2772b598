"""The batch script of a worker job. dask-jobqueue writes it, from the flags and Dask's configuration."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import dask

from ibex.engine.cluster.allocation import allocated_nodes, step_command
from ibex.engine.cluster.choice import Cluster, Slurm
from ibex.engine.cluster.jobqueue import SLURMJob, configured
from ibex.engine.cluster.logs import new_run_folder
from ibex.engine.cluster.plan import launcher_command, worker_environment
from ibex.engine.cluster.queue import log_pattern
from ibex.engine.cluster.resources import memory_size
from ibex.engine.cluster.slurm import current_job
from ibex.errors import UsageError

EXAMPLE = "--slurm --jobs 10 --cores 8 --memory 16GB"
PLAN_FILE = "plan.json"
UNTRACKABLE = re.compile(r"(?m)^#SBATCH\s+(-[MaW]|--(?:clusters?|array|wait)(?![\w-]))")


@dataclass(frozen=True)
class JobSize:
    cores: int
    memory: int

    @classmethod
    def of(cls, slurm: Slurm) -> "JobSize":
        cores, memory = slurm.cores or configured("cores"), slurm.memory or configured("memory")
        if not cores or not memory:
            raise UsageError(f"--slurm needs the cores and memory of a job, as in: {EXAMPLE}")
        if not str(cores).isdecimal():
            raise UsageError(f"jobqueue.slurm.cores in Dask's configuration must be a number, not {cores}.")
        return cls(int(cores), memory_size(memory, "--memory", int(cores)))


class WorkerJob(SLURMJob):
    """Runs ibex's launcher in place of `dask worker`."""

    def __init__(self, slurm: Slurm, folder: Path, preload: Sequence[str]) -> None:
        size = JobSize.of(slurm)
        exports = [f"export {name}={shlex.quote(value)}" for name, value in worker_environment().items()]
        # The log directory is part of `folder`, and a dry run must not create it.
        with dask.config.set({"jobqueue.slurm.log-directory": None}):
            super().__init__(
                job_name=folder.name,
                cores=size.cores,
                processes=size.cores,
                memory=size.memory,
                queue=slurm.partition,
                account=slurm.account,
                walltime=slurm.walltime or _configured_walltime(),
                job_extra_directives=[
                    f"--output={shlex.quote(log_pattern(folder))}",
                    *_lines("job-extra-directives"),
                    *(text.removeprefix("#SBATCH").strip() for text in slurm.directives),
                ],
                job_script_prologue=[*exports, *_lines("job-script-prologue")],
            )
        if untracked := UNTRACKABLE.search(str(self.job_header)):
            raise UsageError(
                f"ibex cannot keep track of jobs that are submitted with {untracked[1]}. "
                "Use --jobs for more jobs, and SLURM_CLUSTERS in the environment for another cluster."
            )
        command = launcher_command(preload, configured("python") or sys.executable)
        self._command_template = f"exec {shlex.join(command)} < {shlex.quote(str(folder / PLAN_FILE))}"


def batch_script(cluster: Cluster) -> str:
    """What a run would submit or, inside an allocation, the steps that it would start."""
    slurm = cluster.slurm or Slurm()
    if slurm.jobs is None and current_job():
        return "\n".join(shlex.join(step_command(*node, ())) for node in allocated_nodes(slurm).items())
    return WorkerJob(slurm, new_run_folder(), ()).job_script().rstrip()


def outranked_variables(slurm: Slurm) -> list[str]:
    """sbatch prefers its variables to a script's lines, so a default in .bashrc would beat a flag."""
    flags = {"partition": slurm.partition, "account": slurm.account, "time": slurm.walltime}
    options = [name for name, value in flags.items() if value]
    options += re.findall(r"(?<!\S)--([\w-]+)", " ".join(slurm.directives))
    names = ["TIMELIMIT" if option == "time" else option.upper().replace("-", "_") for option in options]
    # Workers are told their memory, and jobs that wait or multiply cannot be tracked.
    return [f"SBATCH_{name}" for name in (*names, "MEM_PER_NODE", "WAIT", "ARRAY_INX")]


def _lines(key: str) -> list[str]:
    value = configured(key) or []
    return [value] if isinstance(value, str) else list(value)


def _configured_walltime() -> str | None:
    walltime = configured("walltime")
    # YAML reads 12:00:00 as the number 43200, which SLURM would take for minutes.
    if isinstance(walltime, int):
        raise UsageError("Put quotes round jobqueue.slurm.walltime in Dask's configuration: '12:00:00'.")
    return walltime
