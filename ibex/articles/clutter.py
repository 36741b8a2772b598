"""The lists of links that hold nothing of an article, and so need no reading."""

from ibex.articles.hints import HINT
from ibex.web import squeeze
from ibex.web.dates import days_in
from ibex.web.model import Blocks, Element
from ibex.web.model.link_lists import LinkLists

_MENU = HINT["menu"]
_OF_THE_POST = sum(HINT[name] for name in ("author", "byline", "article", "meta", "tags"))
CLUTTER = sum(HINT[name] for name in ("menu", "footer", "<footer>", "side"))

# A post's own footer has a few links too: to its author and its tags.
_BYLINE_OR_TAGS = (
    "a[rel*=tag],a[rel*=author],a[href*='/tag'],"
    "[class*=author i],[class*=autor i],[class*=auteur i],[class*=byline i],[class*=writer i]"
)
_LEAST_IN_MENU, _LEAST_IN_LIST = 4, 8  # Links.


def is_clutter(box: Element, hints: int, blocks: Blocks, lists: LinkLists) -> bool:
    """Of a box with one of the CLUTTER hints. A footer may also give the page's byline."""
    least = _LEAST_IN_MENU if hints & _MENU else _LEAST_IN_LIST
    if blocks.count_links(box) < least or not lists.is_only_links(box):
        return False
    if hints & _MENU:
        return True
    if hints & _OF_THE_POST or any(each.tag == "article" for each in box.lineage()):
        return False
    text = squeeze("".join(blocks.parts[box.start : box.end]))
    return box.node.css_first(_BYLINE_OR_TAGS) is None and not any(days_in(text))
