"""One Dask worker with one thread, in a process that the launcher forked."""

import asyncio
import logging
import multiprocessing
import os
import shutil
import signal
import socket
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

import dask
import distributed

from ibex.engine.cluster.plan import Plan
from ibex.engine.cluster.tuning import SETTINGS, WITHOUT_DASHBOARD

JOIN_SECONDS = 60


class Worker(distributed.Worker):
    def start_http_server(self, *args: Any, **kwargs: Any) -> None:
        """Open no HTTP port: it would answer anyone."""

    async def close(self, *args: Any, **kwargs: Any) -> Any:
        # A running task's result has nowhere to go.
        kwargs["executor_wait"] = False
        return await super().close(*args, **kwargs)


def serve(plan: Plan, host: str, memory: int, scratch: str, joined: Connection) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_launcher, args=[scratch], daemon=True).start()
    logging.getLogger("distributed").setLevel(logging.WARNING)
    dask.config.set(SETTINGS | WITHOUT_DASHBOARD | {"temporary-directory": scratch})

    async def work() -> None:
        worker = await Worker(
            f"tls://{plan.host}:{plan.port}",
            protocol="tls",
            host=host,
            security=plan.keys.security(),
            name=f"{plan.group or os.environ['SLURM_JOB_ID']}/{socket.gethostname()}/{os.getpid()}",
            nthreads=1,
            memory_limit=memory,
            death_timeout=JOIN_SECONDS,
        )
        joined.send(True)
        await worker.finished()
        os._exit(0)

    try:
        asyncio.run(work())
    except (RuntimeError, TimeoutError) as error:
        raise SystemExit(f"{error} {error.__cause__ or ''}") from error


def _end_with_launcher(scratch: str) -> None:
    launcher = multiprocessing.parent_process()
    assert launcher is not None
    launcher.join()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
