"""Cookies, for the sites that give a page only after a redirect has set one.

A cookie goes along its own chain of redirects. A site gets it with every request only once a page has proved
to need it, since a link that picks a language or a currency must not change the rest of the crawl.
"""

from dataclasses import dataclass, field

from aiohttp import CookieJar
from yarl import URL

from ibex.crawl.fetching.client import Response
from ibex.crawl.frontier.urls import site_of

_MAX_OPEN_CHAINS = 10_000  # One that leaves the scope is never ended.


@dataclass
class Chain:
    """The redirects that led to a URL."""

    jar: CookieJar | None = None
    sent: dict[str, str] = field(default_factory=dict)  # The Cookie header that each of its URLs got.
    repeated: str = ""  # The last of its URLs that was asked for again with a cookie.
    is_second_try: bool = False
    first_end: str = ""  # Where the first try ended. That may be the page, and this URL only its check.
    holds_back: bool = False  # Links lead to its next URL too, so that is first asked for without cookies.


class Cookies:
    def __init__(self) -> None:
        self._open: dict[str, Chain] = {}  # By the URL that each waits for.
        self._needed: dict[str, CookieJar] = {}  # By site.
        self._walked_again: set[str] = set()

    def chain_to(self, url: str) -> Chain:
        return self._open.get(url) or Chain()

    def header(self, url: str, chain: Chain) -> str:
        jars = [jar for jar in (self._needed.get(site_of(url)), chain.jar) if jar is not None]
        values = {
            name: cookie.value
            for jar in jars
            for name, cookie in jar.filter_cookies(URL(url, encoded=True)).items()
        }
        return "; ".join(f"{name}={value}" for name, value in values.items())

    def take(self, redirect: Response, chain: Chain) -> None:
        if headers := redirect.headers.getall("Set-Cookie", None):
            if chain.jar is None:
                chain.jar = CookieJar(unsafe=True, quote_cookie=False)  # Unsafe: also for an IP address.
            chain.jar.update_cookies_from_headers(headers, URL(redirect.url, encoded=True))

    def lead_on(self, url: str, target: str, chain: Chain) -> list[str]:
        """Hand the chain to a redirect's target. Returns the earlier URLs that now deserve a second try."""
        self._open.pop(url, None)
        if chain.is_second_try:
            again, first_end = [target] if target == chain.first_end else [], ""
        else:
            changed = (each for each, sent in chain.sent.items() if self.header(each, chain) != sent)
            again, first_end = [each for each in changed if each != url], url
        self._open[target] = chain
        for each in again:
            self._open[each] = Chain(chain.jar, repeated=each, is_second_try=True, first_end=first_end)
        while len(self._open) > _MAX_OPEN_CHAINS:
            del self._open[next(iter(self._open))]
        return again

    def may_walk_again(self, redirect: str, chain: Chain) -> bool:
        """A redirect that was fetched before the chain reached it may set or check its cookie."""
        if chain.is_second_try or redirect in chain.sent or redirect in self._walked_again:
            return False
        self._walked_again.add(redirect)
        return True

    def end(self, url: str, chain: Chain) -> None:
        self._open.pop(url, None)
        if chain.repeated == url and chain.jar is not None:
            self._needed[site_of(url)] = chain.jar
