"""Makes SIGTERM unwind a run as Ctrl-C does, and holds both back while tables are swapped."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from ibex.errors import IbexError

CLEAN_UP_SECONDS = 10
INTERRUPTED = "interrupted"
CONTINUE = "Finished work is kept, and the same command continues from there"


class _Terminated(BaseException):
    """Not an Exception, which would be taken for the fault of a page."""


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    deaf_until = 0.0

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal deaf_until
        if time.monotonic() >= deaf_until:  # One that follows at once must not cut the clean-up short.
            deaf_until = time.monotonic() + CLEAN_UP_SECONDS
            raise _Terminated

    try:
        with _handled(stop, signal.SIGTERM):
            yield
    except _Terminated:
        raise IbexError(f"stopped by SIGTERM. {CONTINUE}") from None


def why_stopped(error: BaseException) -> str:
    """For `ibex status`."""
    if isinstance(error, IbexError | OSError):
        return str(error)
    return repr(error) if isinstance(error, Exception) else INTERRUPTED


@contextmanager
def uninterrupted() -> Iterator[None]:
    held: list[int] = []
    with _handled(lambda number, _: held.append(number), signal.SIGINT, signal.SIGTERM):
        yield
    if held:
        signal.raise_signal(held[0])


@contextmanager
def _handled(handler: Callable[[int, FrameType | None], None], *numbers: int) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        numbers = ()  # Only the main thread gets signals.
    earlier = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, usual in earlier.items():
            signal.signal(number, usual or signal.SIG_DFL)
