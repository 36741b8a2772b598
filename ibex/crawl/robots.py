"""What a site asks of crawlers: robots.txt (RFC 9309), and the directives of single pages."""

import re

from protego import Protego

from ibex.crawl.client import Response
from ibex.web import Element

MAX_BYTES = 1024 * 1024  # The RFC asks for at least 500 KiB.
LIFETIME = 24 * 3600
_VALUED_DIRECTIVES = ("max-", "unavailable_after")


class Robots:
    def __init__(self, text: str, product: str, fetched: float) -> None:
        self._rules = Protego.parse(text)
        self._product = product
        self.expires = fetched + LIFETIME
        self.sitemaps = list(self._rules.sitemaps)
        rate = self._rules.request_rate(product)
        self.delay = max(self._rules.crawl_delay(product) or 0, rate.seconds / rate.requests if rate else 0)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._product)


def rules_in(response: Response) -> str:
    """The text of robots.txt. A 4xx answer, or redirects that lead nowhere, set no rules."""
    if not response.ok:
        return ""
    # Half a line could allow more than the whole one.
    body = response.body.rpartition(b"\n")[0] if response.cut_short else response.body
    return body.decode("utf-8-sig", errors="replace")


def page_directives(response: Response, tree: Element | None, product: str) -> set[str]:
    """The words, such as noindex and nofollow, of the X-Robots-Tag headers and meta tags meant for us."""
    values = []
    for header in response.headers.getall("X-Robots-Tag", ()):
        addressee = product
        for part in header.lower().split(","):
            named = re.match(r"\s*([a-z_][\w-]*)\s*:(.*)", part)
            if named and not named[1].startswith(_VALUED_DIRECTIVES):
                addressee, part = named[1], named[2]
            if addressee == product:
                values.append(part)
    for meta in tree.iter("meta") if tree is not None else ():
        if meta.get("name", "").strip().lower() in ("robots", product):
            values.append(meta.get("content", "").lower())
    # The "none" of max-image-preview:none is no directive.
    words = set(re.findall(r"[\w-]+(?:\s*:\s*[\w-]+)?", ",".join(values)))
    return words | {"noindex", "nofollow"} if "none" in words else words
