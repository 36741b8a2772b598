"""One page, as the index keeps it."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from ibex.web import host_of
from ibex.web.links import absolute_url

FIELDS = ("title", "h1", "url", "anchors", "text")
LONGEST_TITLE = 500
LONGEST_TEXT = 2_000_000
DEEPEST_FOLDER = 16


class Document(NamedTuple):
    key: str  # One spelling of the address, or else the ID. Links point at it.
    id: str
    url: str
    title: str
    h1: str
    text: str
    language: str | None
    date: str

    def fields(self, anchors: Sequence[str]) -> tuple[str, ...]:
        """The texts of FIELDS."""
        address = unquote(self.url.partition("://")[2].removeprefix("www.")) if self.url else ""
        return self.title, self.h1, address, " ".join(anchors), self.text


class Incoming(NamedTuple):
    """What other pages add to one."""

    anchors: Sequence[str] = ()
    copies: Sequence[tuple[str, str]] = ()  # The ID and URL of each duplicate.


def site_labels(url: str) -> list[str]:
    """What `site:` finds the page by: its host, each domain above it, and the host with its first folders."""
    host = host_of(url if url.isascii() else absolute_url(url) or url)
    labels = host.split(".")
    folders = unquote(url.partition("?")[0].partition("#")[0]).lower().split("/")[3:][:DEEPEST_FOLDER]
    paths = [
        "/".join([host.removeprefix("www."), *folders[: n + 1]]) for n in range(len(folders)) if folders[n]
    ]
    return [".".join(labels[n:]) for n in range(len(labels))] + paths if host else []
