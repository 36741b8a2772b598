"""A remote file as one stream, opened again by range after a jump or a dropped connection."""

import re
from contextlib import closing
from time import sleep

from tenacity import (
    RetryCallState,
    RetryError,
    Retrying,
    retry_if_exception_type,
    wait_exponential,
    wait_random_exponential,
)

from ibex.archive.formats.media import declared
from ibex.archive.log import Unreachable
from ibex.archive.remote.pacing import current_pacing
from ibex.archive.remote.replies import Interrupted, Refused, Reply
from ibex.archive.remote.requesting import refuses_other_files, request_file, request_page
from ibex.archive.source import READ_BYTES

# Tries in a row that bring no new byte. A host that never answered is more likely mistyped than busy.
TRIES, TRIES_WITHOUT_ANSWER, TRIES_WHEN_DENIED = 9, 3, 2
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 30
# Half of a pause is random, which keeps many workers from coming back together.
_HALF_PAUSE = {"multiplier": FIRST_PAUSE_SECONDS / 2, "max": LONGEST_PAUSE_SECONDS / 2}
_PAUSE = wait_exponential(**_HALF_PAUSE) + wait_random_exponential(**_HALF_PAUSE)
# Readers step back a little, to look for a record's start. That must not cost a request.
_KEPT_BYTES = 4 * 2**20
_CHANGED = "the file changed on the server while it was read"


class RangeSource:
    """Each read is a request for just those bytes."""

    seekable = True

    def __init__(self, address: str) -> None:
        self._address, self.reached = address, 0
        self.size: int | None = None
        self.etag: str | None = None

    def read(self, offset: int, size: int) -> bytes:
        with closing(RemoteSource(self._address, self.etag, False, offset, offset + size)) as stream:
            data = stream.read(offset, size)
        self.size, self.etag, self.reached = self.size or stream.size, stream.etag, offset + len(data)
        return data

    def close(self) -> None:
        """No request outlasts its read."""


