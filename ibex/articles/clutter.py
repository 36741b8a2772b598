"""Boxes that need no reading. They hold over a third of a page's elements, and so of the work."""

import re

from lxml import etree

from ibex.articles.hints import HINT
from ibex.web import Element

_MENU = HINT["menu"]
_OF_THE_POST = sum(HINT[name] for name in ("article", "meta", "author", "tags"))
CLUTTER = sum(HINT[name] for name in ("menu", "footer", "<footer>", "side"))

_ONLY_LINKS = (
    "not(descendant::h1 or descendant::time or descendant::p[string-length() > 200])"
    " and string-length(normalize-space()) < 60 * count(descendant::a)"
)
_is_menu = etree.XPath(f"descendant::a[4] and {_ONLY_LINKS}", regexp=False)
# A post's own footer has a few links too: to its author and its tags.
_is_link_list = etree.XPath(
    f"descendant::a[8] and not(ancestor::article) and {_ONLY_LINKS}"
    " and not(descendant::a/@rel[contains(., 'tag') or contains(., 'author')])",
    regexp=False,
)
_DAY = re.compile(rb"\d(?:\d\d\d-\d\d-\d|[./] ?\d\d?[./] ?\d|\.? [A-Z]\w+,? \d{4}|, \d{4})")


def is_clutter(box: Element, hints: int) -> bool:
    """Whether a box with one of the CLUTTER hints is only links. A footer may also give the page's date."""
    if hints & _MENU:
        return bool(_is_menu(box))
    if hints & _OF_THE_POST or not _is_link_list(box):
        return False
    return not _DAY.search(etree.tostring(box, method="text", encoding="utf-8", with_tail=False))
