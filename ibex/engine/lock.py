"""One run at a time for each job and folder."""

import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import orjson

from ibex.engine.store import Store
from ibex.errors import IbexError

RENEW_SECONDS = 15
LEASE_SECONDS = 120


@contextmanager
def locked(file: Store, job_name: str, out: Store) -> Iterator[Callable[[], None]]:
    """Hold the folder. Yields a check, to be called before publishing, that it is still ours."""
    busy = IbexError(f"another `ibex {job_name}` is writing to {out}: wait for it, or stop it")
    hold = _file_lock if file.is_local else _lease
    with hold(file, busy) as check:
        yield check


def sign_of_life() -> dict[str, Any]:
    return {"host": socket.gethostname(), "pid": os.getpid(), "time": time.time()}


def is_alive(sign: dict[str, Any]) -> bool:
    import psutil

    if sign["host"] != socket.gethostname():
        return time.time() - sign["time"] < LEASE_SECONDS
    try:
        process = psutil.Process(sign["pid"])
        # A process that started after the sign was written has only been given the same number.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= sign["time"] + 2
    except psutil.NoSuchProcess:
        return False


@contextmanager
def _file_lock(file: Store, busy: IbexError) -> Iterator[Callable[[], None]]:
    from filelock import FileLock, Timeout

    file.make_parent()
    lock = FileLock(file.root)
    try:
        lock.acquire(timeout=0.5)  # A run that was just killed may need a moment to let go.
    except Timeout:
        raise busy from None
    try:
        yield lambda: None
    finally:
        lock.release()


@contextmanager
def _lease(file: Store, busy: IbexError) -> Iterator[Callable[[], None]]:
    """S3 has no locks, but it can refuse to create an object that exists."""
    owner = uuid.uuid4().hex
    released = threading.Event()

    def write(mode: str) -> None:
        file.fs.pipe_file(file.root, orjson.dumps({**sign_of_life(), "owner": owner}), mode=mode)

    def check() -> None:
        if (file.read_json() or {}).get("owner") != owner:
            raise busy

    def renew() -> None:
        while not released.wait(RENEW_SECONDS):
            with suppress(Exception):  # The next round tries again, and `check` has the last word.
                check()
                write("overwrite")

    if (holder := file.read_json()) and not is_alive(holder):
        file.remove_all()
    try:
        write("create")
    except FileExistsError:
        raise busy from None
    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield check
    finally:
        released.set()
        renewer.join()
        with suppress(IbexError):
            check()
            file.remove_all()