class RemoteSource:
    def __init__(
        self, address: str, etag: str | None, may_be_page: bool, start: int = 0, end: int | None = None
    ) -> None:
        self._address, self._may_be_page, self._end = address, may_be_page, end
        self._reply: Reply | None = None
        self._reply_at = 0  # The offset of the reply's next byte.
        self._reply_end: int | None = None
        self._furthest_end: int | None = None  # Of the replies that did not say how long they are.
        self._answered = self._others_were_given = False
        self._kept = bytearray()  # The bytes just before `reached`.
        self.size: int | None = None
        self.etag, self.seekable, self.reached = etag, False, start
        self.content_type: bytes | None = None
        self.states_size = False

    def read(self, offset: int, size: int) -> bytes:
        if self.size is not None and offset >= self.size:
            return b""
        if not self.reached - len(self._kept) <= offset <= self.reached + READ_BYTES:
            if self.seekable or offset < self.reached:
                self.close()
            self._kept.clear()
            self.reached = offset
        while self.reached < offset + size and (more := self._next(offset + size - self.reached)):
            self._kept += more
            self.reached += len(more)
        first = offset - (self.reached - len(self._kept))
        data = bytes(memoryview(self._kept)[first : first + size])
        del self._kept[:-_KEPT_BYTES]
        return data

    def close(self) -> None:
        if self._reply:
            self._reply.close()
            self._reply = None

    def _next(self, size: int) -> bytes:
        self._others_were_given = False
        retrying = Retrying(
            sleep,
            stop=self._gives_up,
            wait=_PAUSE,
            retry=retry_if_exception_type(Interrupted),
            after=lambda _: self.close(),
        )
        try:
            return retrying(self._receive, min(size, READ_BYTES))
        except RetryError as failure:
            error, tries = failure.last_attempt.exception(), failure.last_attempt.attempt_number
            raise Unreachable(f"{error}, at byte {self.reached:,} ({tries} tries)") from None

    def _gives_up(self, state: RetryCallState) -> bool:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, Interrupted)
        ends_a_round = state.attempt_number % self._tries_after(error) == 0
        return ends_a_round and not self._is_worth_waiting(error, state.idle_for)

    def _tries_after(self, error: Interrupted) -> int:
        if isinstance(error, Refused):
            return TRIES_WHEN_DENIED if error.is_denial else TRIES
        return TRIES if self._answered else TRIES_WITHOUT_ANSWER

    def _is_worth_waiting(self, error: Interrupted, waited: float) -> bool:
        """A server that refuses all files is waited for, until the run's patience with it ends."""
        if not isinstance(error, Refused):
            return False
        refuses_all = refuses_other_files(self._address)
        if error.asks_to_wait and waited < current_pacing().patience():
            return True
        if refuses_all is None:
            return error.asks_to_wait
        # It may have only just begun to give files again, so this one gets another round of tries.
        given_before, self._others_were_given = self._others_were_given, not refuses_all
        return refuses_all or not given_before

    def _receive(self, size: int) -> bytes:
        while self.size is None or self.reached < self.size:
            if self._reply is None:
                self._connect()
                continue
            unwanted = self.reached - self._reply_at  # From a server that ignores ranges.
            data = self._reply.read(min(unwanted, READ_BYTES) or size)
            self._reply_at += len(data)
            if data and not unwanted:
                return data
            if data:
                self._compare_with_kept(data)
            elif self._reply_at == self._reply_end and not unwanted:
                self.close()  # The server sends ranges of a limited size.
            elif self.size is None:
                self._end_unsized(self._reply)
            else:
                raise Interrupted("the connection was dropped")
        return b""

    def _compare_with_kept(self, resent: bytes) -> None:
        """Without an ETag, only the bytes show that this is still the same file."""
        end = len(self._kept) - (self.reached - self._reply_at)
        if end > 0 and not resent.endswith(self._kept[max(end - len(resent), 0) : end]):
            raise Unreachable(_CHANGED)

    def _end_unsized(self, reply: Reply) -> None:
        """A closed connection looks like the end of the file, which is where two replies end alike."""
        is_chunked = "chunked" in reply.headers.get("transfer-encoding", "").lower()
        # A page may be another one each time that it is asked for.
        is_page = self._may_be_page and declared(self.content_type)[2] is not None
        furthest = self._furthest_end
        if is_chunked or is_page or self._reply_at == furthest:
            self.size = self._reply_at
        elif furthest is None or self._reply_at > furthest:
            self._furthest_end = self._reply_at
            self.close()
        else:
            raise Interrupted("the connection was dropped")

    def _connect(self) -> None:
        if self._may_be_page:
            reply = self._reply = request_page(self._address, self.reached)
        else:
            reply = self._reply = request_file(self._address, self.reached, self._end)
        self._answered = True
        if reply.status == 416:
            self.size = self.reached
            return
        if reply.status not in (200, 206):
            raise Unreachable(reply.cause)
        length = reply.headers.get("content-length", "")
        size, self._reply_at, self._reply_end = int(length) if length.isdecimal() else None, 0, None
        if reply.status == 206:
            span = re.match(r"bytes[ =](\d+)-(\d+)/(\d*)", reply.headers.get("content-range", ""))
            if not span or not int(span[1]) <= self.reached <= int(span[2]):
                raise Unreachable("the server sent another range than the one asked for")
            self._reply_at, self._reply_end = int(span[1]), int(span[2]) + 1
            size = int(span[3]) if span[3] else None
        etag = reply.headers.get("etag") or reply.headers.get("last-modified")
        if _differ(self.etag, etag) or _differ(self.size, size):
            raise Unreachable(_CHANGED)
        self.etag, self.size = etag or self.etag, self.size if size is None else size
        self.seekable = reply.status == 206 and size is not None
        self.states_size = size is not None
        self.content_type = reply.headers.get("content-type", "").encode("latin-1", "replace")


def _differ(before: object, now: object) -> bool:
    return before is not None and now is not None and before != now
