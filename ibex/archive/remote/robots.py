"""robots.txt, as RFC 9309 reads it."""

import re

from w3lib.encoding import html_to_unicode

MAX_BYTES = 1024 * 1024  # The RFC asks for at least 500 KiB.
LIFETIME = 24 * 3600
_AGENT_LINE = re.compile(r"\s*user[- ]?agent(?:\s*:|\s)\s*(?:\*?([\w-]+))?", re.I)
# With the misspellings that Protego accepts.
_RULE_LINE = re.compile(r"\s*(?:allow|diss?all?ow|diasllow|disallaw)(?:[\s:]|$)", re.I)
_PACE_OR_SITEMAP_LINE = re.compile(r"\s*(?:crawl[- ]delay|request[- ]rate|site-?maps?)[\s:]", re.I)
_INDEX_RULE = re.compile(r"^\s*+allow[\s:]++[^\s#]*/index\.html(?![^\s#])", re.I)


class Robots:
    def __init__(self, text: str, product: str, fetched: float) -> None:
        from protego import Protego  # Here, since most runs read no web page.

        lines = [_as_the_rfc_reads(line, product) for line in text.splitlines()]
        known = [line for line in lines if _is_grouping(line) or _PACE_OR_SITEMAP_LINE.match(line)]
        # Only a rule ends a run of User-agent lines, but for Protego any other line does.
        self._rules = Protego.parse("\n".join(filter(_is_grouping, known)))
        # The RFC has no delays. One is meant for the agents that are named above it.
        extras = Protego.parse("\n".join(known))
        self._product = product
        self.expires = fetched + LIFETIME
        self.sitemaps = list(extras.sitemaps)
        rate = extras.request_rate(product)
        self.delay = max(extras.crawl_delay(product) or 0, rate.seconds / rate.requests if rate else 0)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._product)


def robots_text(body: bytes, cut_short: bool) -> str:
    # Half a line could allow more than the whole one.
    return html_to_unicode("text/plain; charset=utf-8", body.rpartition(b"\n")[0] if cut_short else body)[1]


def _is_grouping(line: str) -> bool:
    return bool(_AGENT_LINE.match(line) or _RULE_LINE.match(line))


def _as_the_rfc_reads(line: str, product: str) -> str:
    """Protego takes `ib` for our name but not `ibex/1.0`, and lets `Allow: /index.html` allow `/` too."""
    if (agent := _AGENT_LINE.match(line)) and agent[1]:
        return f"User-agent: {product if agent[1].lower() == product else '?'}"
    return _INDEX_RULE.sub(r"\g<0>*", line)
