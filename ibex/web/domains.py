"""Hosts, and the sites that they belong to."""

import re
from functools import cache, lru_cache

from publicsuffixlist import PublicSuffixList

_HOST = re.compile(r"\s*[A-Za-z][\w+.-]*://(?:[^/?#@]*+@)*+(\[[^\]]*\]|[^/?#:\s]*)")


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()


def host_of(url: str) -> str:
    """The lower-case host, or "" for an address that has none. Crawled addresses never make it raise."""
    match = _HOST.match(url)
    return match[1].lower().rstrip(".") if match else ""


def registrable_domain(url: str) -> str:
    """`shop.example.co.uk` gives `example.co.uk`. An IP address or a bare host stands for itself."""
    host = host_of(url)
    if not host or host[-1].isdigit() or host[-1] == "]":
        return host
    return _site_of(host)


@lru_cache(maxsize=8)  # A site's pages often come in a row.
def _site_of(host: str) -> str:
    return _suffixes().privatesuffix(host) or host


def has_public_suffix(host: str) -> bool:
    """Whether the host ends in a top-level domain that exists."""
    return _suffixes().publicsuffix(host, accept_unknown=False) is not None
