"""Workers consult the driver's `Pacer`, so that one clock and one count rule all requests to a server."""

from __future__ import annotations

import queue
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any, cast

from ibex.archive import Pacer, Pacing, origin_of
from ibex.engine.signals import CONTINUE
from ibex.errors import IbexError

if TYPE_CHECKING:
    from distributed import Client, Worker

_ANSWER_SECONDS = 120
# While a server answers well, a worker asks only this often. Asking costs more than fetching a record.
_FREE_SECONDS = 0.25
_WITHOUT_ANSWER = ("page_ended", "keep_robots", "stop")
_waiting: dict[str, queue.SimpleQueue[Any]] = {}  # On a worker: its calls that have no answer yet.


@contextmanager
def serving(pacer: Pacer, client: Client, topic: str) -> Iterator[None]:
    """Answer the calls of `pacing_through_driver`."""
    # The handler runs on the client's event loop, which must not wait for a worker.
    senders = ThreadPoolExecutor(8)

    def handle(event: tuple[float, list[Any]]) -> None:
        worker, call, method, arguments = event[1]
        answer = getattr(pacer, method)(*arguments)
        if call:
            senders.submit(client.run, _deliver, call, answer, workers=[worker])

    client.subscribe_topic(topic, handle)
    try:
        yield
    finally:
        senders.shutdown(wait=False, cancel_futures=True)
    client.unsubscribe_topic(topic)


def pacing_through_driver(worker: Worker, topic: str) -> Pacing:
    return cast(Pacing, _DriversPacer(worker, topic))


class _DriversPacer:
    def __init__(self, worker: Worker, topic: str) -> None:
        self._worker, self._topic = worker, topic
        self._free_until: dict[str, float] = {}  # By origin.

    def take_turn(self, uri: str) -> float | str:
        if self._is_free(uri):
            return 0
        turn, is_free = self._ask("take_turns", uri)
        if is_free:
            self._free_until[origin_of(uri)] = monotonic() + _FREE_SECONDS
        return turn

    def answered(self, uri: str) -> None:
        if not self._is_free(uri):
            self._tell("answered", uri)

    def refused(self, uri: str, *about: object) -> None:
        self._free_until.pop(origin_of(uri), None)
        self._tell("refused", uri, *about)

    def _is_free(self, uri: str) -> bool:
        return monotonic() < self._free_until.get(origin_of(uri), 0)

    def __getattr__(self, method: str) -> Any:
        return partial(self._tell if method in _WITHOUT_ANSWER else self._ask, method)

    def _tell(self, method: str, *arguments: object, call: str = "") -> None:
        self._worker.log_event(self._topic, [self._worker.address, call, method, list(arguments)])

    def _ask(self, method: str, *arguments: object) -> Any:
        call = uuid.uuid4().hex
        answers = _waiting[call] = queue.SimpleQueue()
        try:
            self._tell(method, *arguments, call=call)
            return answers.get(timeout=_ANSWER_SECONDS)
        except queue.Empty:
            raise IbexError(f"a worker got no answer from the driver. {CONTINUE}") from None
        finally:
            del _waiting[call]


def _deliver(call: str, answer: object) -> None:
    if answers := _waiting.get(call):
        answers.put(answer)
