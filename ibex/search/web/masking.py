"""Email addresses and ORCIDs, hidden. A report can drop any word with an at sign; a search page must keep
handles, decorators and links such as `example.org/@author`."""

import re
from collections.abc import Callable
from typing import Any

from ibex.ids.orcid import without_orcids
from ibex.stats import AT_SIGN

MASK = "[address]"
_LETTER = r"\w\u0300-\u036f\u0900-\u0eff\xad\u200b-\u200d"
_AT_DOMAIN = re.compile(rf"(?:{AT_SIGN})(?:[{_LETTER}-]++(?:[.．]|%2[eE]|&#46;))++[{_LETTER}-]*+")
_MAILBOX = re.compile(rf"[{_LETTER}.+%'\"-]+\Z")
_LONGEST_MAILBOX = 64


def masked_text(text: str) -> str:
    pieces, end = list[str](), 0
    for domain in _AT_DOMAIN.finditer(text):
        mailbox = _MAILBOX.search(text, max(end, domain.start() - _LONGEST_MAILBOX), domain.start())
        if mailbox or (pieces and end == domain.start()):
            pieces += [text[end : (mailbox or domain).start()], MASK]
            end = domain.start() + len(domain[0].rstrip("."))
    return without_orcids("".join([*pieces, text[end:]]))


def masked(value: Any, mask: Callable[[str], str] = masked_text) -> Any:
    """Each text in a JSON value. A key is never left with an address."""
    if isinstance(value, dict):
        return {masked(key): masked(each, mask) for key, each in value.items()}
    if isinstance(value, list):
        return [masked(each, mask) for each in value]
    return mask(value) if isinstance(value, str) else value
