"""One run at a time for each job and folder."""

import errno
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import orjson

from ibex.engine.reporting.progress import notice
from ibex.engine.store import Store
from ibex.errors import IbexError

RENEW_SECONDS = 15
LEASE_SECONDS = 120
# What Lustre, NFS and others answer when they are mounted without locks.
NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextmanager
def locked(file: Store, job_name: str, out: Store) -> Iterator[Callable[[], None]]:
    """Hold the folder. Yields a check, to be called before publishing, that it is still ours."""
    busy = f"another `ibex {job_name}` is writing to {out}: wait for it, or stop it"
    with ExitStack() as stack:
        if file.is_local and _flock(file, busy, stack):
            yield lambda: None
        else:
            lease = Store(file.fs, f"{file.root}.lease") if file.is_local else file
            yield stack.enter_context(_lease(lease, IbexError(f"{busy} (its lock is {lease})")))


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


def _flock(file: Store, busy: str, stack: ExitStack) -> bool:
    """False if the file system has no such locks."""
    from filelock import FileLock, Timeout

    file.make_parent()
    try:
        # A run that was just killed may need a moment to let go.
        stack.enter_context(FileLock(file.root, timeout=0.5, fallback_to_soft=False))
    except Timeout:
        raise IbexError(busy) from None
    except OSError as error:
        if error.errno not in NO_FLOCK:
            raise
        return False
    return True


@contextmanager
def _lease(file: Store, busy: IbexError) -> Iterator[Callable[[], None]]:
    """Without locks: a file that is made only if there is none, and renewed while the run lives."""
    owner = uuid.uuid4().hex
    released = threading.Event()

    def sign() -> dict[str, Any]:
        return {**sign_of_life(), "owner": owner}

    def check() -> None:
        if (_holder(file) or {}).get("owner") != owner:
            raise busy

    def renew() -> None:
        while not released.wait(RENEW_SECONDS):
            with suppress(Exception):  # The next round tries again, and `check` has the last word.
                check()
                file.write_json(sign(), Store(file.fs, os.path.dirname(file.root)))

    _clear_dead_holder(file)
    try:
        if file.is_local:
            with file.open("xb") as new:
                new.write(orjson.dumps(sign()))
        else:
            file.fs.pipe_file(file.root, orjson.dumps(sign()), mode="create")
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


def _holder(lease: Store) -> dict[str, Any] | None:
    try:
        return lease.read_json()
    except ValueError:
        # A file's maker may not have written it yet. An object is whole at once, so this one is no lease:
        # it came with a copy of a local folder.
        made = lease.fs.modified(lease.root).timestamp() if lease.is_local else 0
        return {"host": "another machine", "time": made}


def _clear_dead_holder(lease: Store) -> None:
    """Whether a holder on another machine lives shows only when it renews the lease, or fails to."""
    if not (holder := _holder(lease)):
        return
    if holder["host"] != socket.gethostname() and is_alive(holder):
        notice(
            f"Waiting up to {LEASE_SECONDS} s to see whether a run on {holder['host']} still holds {lease}"
        )
        while is_alive(holder) and _holder(lease) == holder:
            time.sleep(1)
    if not is_alive(holder) and _holder(lease) == holder:
        lease.remove_all()
