"""What a site asks of crawlers: robots.txt (RFC 9309), and the directives of single pages."""

import re

from protego import Protego
from w3lib.encoding import html_to_unicode

from ibex.crawl.client import Response
from ibex.web import Element

MAX_BYTES = 1024 * 1024  # The RFC asks for at least 500 KiB.
LIFETIME = 24 * 3600
_VALUED_DIRECTIVES = ("max-", "unavailable_after")
_AGENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*+user[- ]?agent[ \t:]++\*?([\w-]+)[^\r\n]*", re.I)
_INDEX_RULE = re.compile(r"(?<![^\r\n])[ \t]*+allow[ \t:]++[^\s#]*/index\.html(?![^\s#])", re.I)


class Robots:
    def __init__(self, text: str, product: str, fetched: float) -> None:
        self._rules = Protego.parse(_as_the_rfc_reads(text, product))
        self._product = product
        self.expires = fetched + LIFETIME
        self.sitemaps = list(self._rules.sitemaps)
        rate = self._rules.request_rate(product)
        self.delay = max(self._rules.crawl_delay(product) or 0, rate.seconds / rate.requests if rate else 0)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._product)


def _as_the_rfc_reads(text: str, product: str) -> str:
    """Protego takes `ib` for our name but not `ibex/1.0`, and lets `Allow: /index.html` allow `/` too."""
    text = _AGENT_LINE.sub(lambda line: f"User-agent: {product if line[1].lower() == product else '?'}", text)
    return _INDEX_RULE.sub(r"\g<0>*", text)


def rules_in(response: Response) -> str:
    """The text of robots.txt. A 4xx answer, or redirects that lead nowhere, set no rules."""
    if not response.ok:
        return ""
    # Half a line could allow more than the whole one.
    body = response.body.rpartition(b"\n")[0] if response.cut_short else response.body
    return html_to_unicode("text/plain; charset=utf-8", body)[1]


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
