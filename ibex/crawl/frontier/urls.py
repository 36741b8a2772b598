"""A URL in the frontier, and the parts of a normalised URL."""

from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    SEED = 0  # Also where a seed redirects to.
    PAGE = 1
    SITEMAP = 2
    GUESSED_SITEMAP = 3  # /sitemap.xml, tried when robots.txt names none. Its absence is no problem.


class Entry(NamedTuple):
    url: str
    kind: Kind
    depth: int
    cash: float
    redirects: int = 0
    tries: int = 0

    @property
    def is_page(self) -> bool:
        return self.kind <= Kind.PAGE


def origin_of(url: str) -> str:
    """Scheme, host and port: what one robots.txt rules."""
    return url[: url.index("/", len("https://"))]


def site_of(url: str) -> str:
    """Host and port. A site is the same over HTTP and HTTPS, and with or without `www.`."""
    return url.split("/", 3)[2].removeprefix("www.")
