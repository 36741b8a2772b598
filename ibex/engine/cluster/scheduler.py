"""A Dask scheduler on a thread of the driver, open only to holders of its temporary key."""

import logging
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import dask
import distributed
from distributed.comm import get_address_host_port
from distributed.utils import LoopRunner, sync

from ibex.engine.cluster.keys import Keys
from ibex.engine.cluster.network import LOOPBACK
from ibex.engine.cluster.plan import Plan
from ibex.engine.cluster.tuning import SETTINGS, WITHOUT_DASHBOARD
from ibex.errors import IbexError, UsageError
from ibex.extras import require


class Scheduler(distributed.Scheduler):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.joined: Counter[str] = Counter()
        self.add_plugin(_Roll(self.joined))

    def start_http_server(self, routes: Any, dashboard_address: Any, *args: Any, **kwargs: Any) -> None:
        # Dask would open the port even with the dashboard off, and it answers anyone.
        if dashboard_address:
            super().start_http_server(routes, dashboard_address, *args, **kwargs)


class _Roll(distributed.SchedulerPlugin):
    """Counts the workers that have ever joined from each job or node."""

    def __init__(self, joined: Counter[str]) -> None:
        self.joined = joined

    def add_worker(self, scheduler: distributed.Scheduler, worker: str) -> None:
        self.joined[str(scheduler.workers[worker].name).partition("/")[0]] += 1


@dataclass(frozen=True)
class Hub:
    scheduler: Scheduler
    client: distributed.Client
    keys: Keys

    def plan(self, workers: int, scratch: str | None = None, **details: Any) -> Plan:
        scratch = scratch or dask.config.get("temporary-directory")
        host, port = get_address_host_port(self.scheduler.address)
        return Plan(host, port, self.keys, workers, scratch=scratch and str(scratch), **details)


@contextmanager
def run_scheduler(host: str, dashboard: int | None, port: int = 0, **options: Any) -> Iterator[Hub]:
    keys = Keys.generate()
    settings = SETTINGS | (_dashboard_settings(dashboard) if dashboard else WITHOUT_DASHBOARD)

    async def start() -> Scheduler:
        address = dashboard and f"{LOOPBACK}:{dashboard}"
        return await Scheduler(
            host=host,
            port=port,
            protocol="tls",
            security=keys.security(),
            dashboard_address=address,
            **options,
        )

    with ExitStack() as stack:
        stack.enter_context(dask.config.set(settings))
        thread = LoopRunner()
        thread.start()
        stack.callback(thread.stop)
        try:
            scheduler = sync(thread.loop, start)
        except RuntimeError as error:
            raise IbexError(f"Cannot start a scheduler on {host}: {error.__cause__ or error}") from error
        stack.callback(logging.getLogger("distributed.scheduler").removeHandler, scheduler._deque_handler)
        stack.callback(sync, thread.loop, scheduler.close)
        client = distributed.Client(scheduler.address, security=keys.security(), loop=thread.loop)
        stack.callback(client.close)
        yield Hub(scheduler, client, keys)


def _dashboard_settings(port: int) -> dict[str, Any]:
    require("dashboard")
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        raise UsageError(f"--dashboard {port}: {error.strerror}") from error
    # Dask's default lets any web page in the user's browser read the dashboard.
    origins = [f"localhost:{port}", f"{LOOPBACK}:{port}"]
    return {"distributed.scheduler.dashboard.bokeh-application.allow_websocket_origin": origins}
