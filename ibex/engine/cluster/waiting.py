"""Waits for a cluster's results while keeping watch: workers and the scheduler may vanish at any time."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from typing import TYPE_CHECKING, Any

from ibex.engine.signals import CONTINUE
from ibex.errors import IbexError

if TYPE_CHECKING:
    import distributed

TICK_SECONDS = 0.25


def fetch(task: distributed.Future) -> Future[Any]:
    """Done only when the result is here. A finished task may yet die with its worker and run again."""
    from distributed.comm import CommClosedError

    async def result() -> Any:
        try:
            return await task
        except (CancelledError, CommClosedError) as error:
            raise IbexError(f"the connection to the cluster was lost. {CONTINUE}") from error

    return asyncio.run_coroutine_threadsafe(result(), task.client.loop.asyncio_loop)


def first_done(futures: Collection[Future[Any]], watch: Callable[[], None]) -> set[Future[Any]]:
    while True:
        done, _ = wait(futures, TICK_SECONDS, FIRST_COMPLETED)
        watch()
        if done:
            return done
