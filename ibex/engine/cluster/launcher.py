"""Run one node's workers: `python -m ibex.engine.cluster.launcher [MODULE...] < PLAN`.

Libraries are imported once, here, and workers are forked with them in place. So a worker starts and
restarts in milliseconds, and the caller's script is never imported again. This takes the place of
Dask's nanny, which starts a new interpreter for each worker.
"""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
from importlib import import_module
from multiprocessing.connection import wait
from typing import NoReturn

from ibex.engine.cluster.plan import Plan
from ibex.errors import IbexError

CONNECT_SECONDS = 20
FAILED_STARTS_ALLOWED = 3
WATCH_SECONDS = 0.25
# Stop the largest worker just short of the limit, before the system or SLURM stops the whole job.
FATAL_MEMORY_SHARE = 0.95


class WorkerProcess:
    def __init__(self, plan: Plan, memory: int, scratch: str) -> None:
        from ibex.engine.cluster.worker import serve

        host = _own_address(plan)
        self.folder = tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True)
        forking = multiprocessing.get_context("fork")
        self.joined, tell_joined = forking.Pipe(duplex=False)
        self.process = forking.Process(target=serve, args=(plan, host, memory, self.folder.name, tell_joined))
        self.process.start()
        self._tell_joined = tell_joined  # Kept open, so that only a message makes the pipe readable.

    def memory_used(self) -> int:
        import psutil

        try:
            return psutil.Process(self.process.pid).memory_info().rss
        except psutil.Error:
            return 0

    def clear_away(self) -> None:
        self.process.join()
        self.folder.cleanup()


def enforce_memory_limit(sharers: list[WorkerProcess], limit: int) -> None:
    used = {worker: worker.memory_used() for worker in sharers}
    if sum(used.values()) > FATAL_MEMORY_SHARE * limit:
        print(f"A worker was stopped at the memory limit of {limit // 10**6}MB.", flush=True)
        max(sharers, key=used.__getitem__).process.kill()


def supervise(plan: Plan) -> None:
    """Keep the workers running until the driver ends."""
    from ibex.engine.cluster.resources import memory_for_workers

    memory = plan.worker_memory or (plan.shared_memory or memory_for_workers()) // plan.workers
    scratch = os.path.expandvars(os.path.expanduser(plan.scratch or tempfile.gettempdir()))
    os.makedirs(scratch, exist_ok=True)
    driver = [] if plan.job_name else [sys.stdin.fileno()]
    workers: list[WorkerProcess] = []
    failed_starts = 0
    try:
        while True:
            while len(workers) < plan.workers:
                workers.append(WorkerProcess(plan, memory, scratch))
            ready = wait([*driver, *(worker.process.sentinel for worker in workers)], WATCH_SECONDS)
            if driver and driver[0] in ready:
                return
            for sharers in [[worker] for worker in workers] if plan.worker_memory else [workers]:
                enforce_memory_limit(sharers, memory * len(sharers))
            for worker in [worker for worker in workers if worker.process.sentinel in ready]:
                worker.clear_away()
                workers.remove(worker)
                failed_starts = 0 if worker.joined.poll() else failed_starts + 1
                if failed_starts >= FAILED_STARTS_ALLOWED * plan.workers:
                    raise SystemExit(1)  # The workers have said why.
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for worker in workers:
            worker.process.kill()
        for worker in workers:
            worker.clear_away()


def _own_address(plan: Plan) -> str:
    """The address to listen on. Finding it also shows that the scheduler is still there."""
    from ibex.engine.cluster.network import interface_address
    from ibex.engine.cluster.slurm import cancel_jobs

    try:
        with socket.create_connection((plan.host, plan.port), CONNECT_SECONDS) as connection:
            address: str = connection.getsockname()[0]
    except OSError as error:
        if plan.job_name and isinstance(error, ConnectionRefusedError):
            # The driver is gone, and its watchdog may have gone with it.
            cancel_jobs(plan.job_name, "--state=PENDING")
        raise IbexError(
            f"{socket.gethostname()} cannot reach the scheduler at {plan.host}:{plan.port} ({error}). "
            "If the run is still going, choose a network that the nodes share with --interface."
        ) from error
    return interface_address(plan.interface) if plan.interface else address


def _exit_on_signal(number: int, frame: object) -> NoReturn:
    raise SystemExit(128 + number)


def main() -> None:
    # Nothing that is imported is garbage, and frozen objects stay shared between the forks.
    gc.disable()
    for module in ("ibex.engine.cluster.worker", *sys.argv[1:]):
        import_module(module)
    gc.freeze()
    gc.enable()
    if not (line := sys.stdin.readline().strip()):
        return
    signal.signal(signal.SIGTERM, _exit_on_signal)
    try:
        plan = Plan.parse(line)
        if plan.marker:
            from ibex.engine.cluster.marker import require_marker

            require_marker(plan.marker)
        supervise(plan)
    except (IbexError, OSError) as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
    os._exit(0)  # The driver is waiting, and an orderly exit would only free memory.
