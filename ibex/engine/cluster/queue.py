"""One run's jobs in SLURM's queue. They share a name, and a watchdog cancels them when the driver ends."""

import os
import re
import shlex
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ibex.engine.cluster.slurm import SlurmError, cancel_command, run, seconds_of, slurm_environment

ENDED = {
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "ENDED", "FAILED"),
    *("NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"),
}
LEAVE_SECONDS = 15
# It waits for its input to end, which happens even when the driver is killed outright.
WATCHDOG = """
trap '' HUP INT TERM
read -r _
for pause in 1 10 60 300 600; do {cancel} && break; sleep $pause; done
rm -f -- "$@"
"""


@dataclass(frozen=True)
class Job:
    id: str
    state: str = "PENDING"
    seconds: int = 0
    partitions: str = ""
    reason: str = "None"

    @property
    def ended(self) -> bool:
        return self.state in ENDED


@dataclass(frozen=True)
class Queue:
    script: str
    folder: Path
    watchdog_pipe: int
    unset: Sequence[str]  # Variables that sbatch must not see.

    def submit(self) -> Job:
        # These outrank the script and the environment, where a user's own name or log may be set.
        options = [f"--job-name={self.folder.name}", f"--output={log_pattern(self.folder)}"]
        try:
            # While sbatch holds the pipe, the watchdog waits, and so cannot miss the job.
            answer = run(
                "sbatch",
                "--parsable",
                *options,
                text=self.script,
                keep_open=[self.watchdog_pipe],
                **dict.fromkeys(self.unset),
            )
        except SlurmError as error:
            raise SlurmError(f"SLURM refused the job: {error}") from None
        if not (number := re.search(r"(?m)^\d+(?=;|$)", answer)):
            raise SlurmError(f"sbatch gave no job number: {answer!r}")
        return Job(number[0])

    def jobs(self) -> dict[str, Job]:
        mine = [f"--user={os.getuid()}", f"--name={self.folder.name}"]
        listing = run("squeue", "--noheader", "--all", "--states=all", *mine, "--format=%i|%T|%M|%P|%r")
        rows = (line.split("|", 4) for line in listing.splitlines())
        return {id: Job(id, state, seconds_of(used) or 0, *rest) for id, state, used, *rest in rows}

    def cancel(self, job: Job) -> None:
        with suppress(SlurmError):
            run("scancel", job.id)

    def log_of(self, job: Job) -> Path:
        return self.folder / f"{job.id}.log"


def log_pattern(folder: Path) -> str:
    return str(folder).replace("%", "%%") + "/%j.log"


@contextmanager
def own_queue(script: str, folder: Path, leftovers: Sequence[str], unset: Sequence[str]) -> Iterator[Queue]:
    """Afterwards the jobs are cancelled and the `leftovers` removed, however the driver ends."""
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", WATCHDOG.format(cancel=shlex.join(cancel_command(folder.name))), "sh", *leftovers],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=slurm_environment(),
        start_new_session=True,
    )
    assert watchdog.stdin
    queue = Queue(script, folder, watchdog.stdin.fileno(), unset)
    try:
        yield queue
    finally:
        deadline = time.monotonic() + LEAVE_SECONDS
        with suppress(SlurmError, subprocess.TimeoutExpired):
            watchdog.communicate(b"\n", LEAVE_SECONDS)
            # No worker may still be writing when the caller moves on.
            while time.monotonic() < deadline and not all(job.ended for job in queue.jobs().values()):
                time.sleep(0.25)
