"""One HTTP request, within limits of size and time."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote

import aiohttp
from multidict import CIMultiDictProxy
from yarl import URL

from ibex.archive import Unreadable, decompress_as_sent
from ibex.crawl.fetching.private_addresses import AddressGuard
from ibex.crawl.frontier.urls import origin_of
from ibex.crawl.settings import Settings
from ibex.errors import UsageError
from ibex.web.links import absolute_url

MAX_REDIRECTS = 10
_CONNECT_SECONDS = 20
_IDLE_SECONDS = 5
_MAX_KEPT_ORIGINS = 200  # Idle connections are open files, of which a process often gets only 1,024.
_MAX_HEADER_BYTES = 65536
_VISIBLE_ASCII = bytes(range(0x20, 0x7F))


class FetchError(Exception):
    """There was no usable answer. Unless it is `lasting`, another try may succeed."""

    def __init__(self, cause: str, lasting: bool = False) -> None:
        super().__init__(cause)
        self.lasting = lasting


@dataclass
class Response:
    url: str
    date: str
    request_line: str
    request_headers: list[tuple[str, str]]
    protocol: str
    status: int
    reason: str
    headers: CIMultiDictProxy[str]
    body: bytes  # With transfer and content codings undone.
    cut_short: bool  # At the limit of size.

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_permanent_redirect(self) -> bool:
        return self.status in (301, 308) and self.location is not None

    @property
    def is_busy(self) -> bool:
        return self.status in (408, 429) or self.status >= 500

    @property
    def media_type(self) -> str:
        # A proxy may have joined two headers with a comma.
        return self.ascii_header("Content-Type").partition(";")[0].partition(",")[0].strip().lower()

    @property
    def is_html(self) -> bool:
        if self.media_type:
            return self.media_type in ("text/html", "application/xhtml+xml")
        return self.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")

    @property
    def location(self) -> str | None:
        """Where a redirect leads, as the server spells it."""
        if self.status not in (301, 302, 303, 307, 308) or "Location" not in self.headers:
            return None
        return absolute_url(self.ascii_header("Location"), self.url)

    @property
    def retry_after(self) -> float:
        value = self.headers.get("Retry-After", "").strip()
        try:
            if value.replace(".", "", 1).isdecimal():
                return min(float(value), 1e9)
            # The server's own clock, in case ours differs.
            now = _timestamp(self.headers["Date"]) if "Date" in self.headers else time.time()
            return _timestamp(value) - now
        except (ValueError, OverflowError):
            return 0

    def ascii_header(self, name: str) -> str:
        return quote(self.headers.get(name, ""), safe=_VISIBLE_ASCII, errors="surrogateescape")


def _timestamp(http_date: str) -> float:
    moment = parsedate_to_datetime(http_date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def proxy_url(proxy: str | None) -> URL | None:
    if not proxy:
        return None
    with suppress(ValueError):
        url = URL(proxy if "://" in proxy else f"http://{proxy}")
        if (
            url.scheme in ("http", "https")
            and url.host
            and url.port
            and url.path_qs == "/"
            and not url.fragment
        ):
            return url
    # The address is not repeated, as it may hold a password.
    raise UsageError("--proxy must look like http://[user:password@]host:port, with any / # ? in it escaped")


class Client:
    def __init__(self, settings: Settings, guard: AddressGuard) -> None:
        self._settings = settings
        self._guard = guard
        self._kept_origins: dict[str, float] = {}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=guard, limit=0, ttl_dns_cache=300, keepalive_timeout=_IDLE_SECONDS
            ),
            headers={
                "User-Agent": settings.user_agent,
                "Accept": "text/html,*/*;q=0.8",
                "Accept-Encoding": "gzip",
            },
            auto_decompress=False,  # aiohttp takes half a gzip stream for a whole one.
            proxy=proxy_url(settings.proxy),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=settings.timeout, connect=_CONNECT_SECONDS),
            middlewares=[self._send_once],
            max_line_size=_MAX_HEADER_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._session.close()

    async def get(self, url: str, max_bytes: int, headers: dict[str, str]) -> Response:
        """Raises FetchError or PrivateAddress. Redirects are not followed."""
        date = datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
        if not self._keeps_connection(url):
            headers = headers | {"Connection": "close"}
        try:
            await self._guard.check(url)
            async with self._session.get(
                URL(url, encoded=True), headers=headers, allow_redirects=False
            ) as answer:
                chunks, size = [], 0
                while size <= max_bytes and (chunk := await answer.content.readany()):
                    chunks.append(chunk)
                    size += len(chunk)
            codings = ",".join(answer.headers.getall("Content-Encoding", ()))
            body = decompress_as_sent(b"".join(chunks), codings, max_bytes + 1)
        except Unreadable as error:
            raise FetchError(str(error)) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise self._explain(error) from None
        request, version = answer.request_info, answer.version or aiohttp.HttpVersion11
        return Response(
            url=url,
            date=date,
            request_line=f"GET {request.url.raw_path_qs} HTTP/1.1",
            request_headers=[pair for pair in request.headers.items() if pair[0] != "Proxy-Authorization"],
            protocol=f"HTTP/{version.major}.{version.minor}",
            status=answer.status,
            reason=answer.reason or "",
            headers=answer.headers,
            body=body[:max_bytes],
            cut_short=max(size, len(body)) > max_bytes,
        )

    async def _send_once(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        # On its own errors aiohttp would send the request again at once, without the host's pause.
        try:
            return await send(request)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            raise self._explain(error) from None

    def _keeps_connection(self, url: str) -> bool:
        origin, now, kept = origin_of(url), time.monotonic(), self._kept_origins
        kept.pop(origin, None)
        if len(kept) >= _MAX_KEPT_ORIGINS:
            oldest = next(iter(kept))
            if now - kept[oldest] < 2 * _IDLE_SECONDS:
                return False
            del kept[oldest]
        kept[origin] = now
        return True

    def _explain(self, error: Exception) -> FetchError:
        """In our own words: the library's may quote the proxy's address with its password."""
        who = "the proxy: " if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
        match error:
            case aiohttp.ConnectionTimeoutError():
                return FetchError(f"no connection within {_CONNECT_SECONDS} s")
            case TimeoutError():
                return FetchError(f"no complete answer within {self._settings.timeout:g} s")
            case aiohttp.ClientConnectorDNSError():
                return FetchError(f"the name {error.host} was not found in the DNS")
            case aiohttp.ClientConnectorCertificateError():
                reason = getattr(error.certificate_error, "verify_message", "not trusted")
                return FetchError(f"invalid TLS certificate: {reason}", lasting=True)
            case aiohttp.ClientSSLError():
                return FetchError("the TLS handshake failed", lasting=True)
            case aiohttp.ClientHttpProxyError():
                return FetchError(f"the proxy answered HTTP {error.status}")
            case OSError(errno=int(number)) if number > 0:
                return FetchError(who + os.strerror(number).lower())
            case OSError():
                return FetchError(f"{who}the connection failed")
            case aiohttp.ServerDisconnectedError():
                return FetchError("the server closed the connection without an answer")
            case aiohttp.ClientPayloadError():
                return FetchError("the body was cut short")
            case ValueError():
                return FetchError("not a valid address", lasting=True)
        return FetchError("the answer was not valid HTTP")
