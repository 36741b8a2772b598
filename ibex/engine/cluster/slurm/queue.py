"""One run's jobs in SLURM's queue. They share a name, and a watchdog cancels them when the driver ends."""

import os
import shlex
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path

from ibex.engine.cluster.slurm.commands import (
    SlurmError,
    cancel_command,
    closing_seconds,
    run,
    seconds_of,
    slurm_environment,
)

ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "ENDED", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
LEAVE_SECONDS = 15
# It waits for its input to end, which happens even when the driver is killed outright.
# In that case it cancels twice, as an sbatch may still have been on its way.
WATCHDOG = """
trap '' HUP INT TERM
read -r _ || {{ {cancel}; sleep 2; }}
for pause in 1 10 60 300 600; do {cancel} && break; sleep $pause; done
rm -f -- "$@"
"""


@dataclass(frozen=True)
class Job:
    id: str
    state: str = "PENDING"
    closing_time: float = inf  # When its workers should leave, ahead of its time limit.
    partitions: str = ""
    reason: str = "None"

    @property
    def ended(self) -> bool:
        return self.state in ENDED


def listed_jobs(name: str) -> dict[str, Job]:
    asked = ["--all", "--states=all", f"--user={os.getuid()}", f"--name={name}", "--format=%i|%T|%e|%l|%P|%r"]
    rows = (
        line.split("|", 5)
        for line in run("squeue", "--noheader", *asked, SLURM_TIME_FORMAT="%s").splitlines()
    )
    return {id: Job(id, state, _closing_time(end, limit), *rest) for id, state, end, limit, *rest in rows}


def _closing_time(end: str, limit: str) -> float:
    seconds = seconds_of(limit)
    return int(end) - closing_seconds(seconds) if end.isdecimal() and seconds is not None else inf


def log_pattern(folder: Path) -> str:
    return str(folder).replace("%", "%%") + "/%j.log"


@contextmanager
def clearing_queue(name: str, leftovers: Sequence[str]) -> Iterator[None]:
    """Afterwards the jobs are cancelled and the `leftovers` removed, however the driver ends."""
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", WATCHDOG.format(cancel=shlex.join(cancel_command(name))), "sh", *leftovers],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=slurm_environment(),
        start_new_session=True,
    )
    try:
        yield
    finally:
        deadline = time.monotonic() + LEAVE_SECONDS
        with suppress(SlurmError, subprocess.TimeoutExpired):
            watchdog.communicate(b"\n", LEAVE_SECONDS)
            # No worker may still be writing when the caller moves on.
            while time.monotonic() < deadline and not all(job.ended for job in listed_jobs(name).values()):
                time.sleep(0.25)
