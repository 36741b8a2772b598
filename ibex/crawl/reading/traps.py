"""Endless spaces of URLs, recognised by pages that bring nothing new.

A URL alone cannot tell a calendar from a blog's archive, nor a session ID from a product's key. So
pages are grouped by the shape of their URL and by their text. Once a group is full, the links of its
further pages that could prolong it are not followed.
"""

import hashlib
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ibex.crawl.frontier.urls import origin_of
from ibex.crawl.reading.calendars import MONTHS, other_texts, pictures_of, undated_content
from ibex.web.model import Document

_MAX_SEGMENT_REPEATS = 3
_MAX_PARAMETERS = 20
_MAX_NUMBERED = 10_000  # A larger budget raises it: a real site can have more tables of figures.
_MAX_CHAIN = 1000  # Links between the first page of a group and its last.

_TOKEN = r"\b(?:[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}|(?=[A-Za-z0-9]*\d[A-Za-z])[A-Za-z0-9]{12,})"
_TOKEN_IN_TEXT = re.compile(_TOKEN.encode())
_VARIABLE = re.compile(rf"(?<==)[^&]*|{_TOKEN}")
_NUMBER = re.compile(r"\d+")
_DATE_WORD = re.compile(rf"(?:{MONTHS}|mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_DATED = re.compile(
    rf"(?<!\d)[12]\d{{3}}[-/_.](?:\d\d?|w\d\d?|(?:{MONTHS})[a-z]*)(?:[-/_.]\d\d?)?(?:/|\.\w+)?(?:$|[?&])"
    r"|[?&_-](?:year|month|week|day|date)=|(?:[ck]alend|agenda|/cal\b).*\d",
    re.I,
)


class Group(NamedTuple):
    key: bytes
    limit: int
    prolongs: re.Pattern[str]
    cause: str


def repeats_itself(url: str) -> bool:
    """Whether a URL looks grown by a wrong relative link, which adds to it at every step."""
    path, _, query = url.partition("?")
    if path.count("/") > 2 + _MAX_SEGMENT_REPEATS:
        segments = Counter(name for name in path.split("/")[3:] if not name.isdigit() or len(path) > 200)
        if max(segments.values(), default=0) > _MAX_SEGMENT_REPEATS:
            return True
    if query.count("&") < _MAX_SEGMENT_REPEATS:
        return False
    parameters = Counter(query.split("&"))
    return max(parameters.values()) > _MAX_SEGMENT_REPEATS or len(parameters) > _MAX_PARAMETERS


def groups_of(url: str, document: Document, links: Iterable[str], budget: int) -> Iterator[Group]:
    """The groups to which a page belongs."""
    tail = _tail(url)
    path = tail.partition("?")[0]
    folder = origin_of(url) + path.rpartition("/")[0] + "/"
    leads_down = any(link.startswith(folder) and "/" in link[len(folder) :] for link in links)
    varies = _VARIABLE.search(tail) or _NUMBER.search(tail)
    if not leads_down and not varies:
        return
    text = "".join([*other_texts(document), document.blocks.text]).encode()
    if leads_down:
        # A server that answers every address with one page turns its relative links into a tree without end.
        deeper = re.compile(f"^(?:/[^/?]*){{{path.count('/') + 1}}}")
        key = _key(origin_of(url), text.replace(path.encode(), b""))
        yield Group(key, 100, deeper, "the same page in ever deeper folders")
    if not varies:
        return
    masked = origin_of(url) + _VARIABLE.sub("*", tail)
    if masked != url:
        text = _TOKEN_IN_TEXT.sub(b"", text)
        key = _key(masked, text, *pictures_of(document))
        yield Group(key, 5, _VARIABLE, "the same page under ever new addresses")
    shape = origin_of(url) + _NUMBER.sub("0", _tail(masked))
    wording = text.translate(None, b"0123456789")
    if _DATED.search(tail):
        key = _key(_DATE_WORD.sub("", shape.lower()), *undated_content(document, tail))
        yield Group(key, 24, _DATED, "a calendar with nothing new in it")
    limit = max(_MAX_NUMBERED, budget)
    yield Group(_key(shape, wording), limit, _NUMBER, "pages without end that differ only in their numbers")


def join(db: sqlite3.Connection, group: Group, depth: int, is_new: bool) -> bool:
    """Count a page into its group, unless it was counted before, and say whether the group overflows."""
    db.execute(
        "INSERT INTO lookalikes VALUES (?, 1, ?) ON CONFLICT (key) DO UPDATE SET pages = pages + ?",
        (group.key, depth, is_new),
    )
    [(pages, first_depth)] = db.execute(
        "SELECT pages, first_depth FROM lookalikes WHERE key = ?", (group.key,)
    )
    return bool(pages > group.limit or depth - first_depth > _MAX_CHAIN)


def prolongs(group: Group, url: str) -> bool:
    return group.prolongs.search(_tail(url)) is not None


def _tail(url: str) -> str:
    return url[len(origin_of(url)) :]


def _key(*parts: str | bytes) -> bytes:
    joined = b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha1(joined).digest()[:12]
