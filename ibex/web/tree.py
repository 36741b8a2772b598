"""HTML to an lxml tree that holds the whole page, or a refusal."""

import re
import threading
from typing import TypeAlias

from lxml import etree

from ibex.errors import PageRefused

Element: TypeAlias = etree._Element

MAX_DEPTH = 2048  # libxml2's own limit, past which it drops the rest of the page.
# Browsers read on after these tags; libxml2 would start a second root.
_PAGE_END = re.compile(rb"</(?:html|body|HTML|BODY|Html|Body)\s*>")
_threads = threading.local()


def parse_html(utf8: bytes) -> Element:
    """Return the root element, without comments. An empty page gives an empty root."""
    if not hasattr(_threads, "parser"):
        _threads.parser = etree.HTMLParser(
            encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
        )
    root = etree.fromstring(_PAGE_END.sub(b"", utf8).replace(b"\0", b""), _threads.parser)
    if any(
        error.type_name == "ERR_RESOURCE_LIMIT" for error in _threads.parser.error_log.filter_from_fatals()
    ):
        raise PageRefused(f"elements are nested more than {MAX_DEPTH} deep")
    return etree.Element("html") if root is None else root
