"""One request for some bytes of a file. Connections are kept open for the next."""

import os
import re
import ssl
from base64 import b64encode
from functools import lru_cache
from http.client import HTTPException
from http.cookiejar import CookieJar
from urllib.parse import quote, unquote_to_bytes
from urllib.request import Request, getproxies, proxy_bypass

from urllib3 import PoolManager, ProxyManager, exceptions

from ibex.archive.addresses import split_url
from ibex.archive.log import Unreachable
from ibex.archive.remote.replies import KEPT_CONNECTIONS, TIMEOUT_SECONDS, Interrupted, Reply

AGENT = "ibex"
_FAULTS = (OSError, HTTPException, exceptions.HTTPError)


def request(url: str, span: str, cookies: CookieJar) -> Reply:
    """`span` is the value of the Range header. No redirect is followed."""
    bare, login, query = split_url(url)
    escaped = quote(f"{bare}?{query}" if query else bare, safe="%/:?@!$&'()*+,;=[]", errors="surrogateescape")
    escaped = re.sub("%(?![0-9a-fA-F]{2})", "%25", escaped)  # Servers refuse a % that starts no escape.
    try:
        asked = Request(escaped, headers={"Range": span, "User-Agent": AGENT})
        if login:
            asked.add_header("Authorization", _basic(login))
        cookies.add_cookie_header(asked)
        proxy = getproxies().get(asked.type)
        pools = _pools(None if not proxy or proxy_bypass(asked.host) else proxy, os.getpid())
        response = pools.urlopen(
            "GET",
            f"{asked.type}://{asked.host}{asked.selector}",  # With the host unescaped, for IDNA.
            headers=dict(asked.header_items()),
            redirect=False,
            retries=False,  # RemoteSource does the retrying, since it can go on in the middle of a body.
            preload_content=False,
            decode_content=False,
            timeout=TIMEOUT_SECONDS,
        )
    except ValueError:
        raise Unreachable("it is not a valid URL") from None
    except _FAULTS as error:
        raise _failure(error) from None
    cookies.extract_cookies(response, asked)  # type: ignore[arg-type]

    def read(size: int) -> bytes:
        try:
            return response.read1(size, decode_content=False)
        except _FAULTS as error:
            raise _failure(error) from None

    def close() -> None:
        response.close()  # A body that was read to its end has given its connection back before.
        response.release_conn()

    headers = {name.lower(): value.strip() for name, value in response.headers.items()}
    return Reply(response.status, headers, read, close)


@lru_cache(maxsize=8)
def _pools(proxy: str | None, process: int) -> PoolManager:
    """`process` is only a key: a forked process must not share its parent's connections."""
    context = ssl.create_default_context()
    if not proxy:
        return PoolManager(maxsize=KEPT_CONNECTIONS, ssl_context=context)
    bare, login, _ = split_url(proxy if "://" in proxy else f"http://{proxy}")
    headers = {"Proxy-Authorization": _basic(login)} if login else {}
    return ProxyManager(bare, proxy_headers=headers, maxsize=KEPT_CONNECTIONS, ssl_context=context)


def _basic(login: str) -> str:
    return f"Basic {b64encode(unquote_to_bytes(login)).decode()}"


def _failure(error: BaseException) -> Exception:
    """Only the system's own words are passed on: a library's or a server's may quote the URL."""
    while isinstance(error, exceptions.HTTPError) and (inner := error.__cause__ or error.__context__):
        error = inner
    if isinstance(error, ssl.SSLCertVerificationError):
        return Unreachable(f"its TLS certificate is not trusted: {error.verify_message}")
    if isinstance(error, TimeoutError):
        return Interrupted(f"no answer for {TIMEOUT_SECONDS} seconds")
    if isinstance(error, OSError) and error.strerror:
        return Interrupted(f"the connection failed: {error.strerror}")
    if str(error).startswith("Tunnel connection failed"):
        return Interrupted("the proxy refused the connection")
    return Interrupted("the connection was dropped")
