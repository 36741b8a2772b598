"""Boxes of nothing but links. They hold about a third of a page's elements, and a reader may skip them."""

from ibex.web.model.blocks import LINK, Blocks, Element
from ibex.web.text import squeeze

_LONGEST_LINK, _LONGEST_LABEL, _LONGEST_NOTE = 60, 30, 200  # Characters.
_MOST_TESTS = 60  # Each reads a whole subtree.


class LinkLists:
    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self._tests = blocks, 0
        self._heads = [each.start for each in blocks.headings if each.tag == "h1"]
        self._heads += [time.start for time in blocks.times]

    def is_only_links(self, box: Element) -> bool:
        """Short links, with no more than their labels and a note or two."""
        if self._tests == _MOST_TESTS:
            return False
        self._tests += 1
        start, end = box.start, box.end
        if any(start <= head < end for head in self._heads) or self._has_prose(start, end):
            return False
        text, most = "".join(self._blocks.parts[start:end]), _LONGEST_LINK * self._blocks.count_links(box)
        return len(text) < most or len(squeeze(text)) < most

    def _has_prose(self, start: int, end: int) -> bool:
        """A wrapper of the whole page may be named like a sidebar, and many links must not make up for it."""
        owned = zip(self._blocks.parts[start:end], self._blocks.owners[start:end], strict=True)
        unlinked = [part for part, owner in owned if len(part) > _LONGEST_LABEL and not owner.style & LINK]
        notes = [size for size in map(len, map(squeeze, unlinked)) if size > _LONGEST_LABEL]
        return len(notes) > 2 or max(notes, default=0) > _LONGEST_NOTE
