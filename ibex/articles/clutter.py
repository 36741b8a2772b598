"""Boxes that need no reading. They hold over a third of a page's elements, and so of the work."""

from ibex.articles.hints import HINT
from ibex.web import squeeze
from ibex.web.dates import days_in
from ibex.web.model import Blocks, Element
from ibex.web.model.blocks import LINK

_MENU = HINT["menu"]
_OF_THE_POST = sum(HINT[name] for name in ("author", "byline", "article", "meta", "tags"))
CLUTTER = sum(HINT[name] for name in ("menu", "footer", "<footer>", "side"))

# A post's own footer has a few links too: to its author and its tags.
_BYLINE_OR_TAGS = (
    "a[rel*=tag],a[rel*=author],a[href*='/tag'],"
    "[class*=author i],[class*=autor i],[class*=auteur i],[class*=byline i],[class*=writer i]"
)
_LEAST_IN_MENU, _LEAST_IN_LIST = 4, 8  # Links.
_LONGEST_LINK, _LONGEST_LABEL, _LONGEST_NOTE = 60, 30, 200  # Characters.
_MOST_TESTS = 60  # Each reads a whole subtree.


class Clutter:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self._tests = blocks, 0
        self._heads = [each.start for each in blocks.headings if each.tag == "h1"]
        self._heads += [time.start for time in blocks.times]

    def is_only_links(self, box: Element, hints: int) -> bool:
        """Of a box with one of the CLUTTER hints. A footer may also give the page's byline."""
        start, end = box.start, box.end
        links = self._blocks.count_links(box)
        if links < (_LEAST_IN_MENU if hints & _MENU else _LEAST_IN_LIST) or self._tests == _MOST_TESTS:
            return False
        self._tests += 1
        if any(start <= head < end for head in self._heads) or self._has_prose(start, end):
            return False
        text = "".join(self._blocks.parts[start:end])
        if len(text) >= _LONGEST_LINK * links and len(squeeze(text)) >= _LONGEST_LINK * links:
            return False
        if hints & _MENU:
            return True
        if hints & _OF_THE_POST or any(each.tag == "article" for each in box.lineage()):
            return False
        return box.node.css_first(_BYLINE_OR_TAGS) is None and not any(days_in(squeeze(text)))

    def _has_prose(self, start: int, end: int) -> bool:
        """A wrapper of the whole page may be named like a sidebar, and many links must not make up for it."""
        owned = zip(self._blocks.parts[start:end], self._blocks.owners[start:end], strict=True)
        unlinked = [part for part, owner in owned if len(part) > _LONGEST_LABEL and not owner.style & LINK]
        notes = [size for size in map(len, map(squeeze, unlinked)) if size > _LONGEST_LABEL]
        return len(notes) > 2 or max(notes, default=0) > _LONGEST_NOTE
