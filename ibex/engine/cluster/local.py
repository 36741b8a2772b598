"""Dask's `LocalCluster`, on loopback."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
from distributed import Client, LocalCluster, Nanny

from ibex.engine.cluster import resources
from ibex.engine.cluster.choice import Cluster
from ibex.engine.cluster.environment import worker_environment
from ibex.engine.cluster.scheduler import LOOPBACK, first_cause, on_loop, running_cluster
from ibex.engine.cluster.tuning import sharing_memory
from ibex.engine.cluster.worker import SilentWorker
from ibex.errors import IbexError


class LocalPool:
    def __init__(self, cluster: LocalCluster, client: Client, workers: int) -> None:
        self.client, self.slots = client, workers
        self._cluster = cluster
        self._scaling = on_loop(cluster, self._scale())
        wait([self._scaling])
        self.check()

    def check(self) -> None:
        if not self._scaling.done():
            return
        if error := self._scaling.exception():
            raise IbexError(f"The workers could not start: {first_cause(error)}") from error
        # A nanny restarts its worker. Dask drops one that takes long, and replaces it only when asked.
        if len(self._cluster.workers) < self.slots:
            self._scaling = on_loop(self._cluster, self._scale())

    def note(self) -> str:
        return ""

    async def _scale(self) -> None:
        self._cluster.scale(self.slots)
        await self._cluster


@contextmanager
def local_pool(choice: Cluster, preload: Sequence[str], forking: dict[str, Any]) -> Iterator[LocalPool]:
    memory = resources.usable_memory()
    workers = choice.workers or resources.workers_that_fit(resources.usable_cores(), memory)
    # Few workers make this cheap, and it keeps each of them busy to the end.
    settings = forking | {"distributed.scheduler.work-stealing-interval": "100ms"}
    if choice.worker_memory:
        share = resources.memory_size(choice.worker_memory, "--worker-memory")
    else:
        share = resources.memory_for_workers(memory) // workers
        settings |= sharing_memory(share * workers, workers)
    start = partial(_local_cluster, share, preload)
    with dask.config.set(settings), running_cluster(start, choice.dashboard) as (cluster, client):
        yield LocalPool(cluster, client, workers)


def _local_cluster(memory: int, preload: Sequence[str], scheduler: dict[str, Any]) -> LocalCluster:
    return LocalCluster(
        n_workers=0,  # They come later, when Ctrl-C closes the cluster.
        threads_per_worker=1,
        memory_limit=memory,
        processes=True,
        worker_class=partial(Nanny, worker_class=SilentWorker),
        preload=[*dask.config.get("distributed.worker.preload"), *preload],
        env=os.environ | worker_environment(),  # The fork server may be older than this run.
        host=LOOPBACK,
        security=True,
        silence_logs=False,
        scheduler_kwargs=scheduler,
    )
