"""One URL, from robots.txt to the recorded answer."""

import time
from dataclasses import dataclass, field

from ibex.archive.remote import robots
from ibex.archive.remote.robots import Robots
from ibex.crawl.fetching.client import MAX_REDIRECTS, Client, FetchError, Response
from ibex.crawl.fetching.cookies import Chain, Cookies
from ibex.crawl.fetching.hosts import Host, Hosts, Resting
from ibex.crawl.fetching.private_addresses import AddressGuard, PrivateAddress
from ibex.crawl.frontier.queue import Follow, Frontier, Stage
from ibex.crawl.frontier.scope import Scope
from ibex.crawl.frontier.urls import Entry, Kind, origin_of
from ibex.crawl.reading import sitemaps
from ibex.crawl.reading.responses import Reading, read
from ibex.crawl.settings import Settings
from ibex.crawl.storage.recorder import Recorder
from ibex.crawl.storage.state import State
from ibex.web import host_of
from ibex.web.links import normalize_url

TRIES = 3
_SITEMAP_CASH = 0.5  # Half a seed's: links say more about importance than a list of everything does.


class _Busy(FetchError):
    def __init__(self, response: Response) -> None:
        super().__init__(f"{'the proxy answered ' if response.status == 407 else ''}HTTP {response.status}")
        # A 500 is mostly the fault of one page, and says little about the host.
        self.blames_page = response.status == 500


class _Forbidden(Exception):
    pass


class _NoRobots(FetchError):
    """While robots.txt is unreachable or answers 5xx, nothing else on its site is asked for."""


