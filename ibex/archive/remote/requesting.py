"""Requests that keep the run's pace. Those for web pages also obey robots.txt, as the crawler's do."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from http.cookiejar import CookieJar
from urllib.parse import urljoin

from ibex.archive.addresses import is_remote, is_s3, may_be_web_page, origin_of, public_uri, split_url
from ibex.archive.log import Unreachable
from ibex.archive.remote import http, s3
from ibex.archive.remote.pacing import current_pacing, wait_for_turn
from ibex.archive.remote.replies import Interrupted, Refused, Reply
from ibex.archive.remote.robots import MAX_BYTES, Robots, robots_text

_MAX_REDIRECTS = 10


def request_file(address: str, offset: int, end: int | None = None) -> Reply:
    """Raises Refused, Interrupted or Unreachable."""
    pacing, uri = current_pacing(), public_uri(address)
    wait_for_turn(lambda: pacing.take_turn(uri))
    span = _span(offset, end)
    try:
        reply = s3.request(address, span) if is_s3(address) else _following_redirects(address, span)
    except Interrupted as error:
        pacing.refused(uri, str(error), 0, False)
        raise
    if reply.is_busy or reply.is_denial:
        reply.close()
        pacing.refused(uri, reply.cause, reply.retry_after, False)
        raise Refused(reply)
    pacing.answered(uri)
    return reply


def _span(offset: int, end: int | None = None) -> str:
    return f"bytes={offset}-{'' if end is None else end - 1}"


def _following_redirects(url: str, span: str) -> Reply:
    cookies = CookieJar()
    return _redirected(url, lambda place: http.request(place, span, cookies))


def _redirected(url: str, request: Callable[[str], Reply]) -> Reply:
    for _ in range(_MAX_REDIRECTS + 1):
        reply = request(url)
        if reply.status not in (301, 302, 303, 307, 308) or not (target := _target(url, reply)):
            return reply
        reply.close()
        url = target
    return Reply(reply.status, {}, explanation=f"more than {_MAX_REDIRECTS} redirects")


def refuses_other_files(address: str) -> bool | None:
    """Whether the server also refuses a file that it should give. None if no such file is known."""
    if (witness := current_pacing().witness(public_uri(address))) is None:
        return None
    try:
        request_file(witness, 0, 1).close()
    except Interrupted:
        return True
    return False


def request_page(url: str, offset: int, *, is_robots: bool = False) -> Reply:
    """Each redirect needs its own pause and permission."""
    cookies = CookieJar()

    def request(place: str) -> Reply:
        if not may_be_web_page(place):
            return request_file(place, offset)
        return _request_in_turn(place, offset, cookies, 0 if is_robots else _crawl_delay_if_allowed(place))

    return _redirected(url, request)


def _target(url: str, redirect: Reply) -> str | None:
    try:
        # The header was decoded as Latin-1, and its bytes have to be sent back as they came.
        target = urljoin(url, redirect.headers["location"].encode("latin-1").decode(errors="surrogateescape"))
    except (KeyError, ValueError):
        return None
    return target if is_remote(target) and not is_s3(target) else None


def _request_in_turn(url: str, offset: int, cookies: CookieJar, crawl_delay: float) -> Reply:
    pacing, uri = current_pacing(), public_uri(url)
    wait_for_turn(lambda: pacing.take_page_turn(uri, crawl_delay))
    try:
        reply = http.request(url, _span(offset), cookies)
    except Interrupted as error:
        pacing.page_ended(uri)
        pacing.refused(uri, str(error), 0, True)
        raise

    def close() -> None:
        reply.close()
        pacing.page_ended(uri)

    if not reply.is_busy:
        pacing.answered(uri)
        return replace(reply, close=close)
    close()
    if reply.status != 500:  # That is mostly the fault of one page, and says little about its site.
        pacing.refused(uri, reply.cause, reply.retry_after, True)
    raise Interrupted(reply.cause)


def _crawl_delay_if_allowed(url: str) -> float:
    pacing, (bare, _, query) = current_pacing(), split_url(url)
    origin = origin_of(bare)
    if (text := pacing.robots(origin)) is None:
        text = _fetch_robots(origin)
        pacing.keep_robots(origin, text)
    rules = _parsed(text)
    if not rules.allows(f"{bare}?{query}" if query else bare):
        raise Unreachable("forbidden by robots.txt")
    return rules.delay


def _fetch_robots(origin: str) -> str:
    body = bytearray()
    try:
        with closing(request_page(f"{origin}/robots.txt", 0, is_robots=True)) as reply:
            if reply.status >= 500:
                raise Interrupted(reply.cause)
            # A 4xx answer, or redirects that lead nowhere, set no rules.
            while reply.status < 300 and len(body) <= MAX_BYTES and (more := reply.read(MAX_BYTES)):
                body += more
    except Interrupted as error:
        raise Interrupted(f"robots.txt could not be read ({error}), which forbids the whole site") from None
    return robots_text(bytes(body[:MAX_BYTES]), len(body) > MAX_BYTES)


@lru_cache(maxsize=64)
def _parsed(text: str) -> Robots:
    return Robots(text, http.AGENT, fetched=0)
