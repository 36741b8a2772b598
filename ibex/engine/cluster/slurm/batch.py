"""A worker job, as dask-jobqueue writes and submits it, from the flags and Dask's configuration."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask
from distributed import Status

from ibex.engine.cluster.choice import Cluster, Slurm
from ibex.engine.cluster.environment import worker_environment
from ibex.engine.cluster.resources import MIB, memory_size
from ibex.engine.cluster.slurm.allocation import allocated_nodes, step_command
from ibex.engine.cluster.slurm.commands import current_job
from ibex.engine.cluster.slurm.jobqueue import SLURMJob, configured
from ibex.engine.cluster.slurm.logs import new_run_folder
from ibex.engine.cluster.slurm.node import MODULE
from ibex.engine.cluster.slurm.queue import log_pattern
from ibex.errors import UsageError

EXAMPLE = "--slurm --jobs 10 --cores 8 --memory 16GB"
BRIEFING_FILE = "briefing.json"
UNTRACKABLE = re.compile(r"(?m)^#SBATCH\s+(-[MaW]|--(?:clusters?|array|wait)(?![\w-]))")
MEMORY_PER_CPU = re.compile(r"--mem-per-cpu[= ]\s*(\S+)")
SCHEDULER_TO_COME = "tls://SCHEDULER:PORT"


@dataclass(frozen=True)
class JobSize:
    cores: int
    memory: int
    memory_per_cpu: int | None  # For a site that wants memory asked for in this way.

    @classmethod
    def of(cls, slurm: Slurm) -> "JobSize":
        cores = slurm.cores or configured("cores")
        own, sites = _memory_per_cpu(slurm.directives), _memory_per_cpu(_lines("job-extra-directives"))
        if not cores or not (own or slurm.memory or sites or configured("memory")):
            raise UsageError(f"--slurm needs the cores and memory of a job, as in: {EXAMPLE}")
        if not str(cores).isdecimal():
            raise UsageError(f"jobqueue.slurm.cores in Dask's configuration must be a number, not {cores}.")
        cpus = int(configured("job-cpu") or cores)
        if per_cpu := own or (None if slurm.memory else sites):
            memory = cpus * memory_size(per_cpu, "--mem-per-cpu")
        else:
            memory = memory_size(slurm.memory or configured("memory"), "--memory", int(cores))
        return cls(int(cores), memory, memory // cpus if own or sites else None)


class WorkerJob(SLURMJob):
    """Keeps sbatch's refusal, which dask-jobqueue would only log."""

    job_id_regexp = r"(?m)^(?P<job_id>\d+)(?=;|$)"

    def __init__(self, *args: Any, submit_command: str, **options: Any) -> None:
        # The logs are in the run's folder, which a dry run must not create. Nodes expand the other.
        with dask.config.set({f"jobqueue.slurm.{key}": None for key in ("log-directory", "local-directory")}):
            super().__init__(*args, **options)
        self.submit_command = submit_command
        self.refusal = ""
        if untracked := UNTRACKABLE.search(str(self.job_header)):
            raise UsageError(
                f"ibex cannot keep track of jobs that are submitted with {untracked[1]}. "
                "Use --jobs for more jobs, and SLURM_CLUSTERS in the environment for another cluster."
            )

    async def start(self) -> None:
        try:
            await super().start()
        except (OSError, RuntimeError, ValueError) as error:
            self.refusal = " ".join(str(error).rpartition("stderr:")[2].split())
            self.status = Status.running

    async def close(self) -> None:
        await super().close()
        self.status = Status.closed


def job_options(slurm: Slurm, folder: Path) -> dict[str, Any]:
    """The arguments of `WorkerJob`. What is None comes from Dask's configuration."""
    size = JobSize.of(slurm)
    given = [*_lines("job-extra-directives"), *(text.removeprefix("#SBATCH") for text in slurm.directives)]
    directives = [text for line in given if (text := MEMORY_PER_CPU.sub("", line).strip())]
    skipped = _lines("job-directives-skip")
    if size.memory_per_cpu:  # sbatch refuses the two together.
        directives.append(f"--mem-per-cpu={-(-size.memory_per_cpu // MIB)}M")
        skipped.append("--mem=")
    exports = [f"export {name}={shlex.quote(value)}" for name, value in worker_environment().items()]
    # These outrank the script and the environment, where a user's own name or log may be set.
    sbatch = ["sbatch", "--parsable", f"--job-name={folder.name}", f"--output={log_pattern(folder)}"]
    return {
        "job_name": folder.name,
        "cores": size.cores,
        "processes": size.cores,
        "memory": size.memory,
        "queue": slurm.partition,
        "account": slurm.account,
        "walltime": slurm.walltime or _configured_walltime(),
        "interface": slurm.interface,
        "job_extra_directives": [f"--output={shlex.quote(log_pattern(folder))}", *directives],
        "job_directives_skip": skipped,
        "job_script_prologue": [*exports, *_lines("job-script-prologue")],
        "python": f"exec {shlex.quote(configured('python') or sys.executable)} -P",
        "worker_command": MODULE,
        "worker_extra_args": [*_lines("worker-extra-args"), "<", shlex.quote(str(folder / BRIEFING_FILE))],
        "submit_command": shlex.join(
            ["env", *(f"-u{name}" for name in _outranked_variables(slurm)), *sbatch]
        ),
    }


def batch_script(cluster: Cluster) -> str:
    """What a run would submit or, inside an allocation, the steps that it would start."""
    slurm = cluster.slurm or Slurm()
    if slurm.jobs is None and current_job():
        nodes = allocated_nodes(slurm).items()
        return "\n".join(shlex.join(step_command(slurm, *node, SCHEDULER_TO_COME)) for node in nodes)
    return WorkerJob(SCHEDULER_TO_COME, "ibex", **job_options(slurm, new_run_folder())).job_script().rstrip()


def _outranked_variables(slurm: Slurm) -> list[str]:
    """sbatch prefers its variables to a script's lines, so a default in .bashrc would beat a flag."""
    flags = {"partition": slurm.partition, "account": slurm.account, "time": slurm.walltime}
    options = [name for name, value in flags.items() if value]
    options += re.findall(r"(?<!\S)--([\w-]+)", " ".join(slurm.directives))
    names = ["TIMELIMIT" if option == "time" else option.upper().replace("-", "_") for option in options]
    # Workers are told their memory, and jobs that wait or multiply cannot be tracked.
    return [f"SBATCH_{name}" for name in (*names, "MEM_PER_NODE", "MEM_PER_CPU", "WAIT", "ARRAY_INX")]


def _memory_per_cpu(directives: Sequence[str]) -> str | None:
    sizes = MEMORY_PER_CPU.findall(" ".join(directives))
    # To SLURM, a bare number is megabytes.
    return sizes[-1] + "M" * sizes[-1].isdecimal() if sizes else None


def _lines(key: str) -> list[str]:
    value = configured(key) or []
    return [value] if isinstance(value, str) else list(value)


def _configured_walltime() -> str | None:
    walltime = configured("walltime")
    # YAML reads 12:00:00 as the number 43200, which SLURM would take for minutes.
    if isinstance(walltime, int):
        raise UsageError("Put quotes round jobqueue.slurm.walltime in Dask's configuration: '12:00:00'.")
    return walltime
