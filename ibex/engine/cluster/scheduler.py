"""The scheduler of a cluster that ibex starts. It runs on a thread of the driver."""

import asyncio
import ipaddress
import socket
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from typing import Any

import dask
from distributed import Client, SpecCluster

from ibex.engine.cluster.tuning import SETTINGS, WITHOUT_DASHBOARD, quiet_dask
from ibex.errors import IbexError, UsageError
from ibex.support.extras import require

LOOPBACK = "127.0.0.1"


@contextmanager
def running_cluster(
    make_cluster: Callable[[dict[str, Any]], SpecCluster], dashboard: int | None
) -> Iterator[tuple[Any, Client]]:
    """Yields the cluster that `make_cluster` makes of the options for its scheduler, and a client."""
    settings = SETTINGS | (_dashboard_settings(dashboard) if dashboard else WITHOUT_DASHBOARD)
    options = {"dashboard": bool(dashboard), "dashboard_address": f"{LOOPBACK}:{dashboard or 0}"}
    with quiet_dask(), dask.config.set(settings):
        try:
            cluster: Any = make_cluster(options)
        except RuntimeError as error:
            raise IbexError(f"Cannot start a scheduler: {first_cause(error)}") from error
        with closing(cluster):
            if not dashboard:
                # Dask opens the port even so, and it answers anyone.
                cluster.loop.add_callback(cluster.scheduler.services.pop("dashboard").stop)
            with closing(Client(cluster)) as client:
                yield cluster, client


def on_loop(cluster: Any, work: Coroutine[Any, Any, Any]) -> Future[Any]:
    """Run it on the cluster's thread, without waiting."""
    return asyncio.run_coroutine_threadsafe(work, cluster.loop.asyncio_loop)


def first_cause(error: BaseException) -> BaseException:
    return first_cause(error.__cause__) if error.__cause__ else error


def _dashboard_settings(port: int) -> dict[str, Any]:
    require("dashboard")
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        raise UsageError(f"--dashboard {port}: {error.strerror}") from error
    # Dask's default lets any web page in the user's browser read the dashboard.
    origins = [f"localhost:{port}", f"{LOOPBACK}:{port}"]
    return {"distributed.scheduler.dashboard.bokeh-application.allow_websocket_origin": origins}


def interface_address(interface: str) -> str:
    from distributed.utils import get_ip_interface

    try:
        return get_ip_interface(interface)
    except ValueError as error:
        raise UsageError(f"On {socket.gethostname()}, {error}") from error


def address_facing(nodes: Iterable[str]) -> str:
    """This machine's address on the nodes' network. A login node's name often gives its public one."""
    for node in nodes:
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as route:
            route.connect((node, 1))  # Picks a route, and sends nothing.
            address: str = route.getsockname()[0]
            if not ipaddress.ip_address(address).is_loopback:
                return address
    try:
        return socket.gethostbyname(socket.gethostname())
    except OSError as error:
        raise UsageError(f"Cannot find this machine's address ({error}). Name an --interface.") from error
