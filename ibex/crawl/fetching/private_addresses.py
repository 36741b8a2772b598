"""Keeps a crawl away from private and loopback addresses, except for the seeds that lie there."""

import ipaddress
import socket
import sqlite3
from contextlib import suppress
from functools import lru_cache

from aiohttp.abc import AbstractResolver, ResolveResult

from ibex.crawl.frontier.urls import site_of
from ibex.web import host_of

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddress(Exception):
    def __init__(self, target: str = "") -> None:
        named = f" ({target})" if target else ""
        super().__init__(f"leads to a private or loopback address{named}; give it as a seed if you mean it")


@lru_cache(maxsize=4096)
def _is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        # These forms carry an IPv4 address, which is where the packets end up.
        carried = (
            ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        )
        if carried is None and ip.is_site_local:
            return False
        ip = carried or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


class AddressGuard(AbstractResolver):
    """The client's resolver, so that the addresses checked are the very ones connected to.

    The first answer for a seed's host says for good whether it is private: a public seed cannot turn.
    """

    def __init__(self, db: sqlite3.Connection, resolver: AbstractResolver, proxy_host: str | None) -> None:
        self._db = db
        self._resolver = resolver
        self._proxy_host = proxy_host
        self._is_seed_host = lru_cache(maxsize=16384)(self._look_up_seed_host)

    def add_seed(self, url: str) -> None:
        """For a new host, call before the first request."""
        self._db.execute("INSERT OR IGNORE INTO seed_hosts VALUES (?, ?, NULL)", (host_of(url), site_of(url)))

    def follow_seed(self, source: str, target: str) -> None:
        """A seed, or its robots.txt, may redirect to another port of its host, as from HTTP to HTTPS."""
        if host_of(source) == host_of(target) and self._is_seed_site(source):
            self.add_seed(target)

    async def check(self, url: str) -> None:
        """Raise PrivateAddress in the cases that `resolve` does not get to see."""
        host = host_of(url)
        if self._is_seed_host(host) and not self._is_seed_site(url) and await self._is_private_seed(host):
            raise PrivateAddress  # Another port of a private seed's host.
        if _literal(host) or self._proxy_host:
            # A name that cannot be resolved here may be known to the proxy alone.
            with suppress(OSError, UnicodeError):
                await self._allowed_addresses(host)

    async def may_lead(self, source: str, target: str) -> bool:
        """False for a link or redirect from a public site to a private seed's host."""
        source_host, target_host = host_of(source), host_of(target)
        if source_host == target_host or not self._is_seed_host(target_host):
            return True
        private = await self._is_private_seed(target_host)
        # A seed whose name does not resolve yet may still prove private.
        if private or (private is None and not self._proxy_host):
            return bool(await self._is_private_seed(source_host))
        return True

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        if host == self._proxy_host:
            return await self._resolver.resolve(host, port, family)
        return await self._allowed_addresses(host, port, family)

    async def close(self) -> None:
        await self._resolver.close()

    async def _allowed_addresses(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        if literal := _literal(host):
            answers = [ResolveResult(hostname=host, host=literal, port=port, family=family, proto=0, flags=0)]
        else:
            answers = await self._resolver.resolve(host, port, family)
        public = [answer for answer in answers if _is_public(answer["host"])]
        host = host.rstrip(".")
        self._db.execute(
            "UPDATE seed_hosts SET private = ? WHERE host = ? AND private IS NULL", (not public, host)
        )
        if self._known_privacy(host):
            return answers
        if not public:
            raise PrivateAddress
        return public

    async def _is_private_seed(self, host: str) -> int | None:
        """None while that is not known."""
        if not self._is_seed_host(host):
            return False
        if self._known_privacy(host) is None:
            with suppress(OSError, UnicodeError, PrivateAddress):
                await self._allowed_addresses(host)
        return self._known_privacy(host)

    def _known_privacy(self, host: str) -> int | None:
        return self._db.execute("SELECT max(private) FROM seed_hosts WHERE host = ?", (host,)).fetchone()[0]

    def _look_up_seed_host(self, host: str) -> bool:
        return self._db.execute("SELECT 1 FROM seed_hosts WHERE host = ?", (host,)).fetchone() is not None

    def _is_seed_site(self, url: str) -> bool:
        query = "SELECT 1 FROM seed_hosts WHERE host = ? AND site = ?"
        return self._db.execute(query, (host_of(url), site_of(url))).fetchone() is not None


def _literal(host: str) -> str | None:
    # A normalised URL spells an IPv4 address in one way only, and no name ends in a number.
    return host.strip("[]") if host.endswith("]") or host.rpartition(".")[2].isdigit() else None
