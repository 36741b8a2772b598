"""Boxes that need no reading. They hold over a third of a page's elements, and so of the work."""

from lxml import etree

from ibex.articles.hints import HINT, hints_of
from ibex.web import Element
from ibex.web.dates import days_in

_MENU = HINT["menu"]
_BYLINE = sum(HINT[name] for name in ("author", "byline"))
_OF_THE_POST = _BYLINE | sum(HINT[name] for name in ("article", "meta", "tags"))
CLUTTER = sum(HINT[name] for name in ("menu", "footer", "<footer>", "side"))

_UNLINKED = "descendant::text()[string-length(normalize-space()) > 30][not(ancestor::a or parent::script)]"
# A wrapper of the whole page may be named like a sidebar, and many links must not make up for its prose.
_ONLY_LINKS = (
    "not(descendant::h1[1] or descendant::time[1])"
    " and string-length(normalize-space()) < 60 * count(descendant::a)"
    f" and not({_UNLINKED}[position() > 2 or string-length(normalize-space()) > 200])"
)
_is_menu = etree.XPath(f"descendant::a[4] and {_ONLY_LINKS}", regexp=False)
# A post's own footer has a few links too: to its author and its tags.
_is_link_list = etree.XPath(
    f"descendant::a[8] and not(ancestor::article) and {_ONLY_LINKS}"
    " and not(descendant::a/@rel[contains(., 'tag') or contains(., 'author')])"
    " and not(descendant::a/@href[contains(., '/tag')])",
    regexp=False,
)
_classes = etree.XPath("descendant::*/@class", regexp=False, smart_strings=False)


def is_clutter(box: Element, hints: int) -> bool:
    """Whether a box with one of the CLUTTER hints is only links. A footer may also give the page's byline."""
    if hints & _MENU:
        return bool(_is_menu(box))
    if hints & _OF_THE_POST or not _is_link_list(box):
        return False
    if any(hints_of(name) & _BYLINE for name in set(_classes(box))):
        return False
    return not any(days_in(etree.tostring(box, method="text", encoding=str, with_tail=False)))
