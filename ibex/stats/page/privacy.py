"""What the page must not show: email addresses and ORCIDs, wherever they stand."""

import re

from ibex.ids.orcid import without_orcids
from ibex.stats.table import without_addresses
from ibex.support.display import printable


def masked(text: str) -> str:
    return without_orcids(without_addresses(text))


def is_showable(text: str) -> bool:
    """Whether the page can give the text exactly as it is, as a link or a command needs."""
    return printable(masked(text)) == text


def link_to(url: str | None) -> str | None:
    """Only a web address is a link. `/@` starts a handle, as in `blog.example/@ann`, and no mailbox."""
    if url and re.match("https?://", url, re.I) and is_showable(re.sub(r"/@(?=[\w-]+(?:/|$))", "/", url)):
        return url
    return None
