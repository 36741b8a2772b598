"""SLURM's commands, and the clock of the job that this process runs in."""

import os
import re
import shutil
import subprocess
import time
from contextlib import suppress

from ibex.errors import IbexError, UsageError

ANSWER_SECONDS = 120


class SlurmError(IbexError):
    """A command failed. The message is SLURM's own."""


def slurm_environment() -> dict[str, str]:
    # A user's own defaults for these commands would hide jobs, or ask questions.
    defaults = ("SQUEUE_", "SCANCEL_", "SINFO_")
    return {name: value for name, value in os.environ.items() if not name.startswith(defaults)}


def run(*command: str, **variables: str) -> str:
    require_command(command[0])
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=slurm_environment() | variables,
            timeout=ANSWER_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SlurmError(f"{command[0]} gave no answer in {ANSWER_SECONDS} s.") from None
    if done.returncode:
        raise SlurmError(" ".join(done.stderr.split()) or f"{command[0]} exited with {done.returncode}.")
    return done.stdout


def require_command(name: str) -> None:
    if not shutil.which(name):
        raise UsageError(f"--slurm needs SLURM's commands, and {name} is not on the PATH.")


def cancel_command(name: str) -> list[str]:
    return ["scancel", f"--user={os.getuid()}", f"--name={name}"]


def cancel_jobs(name: str, *filters: str) -> None:
    with suppress(IbexError):
        run(*cancel_command(name), *filters)


def current_job() -> str | None:
    return os.environ.get("SLURM_JOB_ID")


def seconds_of(duration: str) -> int | None:
    """Seconds in squeue's [[days-]hours:]minutes:seconds. None for UNLIMITED and the like."""
    if not (match := re.fullmatch(r"(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+)", duration)):
        return None
    days, hours, minutes, seconds = map(int, match.groups("0"))
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def closing_seconds(limit: int) -> int:
    """How long before a job's time limit its work stops."""
    return min(max(limit // 20, 15), 120)


class Walltime:
    """Stops a run before SLURM kills the job that it runs in."""

    # The limit can be changed while the job runs.
    ASK_EVERY_SECONDS = 60

    def __init__(self) -> None:
        self._job = current_job()
        self._next_look = 0.0

    def check(self) -> None:
        if not self._job or time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + self.ASK_EVERY_SECONDS
        # The end, not the time left, which misses an end that was brought forward.
        asked = ["--noheader", "--states=RUNNING", f"--jobs={self._job}", "--format=%A %e %l"]
        try:
            answer = run("squeue", *asked, SLURM_TIME_FORMAT="%s")
        except IbexError:
            return  # A container may have the job's variables without SLURM's commands.
        # One job of an array has the array's number, and so gets a line for each of them.
        own = re.search(rf"(?m)^{re.escape(self._job)} (\d+) (\S+)", answer)
        if not own or (limit := seconds_of(own[2])) is None:
            return
        left = int(int(own[1]) - time.time())
        margin = closing_seconds(limit)
        if left <= margin:
            raise IbexError(
                f"Stopped {max(left, 0)} s before job {self._job} reaches its walltime. "
                "Finished work is kept: submit the same command again to continue."
            )
        self._next_look = min(self._next_look, time.monotonic() + left - margin)
