"""HTML to an lxml tree that holds the whole page, or a refusal."""

import threading
from typing import TypeAlias

from lxml import etree

from ibex.errors import PageRefused

Element: TypeAlias = etree._Element

MAX_DEPTH = 2048  # libxml2's own limit, past which it drops the rest of the page.
_SECTIONS = ("main", "article", "section", "nav", "aside", "header", "footer", "figure", "details", "hgroup")
_threads = threading.local()


def parse_html(utf8: bytes) -> Element:
    """Return the root element, without comments. An empty page gives an empty root."""
    if not hasattr(_threads, "parser"):
        _threads.parser = etree.HTMLParser(
            encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
        )
    root = etree.fromstring(utf8.replace(b"\0", b""), _threads.parser)
    log = _threads.parser.error_log
    if log and any(error.type_name == "ERR_RESOURCE_LIMIT" for error in log.filter_from_fatals()):
        raise PageRefused(f"elements are nested more than {MAX_DEPTH} deep")
    if root is None:
        return etree.Element("html")
    _end_head(root)
    _gather_in_body(root)
    return root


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
