"""Connect to the chosen cluster for the length of one run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from distributed import Client, LocalCluster

from ibex.engine.cluster.choice import Cluster
from ibex.engine.cluster.resources import usable_cores


@dataclass
class Session:
    client: Client
    slots: int

    def check(self) -> None:
        """Raise IbexError if the run cannot go on."""

    def note(self) -> str:
        return ""


def batch_script(cluster: Cluster, out: str) -> str:
    raise NotImplementedError


@contextmanager
def connect(cluster: Cluster, out: str) -> Iterator[Session]:
    slots = cluster.workers or usable_cores()
    with (
        LocalCluster(
            n_workers=slots,
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,
            dashboard_address="127.0.0.1:0",
        ) as local,
        Client(local) as client,
    ):
        yield Session(client, slots)
