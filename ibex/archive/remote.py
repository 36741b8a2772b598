"""A remote file as one stream, opened again by range after a jump or a dropped connection."""

import random
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from time import sleep, time

from ibex.archive.log import Unreachable
from ibex.archive.source import READ_BYTES

TIMEOUT_SECONDS = 60
# Tries in a row that bring no new byte. A host that never answered is more likely mistyped than busy.
TRIES, TRIES_WITHOUT_ANSWER = 9, 3
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS, LONGEST_RETRY_AFTER_SECONDS = 0.5, 30, 300
# Readers step back a little, to look for a record's start. That must not cost a request.
_KEPT_BYTES = 4 * 2**20
_BUSY = {408, 429, 500, 502, 503, 504}


class Interrupted(Exception):
    """A failure that may pass. The message is the cause, and holds no credentials."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]  # With lower-case names.
    read: Callable[[int], bytes] = lambda size: b""  # Raises Interrupted.
    close: Callable[[], None] = lambda: None
    explanation: str = ""


class RemoteSource:
    def __init__(self, address: str, request: Callable[[str, int], Reply], etag: str | None) -> None:
        self._address, self._request = address, request
        self._reply: Reply | None = None
        self._reply_at = 0  # The offset of the reply's next byte.
        self._reply_end: int | None = None
        self._answered = False
        self._kept = bytearray()  # The bytes just before `reached`.
        self.size: int | None = None
        self.etag, self.seekable, self.reached = etag, False, 0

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
        tries = 0
        while True:
            try:
                return self._receive(min(size, READ_BYTES))
            except Interrupted as error:
                self.close()
                tries += 1
                if tries >= (TRIES if self._answered else TRIES_WITHOUT_ANSWER):
                    raise Unreachable(f"{error}, at byte {self.reached:,} ({tries} tries)") from None
                pause = min(FIRST_PAUSE_SECONDS * 2 ** (tries - 1), LONGEST_PAUSE_SECONDS)
                # The jitter keeps many workers from coming back together.
                sleep(max(pause * random.uniform(0.5, 1), error.retry_after))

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
            if not data and self.size is None:
                self.size = self._reply_at
            elif not data and self._reply_at == self._reply_end and not unwanted:
                self.close()  # The server sends ranges of a limited size.
            elif not data:
                raise Interrupted("the connection was dropped")
        return b""

    def _connect(self) -> None:
        reply = self._reply = self._request(self._address, self.reached)
        self._answered = True
        if reply.status == 416:
            self.size = self.reached
            return
        if reply.status not in (200, 206):
            raise refusal(reply)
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
            raise Unreachable("the file changed on the server while it was read")
        self.etag, self.size = etag or self.etag, self.size if size is None else size
        self.seekable = reply.status == 206 and size is not None


def refusal(reply: Reply) -> Exception:
    cause = f"the server answered {reply.status}"
    with suppress(ValueError):
        cause += f" {HTTPStatus(reply.status).phrase}"
    if reply.explanation:
        cause += f" ({reply.explanation})"
    if reply.status not in _BUSY:
        return Unreachable(cause)
    return Interrupted(
        cause, min(_seconds(reply.headers.get("retry-after", "")), LONGEST_RETRY_AFTER_SECONDS)
    )


def _differ(before: object, now: object) -> bool:
    return before is not None and now is not None and before != now


def _seconds(retry_after: str) -> float:
    try:
        return (
            int(retry_after)
            if retry_after.isdecimal()
            else parsedate_to_datetime(retry_after).timestamp() - time()
        )
    except ValueError:
        return 0
