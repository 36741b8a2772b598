"""A launcher at the end of a pipe. The pipe closes however the driver ends, and the workers end with it."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from ibex.engine.cluster.plan import Plan, worker_environment

STOP_SECONDS = 10


class AttachedLauncher:
    def __init__(self, command: Sequence[str], log: IO[bytes]) -> None:
        self.command = command
        self.log = log
        self._start()

    def _start(self) -> None:
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=self.log,
            env=os.environ | worker_environment(),
            bufsize=0,
            start_new_session=True,  # Ctrl-C is for the driver alone.
        )

    def send(self, plan: Plan) -> None:
        self.plan = plan
        assert self.process.stdin
        with suppress(BrokenPipeError):  # Its pool will find it dead, and say why.
            self.process.stdin.write(plan.line().encode())

    def restart(self) -> None:
        self.stop()
        self._start()
        self.send(self.plan)

    def release(self) -> None:
        """Tell it to end, without waiting."""
        assert self.process.stdin
        if not self.process.stdin.closed:
            # A process that the caller forked may hold the pipe open, so the end is also spelled out.
            with suppress(BrokenPipeError):
                self.process.stdin.write(b"\n")
            self.process.stdin.close()

    def stop(self) -> None:
        self.release()
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
