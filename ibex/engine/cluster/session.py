"""Connect to the chosen cluster for the length of one run."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Protocol

from ibex.engine.cluster.choice import Cluster
from ibex.engine.cluster.resources import raise_open_file_limit
from ibex.engine.cluster.slurm.commands import Walltime, current_job
from ibex.errors import UsageError

if TYPE_CHECKING:
    from distributed import Client


class Pool(Protocol):
    """Workers of one kind, and the client that reaches them."""

    client: "Client"
    slots: int

    def check(self) -> None: ...

    def note(self) -> str: ...


class Session:
    def __init__(self, pool: Pool) -> None:
        self.client = pool.client
        self._pool = pool
        self._walltime = Walltime()

    @property
    def slots(self) -> int:
        """Tasks that can run at once, when every expected worker has joined."""
        return self._pool.slots

    def check(self) -> None:
        """Replace lost workers, or raise IbexError if the run cannot go on. Call it about once a second."""
        self._walltime.check()
        self._pool.check()

    def note(self) -> str:
        """What the run is waiting for, if anything."""
        return self._pool.note()


@contextmanager
def connect(cluster: Cluster, out: str, preload: Sequence[str] = ()) -> Iterator[Session]:
    """Yield a session without waiting for a queue. Workers start with the `preload` modules imported."""
    raise_open_file_limit()
    with _pool(cluster, out, preload) as pool:
        yield Session(pool)


def _pool(cluster: Cluster, out: str, preload: Sequence[str]) -> AbstractContextManager[Pool]:
    if cluster.scheduler is not None:
        from ibex.engine.cluster.joined import joined_pool

        return joined_pool(cluster.scheduler, out)
    if cluster.slurm is None:
        return _local_pool(cluster, preload)
    if cluster.slurm.dry_run:
        raise UsageError("A dry run starts no workers. ibex.engine.cluster.batch_script gives its script.")
    if cluster.slurm.jobs is None and current_job():
        from ibex.engine.cluster.slurm.allocation import allocation_pool

        return allocation_pool(cluster.slurm, cluster.dashboard, out, preload)
    from ibex.engine.cluster.slurm.jobs import job_pool

    return job_pool(cluster.slurm, cluster.dashboard, out, preload)


@contextmanager
def _local_pool(cluster: Cluster, preload: Sequence[str]) -> Iterator[Pool]:
    from ibex.engine.cluster.forking import fork_server

    # First of all, so that the fork server and the driver import Dask side by side.
    with fork_server(preload) as forking:
        from ibex.engine.cluster.local import local_pool

        with local_pool(cluster, preload, forking) as pool:
            yield pool
