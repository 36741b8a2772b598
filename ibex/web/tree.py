"""HTML to an lxml tree that holds the whole page, or a refusal."""

import re
import threading
from collections.abc import Mapping
from typing import Any, TypeAlias

from lxml import etree

from ibex.errors import PageRefused

Element: TypeAlias = etree._Element

MAX_DEPTH = 2048  # libxml2's own limit, past which it drops the rest of the page.
# With these, no feature takes a worker past 1.5 GB.
MAX_NODES = 1_000_000  # Elements, attributes and values in JSON-LD.
MAX_TEXT = 16_000_000  # Characters, in text and in attributes.
TOO_MUCH_TEXT = f"it has more than {MAX_TEXT:,} characters of text"
_TOO_MANY_NODES = f"it has more than {MAX_NODES:,} elements, attributes and JSON-LD values"
# Saved pages carry their pictures and fonts in these. They cost their bytes only, since nothing splits them.
_UNREAD_ATTRIBUTES = frozenset({"src", "srcset", "style", "d", "poster"})
# The parser gathers all attributes of a tag before it reports any.
_ENDLESS_TAG = re.compile(rb"<[a-zA-Z](?:[^\s<>]*+\s++){%d}+" % MAX_NODES)
_SECTIONS = ("main", "article", "section", "nav", "aside", "header", "footer", "figure", "details", "hgroup")
_threads = threading.local()


def parse_html(utf8: bytes) -> Element:
    """Return the root element, without comments. An empty page gives an empty root."""
    utf8 = utf8.replace(b"\0", b"")
    if len(utf8) > 2 * MAX_NODES:  # A node takes at least two bytes.
        if _ENDLESS_TAG.search(utf8):
            raise PageRefused(_TOO_MANY_NODES)
        check: Any = _SizeCheck()  # lxml needs only some of the methods that its type stubs ask for.
        etree.fromstring(utf8, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=check))
    if not hasattr(_threads, "parser"):
        _threads.parser = etree.HTMLParser(
            encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
        )
    root = etree.fromstring(utf8, _threads.parser)
    log = _threads.parser.error_log
    if log and any(error.type_name == "ERR_RESOURCE_LIMIT" for error in log.filter_from_fatals()):
        raise PageRefused(f"elements are nested more than {MAX_DEPTH} deep")
    if root is None:
        return etree.Element("html")
    _end_head(root)
    _gather_in_body(root)
    return root


class _SizeCheck:
    """A parser's target that builds nothing, and stops at once when a page is too large."""

    def __init__(self) -> None:
        self._nodes = self._text = 0
        self._in_json = self._in_code = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._in_json = tag == "script" and "ld+json" in attributes.get("type", "").lower()
        self._in_code = tag in ("script", "style") and not self._in_json
        read = [value for name, value in attributes.items() if name not in _UNREAD_ATTRIBUTES]
        self._add(1 + len(attributes), sum(map(len, read)))

    def end(self, tag: str) -> None:
        self._in_json = self._in_code = False

    def data(self, text: str) -> None:
        if not self._in_code:
            self._add(sum(map(text.count, ",[{")) if self._in_json else 0, len(text))

    def close(self) -> None:
        """lxml requires it."""

    def _add(self, nodes: int, text: int) -> None:
        self._nodes += nodes
        self._text += text
        if self._nodes > MAX_NODES:
            raise PageRefused(_TOO_MANY_NODES)
        if self._text > MAX_TEXT:
            raise PageRefused(TOO_MUCH_TEXT)


def _end_head(root: Element) -> None:
    """A browser ends the head at the first element that belongs in the body. libxml2 knows only HTML 4's."""
    head = next(root.iterchildren("head"), None)
    if head is None or (first := next(head.iterchildren(*_SECTIONS), None)) is None:
        return
    body = next(root.iterchildren("body"), None)
    if body is None:
        head.addnext(body := etree.Element("body"))
    moved = [each for each in (first, *first.itersiblings()) if each.tag not in ("title", "base")]
    moved[-1].tail, body.text = (moved[-1].tail or "") + (body.text or ""), None
    body[:0] = moved


def _gather_in_body(root: Element) -> None:
    """Browsers read on after </body> and </html>; libxml2 puts the rest outside the body."""
    body = next(root.iterchildren("body"), None)
    strays = [*([] if body is None else body.itersiblings()), *root.itersiblings()]
    tail = None if body is None else body.tail
    if not strays and not (tail and tail.strip()):
        return
    body = etree.SubElement(root, "body") if body is None else body
    rest = etree.SubElement(body, "div")
    rest.text, body.tail = tail, None
    rest.extend(strays)
    etree.strip_tags(rest, "html", "body")
