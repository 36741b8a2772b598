"""What every benchmark shares: timing a whole command, and judging figures."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import psutil

IBEX = Path(sys.executable).with_name("ibex")


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # All its processes together.
    peak_process_mb: float  # The largest one.
    stdout: str


@dataclass(frozen=True)
class Check:
    name: str
    figure: float
    target: float | None = None
    at_least: bool = True

    @property
    def met(self) -> bool:
        if self.target is None:
            return True
        return self.figure >= self.target if self.at_least else self.figure <= self.target

    def __str__(self) -> str:
        line = f"{self.name:72} {self.figure:12,.3f}"
        if self.target is None:
            return line
        bound = "at least" if self.at_least else "at most"
        return f"{line}  {bound} {self.target:g}: {'met' if self.met else 'MISSED'}"


def run(command: Sequence[object]) -> Measured:
    """Run a command to its end, and sample the memory of its process tree."""
    peak = peak_process = 0
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        before, start = os.times(), time.perf_counter()
        process = psutil.Popen([str(word) for word in command], stdout=stdout, stderr=stderr)
        with ThreadPoolExecutor(1) as pool:
            ended = pool.submit(lambda: (process.wait(), time.perf_counter()))
            # Often at first, or a short command would end unseen.
            while wait([ended], timeout=min(0.25, 0.02 + (time.perf_counter() - start) / 20)).not_done:
                with contextlib.suppress(psutil.Error):
                    sizes = [each.memory_info().rss for each in [process, *process.children(recursive=True)]]
                    peak, peak_process = max(peak, sum(sizes)), max(peak_process, *sizes)
        (code, end), after = ended.result(), os.times()
        stdout.seek(0)
        stderr.seek(0)
        if code:
            sys.stderr.write(stderr.read()[-4000:])
            raise subprocess.CalledProcessError(code, process.args)
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Measured(end - start, cpu, peak / 1e6, peak_process / 1e6, stdout.read())


def call(function: Callable[..., object], *arguments: object) -> list[str]:
    """The command that calls a function in a process of its own. Paths arrive as text."""
    name, given = function.__name__, [str(each) if isinstance(each, Path) else each for each in arguments]
    return [sys.executable, "-c", f"from {function.__module__} import {name}; {name}(*{given!r})"]


def report(checks: Iterable[Check]) -> None:
    """Print each figure beside its target as it comes, and exit with 1 if one is missed."""
    all_met = True
    for check in checks:
        print(check, flush=True)
        all_met &= check.met
    if not all_met:
        raise SystemExit(1)
