"""Makes SIGTERM unwind a run as Ctrl-C does, and holds both back while tables are swapped."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from ibex.errors import IbexError

CONTINUE = "Finished work is kept, and the same command continues from there"


class _Terminated(BaseException):
    """Not an Exception, which would be taken for the fault of a page."""


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    def stop(number: int, frame: FrameType | None) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A second one must not cut the clean-up short.
        raise _Terminated

    try:
        with _handled(stop, signal.SIGTERM):
            yield
    except _Terminated:
        raise IbexError(f"stopped by SIGTERM. {CONTINUE}") from None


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
