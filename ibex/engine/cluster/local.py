"""Worker processes on this machine, on loopback."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from ibex.engine.cluster.attached import AttachedLauncher
from ibex.engine.cluster.choice import Cluster
from ibex.engine.cluster.logs import last_words
from ibex.engine.cluster.network import LOOPBACK
from ibex.engine.cluster.plan import launcher_command
from ibex.engine.cluster.resources import default_workers, memory_size
from ibex.engine.cluster.tuning import quiet_dask
from ibex.errors import IbexError

if TYPE_CHECKING:
    from ibex.engine.cluster.scheduler import Hub


class LocalPool:
    def __init__(self, hub: "Hub", launcher: AttachedLauncher) -> None:
        self.client = hub.client
        self.slots = launcher.plan.workers
        self._joined = hub.scheduler.joined
        self._launcher = launcher
        self._joined_before_launch = 0

    def check(self) -> None:
        if (code := self._launcher.process.poll()) is None:
            return
        if self._joined.total() == self._joined_before_launch:
            cause = last_words(self._launcher.log) or f"exit code {code}"
            raise IbexError(f"The workers could not start: {cause}")
        self._joined_before_launch = self._joined.total()
        self._launcher.restart()

    def note(self) -> str:
        return ""


@contextmanager
def local_pool(cluster: Cluster, preload: Sequence[str]) -> Iterator[LocalPool]:
    with ExitStack() as stack:
        # First of all, so that the launcher and the driver import Dask side by side.
        launcher = AttachedLauncher(launcher_command(preload), stack.enter_context(tempfile.TemporaryFile()))
        stack.callback(launcher.stop)
        import dask

        from ibex.engine.cluster.scheduler import run_scheduler

        memory = memory_size(cluster.worker_memory, "--worker-memory") if cluster.worker_memory else None
        stack.enter_context(quiet_dask())
        # Few workers make this cheap, and it keeps each of them busy to the end.
        stack.enter_context(dask.config.set({"distributed.scheduler.work-stealing-interval": "100ms"}))
        hub = stack.enter_context(run_scheduler(LOOPBACK, cluster.dashboard))
        stack.callback(launcher.release)
        launcher.send(hub.plan(cluster.workers or default_workers(), worker_memory=memory, group="local"))
        yield LocalPool(hub, launcher)
