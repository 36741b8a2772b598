"""The query language. Any text is a query: what is not an operator is words."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from ibex.search.text.compounds import compounds
from ibex.search.text.words import words
from ibex.support.display import printable
from ibex.web.links import absolute_url

LONGEST_QUERY = 2000
# With more words than this outside the quotes, a query is prose, and its quotes and dashes are punctuation.
MOST_KEYWORDS = 8
_QUOTES = str.maketrans("“”„«»＂", '""""""')
# Phones and word processors put a dash in the place of a minus. Before a plain number, either is a sign.
_MINUS = r'([-‐‑‒–—−－](?=["\w])(?!\d+\b))'
# After `site:` and a space, only a host's name is meant: not so in "building site: rules".
_SITE = r'[(\[]?site:(?:\s+(?="?[^\s"]+\.\w))?"?([^\s"]+)"?'
_PART = re.compile(rf'{_MINUS}?(?:"([^"]*)"|{_SITE}|([^\s"]+))', re.I)


@dataclass
class Parsed:
    text: str = ""  # What is looked for: the words and phrases, without operators.
    phrases: list[list[str]] = field(default_factory=list)
    excluded: list[list[str]] = field(default_factory=list)
    excluded_words: list[str] = field(default_factory=list)  # Barred in any spelling; compounds are joined.
    sites: list[str] = field(default_factory=list)
    excluded_sites: list[str] = field(default_factory=list)
    is_loosened: bool = False  # Its phrases were taken as words.

    @property
    def has_operators(self) -> bool:
        return any((self.phrases, self.excluded, self.sites, self.excluded_sites))

    def loosen(self) -> None:
        self.is_loosened |= bool(self.phrases)
        self.phrases = []


def parse(query: str) -> Parsed:
    parsed, wanted = Parsed(), []
    parts = _PART.findall(printable(query[:LONGEST_QUERY]).translate(_QUOTES))
    is_prose = sum(bool(plain) and not minus for minus, _, _, plain in parts) > MOST_KEYWORDS
    for minus, phrase, site, plain in parts:
        if site:
            (parsed.excluded_sites if minus else parsed.sites).append(_site(site))
        elif not minus or (is_prose and minus != "-"):
            wanted.append(phrase or plain)
            parsed.phrases += filter(None, [words(phrase)])
        else:
            parsed.excluded += filter(None, [run := words(phrase or plain)])
            runs = [run] if len(run) == 1 else [pieces for _, pieces in compounds(plain) if pieces == run]
            parsed.excluded_words += map("".join, runs)
    parsed.text = " ".join(wanted)
    if is_prose:
        parsed.loosen()
    return parsed


def _site(site: str) -> str:
    address = site.rpartition("://")[2].lstrip("*.").rstrip(",;.")
    if not re.search(r"[(\[]", address):  # Else a closing bracket is part of the address.
        address = address.rstrip(")]")
    host, slash, path = (
        (absolute_url(f"http://{address}") or f"//{address}").partition("//")[2].partition("/")
    )
    host = re.sub(r":\d+$", "", host).removeprefix("www.")
    return f"{host}{slash}{unquote(path.partition('?')[0])}".lower().rstrip("/")
