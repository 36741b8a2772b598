"""When each server may be asked. A run has one `Pacer`, which all its threads and workers consult."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Protocol

from ibex.archive.addresses import origin_of, public_uri
from ibex.archive.log import Unreachable
from ibex.archive.remote.robots import LIFETIME
from ibex.support.politeness import HOST_PATIENCE_SECONDS, PAGE_DELAY_SECONDS

SLOW_PAUSE_SECONDS = 1.0  # Between two requests to a server that has begun to refuse.
_REFUSALS_TO_SLOW_DOWN, _REFUSALS_TO_TELL, _ANSWERS_TO_SPEED_UP = 2, 10, 10
_PAGE_REFUSALS_TO_LEAVE = 15  # Five pages, with three tries each.
_LONGEST_PAGE_WAIT_SECONDS = 600
_FORGET_SECONDS = 120  # After so long without a request, earlier refusals say nothing about a server.
_WITNESSES = 5


class Pacing(Protocol):
    """Files are named by their public URI, since a worker's calls pass through the scheduler's log."""

    def expect(self, addresses: Iterable[str], *, given_before: bool = False) -> None:
        """Only for the driver, since an address may hold credentials."""

    def take_turn(self, uri: str) -> float | str:
        """0 if a request may start now, else the seconds to wait, or why the server is no longer asked."""

    def take_page_turn(self, uri: str, crawl_delay: float) -> float | str: ...

    def page_ended(self, uri: str) -> None:
        """The pause before the next page counts from here."""

    def answered(self, uri: str) -> None: ...

    def refused(self, uri: str, cause: str, retry_after: float, is_page: bool) -> None: ...

    def witness(self, uri: str) -> str | None:
        """The address of a file that the server should give. If it does not, it refuses all files."""

    def robots(self, origin: str) -> str | None: ...

    def keep_robots(self, origin: str, text: str) -> None: ...

    def patience(self) -> float: ...

    def stop(self, cause: str) -> None: ...


@dataclass
class _Server:
    last_request: float = -float("inf")
    not_before: float = 0
    refusals: int = 0  # Since it was last at full speed.
    refusals_in_a_row: int = 0
    answers_in_a_row: int = 0
    refusing_since: float = 0
    given_up: str = ""


@dataclass
class _Files:
    """What a run knows of the files on one server."""

    witnesses: deque[str] = field(default_factory=lambda: deque(maxlen=_WITNESSES))
    has_given_one: bool = False


class Pacer:
    def __init__(
        self,
        patience: float = HOST_PATIENCE_SECONDS,
        page_delay: float = PAGE_DELAY_SECONDS,
        tell: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.refusal = ""  # Set once a server of archives has refused for longer than the patience.
        self._stopped = ""
        self._patience, self._page_delay, self._tell = patience, page_delay, tell
        self._lock = threading.Lock()
        self._servers: dict[str, _Server] = defaultdict(_Server)
        self._files: dict[str, _Files] = defaultdict(_Files)
        self._addresses: dict[str, str] = {}
        self._robots: dict[str, tuple[str, float]] = {}

    def expect(self, addresses: Iterable[str], *, given_before: bool = False) -> None:
        """Name the run's archives, from which the witnesses are drawn."""
        for address in addresses:
            self._addresses[uri := public_uri(address)] = address
            self._add_witness(uri, given_before)

    def patience(self) -> float:
        return self._patience

    def stop(self, cause: str) -> None:
        self._stopped = cause

    def take_turn(self, uri: str, pause: float = 0) -> float | str:
        with self._lock:
            server, now = self._server(uri), monotonic()
            if cause := self._stopped or server.given_up:
                return cause
            if server.refusals >= _REFUSALS_TO_SLOW_DOWN:
                pause = max(pause, SLOW_PAUSE_SECONDS)
            if (wait := max(server.not_before, server.last_request + pause) - now) > 0:
                return wait
            server.last_request = now
            return 0

    def take_turns(self, uri: str) -> tuple[float | str, bool]:
        """As `take_turn`, and whether the server answers so well that more requests may follow unasked."""
        turn = self.take_turn(uri)
        with self._lock:
            return turn, not turn and self._server(uri).answers_in_a_row >= _ANSWERS_TO_SPEED_UP

    def take_page_turn(self, uri: str, crawl_delay: float) -> float | str:
        if crawl_delay > _LONGEST_PAGE_WAIT_SECONDS:
            return f"robots.txt asks for a pause of {crawl_delay:,.0f} s between pages"
        return self.take_turn(uri, max(crawl_delay, self._page_delay))

    def page_ended(self, uri: str) -> None:
        with self._lock:
            self._server(uri).last_request = monotonic()

    def answered(self, uri: str) -> None:
        with self._lock:
            server = self._server(uri)
            server.refusals_in_a_row = 0
            server.answers_in_a_row += 1
            if server.answers_in_a_row >= _ANSWERS_TO_SPEED_UP:
                server.refusals = 0
            if uri in self._addresses:
                self._add_witness(uri, was_given=True)

    def refused(self, uri: str, cause: str, retry_after: float, is_page: bool) -> None:
        with self._lock:
            server, now = self._server(uri), monotonic()
            if not server.refusals_in_a_row:
                server.refusing_since = now
            server.refusals += 1
            server.refusals_in_a_row += 1
            server.answers_in_a_row = 0
            server.not_before = max(server.not_before, now + retry_after)
            if retry_after > 0:
                cause += f", and asks for a pause of {retry_after:,.0f} s"
            if not is_page:
                self._judge_archive_server(server, origin_of(uri), cause)
            elif (
                server.refusals_in_a_row >= _PAGE_REFUSALS_TO_LEAVE
                or retry_after > _LONGEST_PAGE_WAIT_SECONDS
            ):
                server.given_up = f"its site is left to a later run: {cause}"

    def witness(self, uri: str) -> str | None:
        with self._lock:
            files = self._files[origin_of(uri)]
            # A few files that were never given are more likely forbidden than held back for a while.
            if not files.has_given_one and len(files.witnesses) < _WITNESSES:
                return None
            files.witnesses.rotate(-1)
            return self._addresses[files.witnesses[-1]]

    def robots(self, origin: str) -> str | None:
        text, expires = self._robots.get(origin, ("", -float("inf")))
        return text if monotonic() < expires else None

    def keep_robots(self, origin: str, text: str) -> None:
        self._robots[origin] = text, monotonic() + LIFETIME

    def _judge_archive_server(self, server: _Server, origin: str, cause: str) -> None:
        if max(server.not_before, monotonic()) - server.refusing_since >= self._patience:
            server.given_up = f"{origin} refuses requests for longer than {self._patience:g} s ({cause})"
            self.refusal = self.refusal or server.given_up
        elif server.refusals_in_a_row == _REFUSALS_TO_TELL:
            self._tell(
                f"{origin} refuses requests ({cause}). "
                f"Asking at most once a second, for up to {self._patience:g} s"
            )

    def _server(self, uri: str) -> _Server:
        origin = origin_of(uri)
        server = self._servers[origin]
        if monotonic() - max(server.last_request, server.not_before) > _FORGET_SECONDS:
            server = self._servers[origin] = _Server(server.last_request)
        return server

    def _add_witness(self, uri: str, was_given: bool) -> None:
        files = self._files[origin_of(uri)]
        if uri in files.witnesses:
            files.witnesses.remove(uri)
        files.witnesses.appendleft(uri)
        files.has_given_one |= was_given


# Outside a run, such as in a script that calls `read_pages`, the process has one of its own.
_current: ContextVar[Pacing] = ContextVar("pacing", default=Pacer())  # noqa: B039
current_pacing = _current.get


@contextmanager
def paced_by(pacing: Pacing) -> Iterator[None]:
    token = _current.set(pacing)
    try:
        yield
    finally:
        _current.reset(token)


def wait_for_turn(take: Callable[[], float | str]) -> None:
    while turn := take():
        if isinstance(turn, str):
            raise Unreachable(turn)
        sleep(min(turn, 1))  # Meanwhile the run may stop.


@contextmanager
def request_threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that keep the caller's pace."""
    pacing = current_pacing()
    with ThreadPoolExecutor(count, initializer=_current.set, initargs=(pacing,)) as threads:
        try:
            yield threads
        except BaseException:
            pacing.stop("the run was stopped")  # Or Ctrl-C would wait until their patience ends.
            threads.shutdown(cancel_futures=True)
            pacing.stop("")  # A script may catch the error, and go on with the process's own pacer.
            raise