@dataclass
class Visitor:
    settings: Settings
    state: State
    scope: Scope
    frontier: Frontier
    recorder: Recorder
    hosts: Hosts
    guard: AddressGuard
    client: Client
    cookies: Cookies = field(default_factory=Cookies)

    async def visit(self, entry: Entry, host: Host) -> bool:
        """Return False if the host has to rest. The URL then goes on waiting, or has been given up."""
        chain = self.cookies.chain_to(entry.url)
        try:
            response = await self._fetch(entry, host, chain)
            reading = read(entry, response, self.settings)
            await self._bar_private_links(entry, reading)
        except Resting as resting:
            self.hosts.save(host, not_before=resting.until)
            return False
        except FetchError as error:
            self._failed(entry, host, error)
            return False
        except (_Forbidden, PrivateAddress) as refusal:
            kind = "robots" if isinstance(refusal, _Forbidden) else "private"
            with self.state.transaction():
                self.recorder.give_up(entry, Stage.REFUSED, kind, str(refusal))
                self.hosts.save(host)
            return True
        host.failed_in_a_row = 0
        with self.state.transaction():
            if response.cut_short:
                cause = f"larger than the limit of {self._max_bytes(entry) / 1e6:g} MB"
                self.recorder.give_up(entry, Stage.FAILED, "limit", cause)
            else:
                self._pass_on_cookies(entry, reading, chain)
                self.recorder.record(entry, response, reading)
            if host.ready_at > time.time():
                self.hosts.save(host)
        return True

    def _pass_on_cookies(self, entry: Entry, reading: Reading, chain: Chain) -> None:
        if reading.outcome == "redirect" and reading.links:
            target = reading.links[0][0]
            chain.holds_back = self.frontier.knows(target)
            if self.recorder.redirects_for_now(target) and self.cookies.may_walk_again(target, chain):
                self.recorder.ask_again(target)
            for url in self.cookies.lead_on(entry.url, target, chain):
                self.recorder.ask_again(url)
        else:
            self.cookies.end(entry.url, chain)

    def _max_bytes(self, entry: Entry) -> int:
        return int(self.settings.max_size * 1e6) if entry.is_page else sitemaps.MAX_BYTES

    async def _fetch(self, entry: Entry, host: Host, chain: Chain) -> Response:
        rules = await self._rules(entry, host)
        url, max_bytes = entry.url, self._max_bytes(entry)
        cookie, in_reserve = self.cookies.header(url, chain), ""
        if chain.holds_back:
            cookie, in_reserve = self.cookies.header(url, Chain()), cookie
        asked: list[tuple[str, str]] = []
        while True:
            if not rules.allows(url):
                raise _Forbidden("forbidden by robots.txt")
            headers = self.recorder.conditions(entry.url) | ({"Cookie": cookie} if cookie else {})
            response = await self._request(url, max_bytes, headers, midway=bool(asked))
            asked.append((url, cookie))
            chain.sent[entry.url] = cookie
            if not (url := response.location or ""):
                return response
            self.cookies.take(response, chain)
            if len(asked) == 1 and in_reserve not in ("", cookie):
                url = entry.url
            cookie = self.cookies.header(url, chain)
            # A redirect that only adds a session ID or a cookie would be lost in the frontier.
            if normalize_url(url) != entry.url or (url, cookie) in asked or len(asked) > MAX_REDIRECTS:
                return response
            chain.repeated = entry.url
            with self.state.transaction():
                self.recorder.keep(response)

    async def _request(self, url: str, max_bytes: int, headers: dict[str, str], midway: bool) -> Response:
        host = self.hosts.get(host_of(url))
        async with self.hosts.turn(host, midway):
            response = await self.client.get(url, max_bytes, headers)
        if not response.ok and "Retry-After" in response.headers:
            host.rest(response.retry_after)
            self.hosts.save(host)
        if response.is_busy or response.status == 407:
            raise _Busy(response)
        return response

    def _failed(self, entry: Entry, host: Host, error: FetchError) -> None:
        with self.state.transaction():
            if origin_of(entry.url) not in host.unreachable:
                host.back_off(entry.tries)
                self.hosts.save(host)
            if entry.tries + 1 < TRIES and not error.lasting:
                self.frontier.count_try(entry.url)
                return
            self.recorder.give_up(entry, Stage.FAILED, "unreachable", str(error))
            if isinstance(error, _NoRobots):
                host.unreachable[origin_of(entry.url)] = str(error)
            elif not (isinstance(error, _Busy) and error.blames_page):
                host.failed_in_a_row += 1
            if host.is_down:
                self.state.report(host.name, "host", f"left after several pages in a row failed: {error}")

    async def _rules(self, entry: Entry, host: Host) -> Robots:
        origin = origin_of(entry.url)
        async with host.robots_lock:
            if origin in host.unreachable:
                raise _NoRobots(host.unreachable[origin], lasting=True)
            rules = host.robots.get(origin)
            if rules is None or rules.expires < time.time():
                query = "SELECT text, fetched FROM robots WHERE origin = ? AND fetched > ?"
                row = self.state.db.execute(query, (origin, time.time() - robots.LIFETIME)).fetchone()
                rules = (
                    Robots(row[0], self.settings.product, row[1]) if row else await self._ask(entry, origin)
                )
                host.obey(origin, rules)
        return rules

    async def _ask(self, entry: Entry, origin: str) -> Robots:
        """Fetch robots.txt, and enter the sitemaps of a seed's site."""
        url, responses = f"{origin}/robots.txt", list[Response]()
        try:
            while len(responses) <= MAX_REDIRECTS:
                responses.append(await self._request(url, robots.MAX_BYTES, {}, midway=bool(responses)))
                url = responses[-1].location or ""
                if not url:
                    break
                if not await self.guard.may_lead(origin, url):
                    raise PrivateAddress
                self.guard.follow_seed(responses[-1].url, url)
        except _Busy as error:
            raise _NoRobots(f"robots.txt could not be read ({error}), which forbids the whole site") from None
        except FetchError as error:
            raise _NoRobots(str(error), error.lasting) from None
        except PrivateAddress:
            raise PrivateAddress(url if responses else "") from None
        last, now = responses[-1], time.time()
        # A 4xx answer, or redirects that lead nowhere, set no rules.
        text = robots.robots_text(last.body, last.cut_short) if last.ok else ""
        rules = Robots(text, self.settings.product, now)
        named = filter(None, (normalize_url(address, origin) for address in rules.sitemaps))
        listed = [url for url in named if await self.guard.may_lead(origin, url)]
        entries = [Entry(url, Kind.SITEMAP, 0, _SITEMAP_CASH / len(listed)) for url in listed]
        with self.state.transaction():
            for response in responses:
                self.recorder.keep(response)
            self.state.db.execute("REPLACE INTO robots VALUES (?, ?, ?)", (origin, now, text))
            if self.scope.is_home(entry.url):
                guess = Entry(f"{origin}/sitemap.xml", Kind.GUESSED_SITEMAP, 0, _SITEMAP_CASH)
                self.frontier.add(entries or [guess])
        return rules

    async def _bar_private_links(self, entry: Entry, reading: Reading) -> None:
        own = origin_of(entry.url) + "/"
        others = {origin_of(url) for url, _, _ in reading.links if not url.startswith(own)}
        barred = {origin for origin in others if not await self.guard.may_lead(own, origin)}
        if reading.outcome == "redirect" and reading.links:
            if barred:
                raise PrivateAddress(reading.links[0][0])
            if entry.kind == Kind.SEED:
                self.guard.follow_seed(entry.url, reading.links[0][0])
        if barred:
            reading.links = [
                (url, text, Follow.NO if origin_of(url) in barred else follow)
                for url, text, follow in reading.links
            ]
