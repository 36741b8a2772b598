"""A server's reply, and what its status means for the next try."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

TIMEOUT_SECONDS = 60
KEPT_CONNECTIONS = 64  # To one host. It is the run that limits how many are opened.
_BUSY = {408, 429, 500, 502, 503, 504}
_ASKS_TO_WAIT = {429, 503}
# S3 answers these with status 400.
STALE_CREDENTIALS = {"ExpiredToken", "InvalidToken", "TokenRefreshRequired"}


class Interrupted(Exception):
    """A failure that may pass. The message is the cause, and holds no credentials."""


class Refused(Interrupted):
    """The server turned the request down, and may be turning all of them down."""

    def __init__(self, reply: "Reply") -> None:
        super().__init__(reply.cause)
        self.is_denial, self.asks_to_wait = reply.is_denial, reply.status in _ASKS_TO_WAIT


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]  # With lower-case names.
    read: Callable[[int], bytes] = lambda size: b""  # Raises Interrupted.
    close: Callable[[], object] = lambda: None
    explanation: str = ""

    @property
    def is_busy(self) -> bool:
        return self.status in _BUSY

    @property
    def is_denial(self) -> bool:
        """Common Crawl answers 403 to a client that asks too often, and credentials can be renewed."""
        return self.status in (401, 403) or self.explanation in STALE_CREDENTIALS

    @property
    def cause(self) -> str:
        cause = f"the server answered {self.status}"
        with suppress(ValueError):
            cause += f" {HTTPStatus(self.status).phrase}"
        return f"{cause} ({self.explanation})" if self.explanation else cause

    @property
    def retry_after(self) -> float:
        from urllib3 import Retry
        from urllib3.exceptions import InvalidHeader

        try:
            return Retry(retry_after_max=10**9).parse_retry_after(self.headers.get("retry-after", "0"))
        except (InvalidHeader, ValueError, OverflowError):
            return 0
