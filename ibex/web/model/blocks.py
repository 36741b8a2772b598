"""The text that a reader sees, as a table of blocks, made in one walk of the tree.

The table is stored by column. A *part* is one text node, and a *block* is the parts between two breaks: a
paragraph, a line or a cell. What few callers need of a block is worked out when they ask.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ibex.web.text import BLOCK_TAGS, HIDDEN_TAGS, squeeze

BREAK = "\x1e"  # Ends each block.
SEAM = "\x1f"  # Stands where two elements touch that a style sheet may well set apart.
LINK, ITALIC, BOLD, PREFORMATTED = 1, 2, 4, 8

_TEXT, _BOX, _HEADING, _INLINE, _SPAN, _LINK, _LINE_END, _IMAGE, _DATA, _UNSEEN = range(10)
_KIND_OF_TAG = {
    **dict.fromkeys(BLOCK_TAGS | {"noscript", "head"}, _BOX),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), _HEADING),
    **dict.fromkeys(("b", "strong", "i", "em", "cite", "u", "mark", "sub", "sup", "wbr", "ruby"), _INLINE),
    **dict.fromkeys((HIDDEN_TAGS - {"head"}) | {"rt", "rp"}, _UNSEEN),
    **dict.fromkeys(("script", "meta", "link", "base", "title", "noframes", "template"), _DATA),
    **dict.fromkeys(("br", "hr"), _LINE_END),
    **dict.fromkeys(("a", "area"), _LINK),
    "img": _IMAGE,
    **dict.fromkeys(("span", "small", "code", "math", "time", "video", "audio", "canvas"), _SPAN),
}
_LABEL_TAGS = frozenset({"b", "strong", "cite"})  # A span right after one is a value of its own.
_STYLE_OF_TAG = {"a": LINK, "pre": PREFORMATTED}
_STYLE_OF_TAG |= dict.fromkeys(("i", "em", "cite"), ITALIC) | dict.fromkeys(("b", "strong"), BOLD)
_PREFORMATTED_BREAK = re.compile(r"\s*(?:\n|\t| {3})\s*")
_SEAM_IN_WORDS = re.compile(f"{SEAM}(?:(?<=[^\\W\u2e80-\uffff].)(?=[^\\W\u2e80-\uffff])|(?<=[,.;:].)(?=\\w))")
_LONGEST_VALUE = 100_000  # Characters. Splitting a text of many megabytes into words takes gigabytes.
_LONG_NUMBER = re.compile(r"(?<![^\s:])[0-9-]{13,17}$")  # A footnote's mark or a price may touch one.
_MOST_EMPTY_SIBLINGS = 100
_MENU_TAGS = frozenset({"nav", "footer", "aside", "select", "button"})
_MENU_CLASS = re.compile(r"(?:nav(?:bar|igation)?|menu|footer|breadcrumbs?)(?![a-z_])")


def _by_tag_id() -> dict[int, tuple[int, int, str]]:
    parser = LexborHTMLParser("a<!---->")
    text, comment = parser.css("body")[0].iter(include_text=True)
    tags = {text.tag_id: (_TEXT, 0, ""), comment.tag_id: (_UNSEEN, 0, "")}
    for tag, kind in _KIND_OF_TAG.items():
        tags[parser.create_node(tag).tag_id] = kind, _STYLE_OF_TAG.get(tag, 0), tag
    return tags


_TAGS = _by_tag_id()  # Numbers are quicker to get from lexbor than names.
_TEXT_ID = next(iter(_TAGS))
_OTHER_TAG = (_SPAN, 0, "")


class Element:
    """It has no constructor, which would take a third of the walk's time."""

    __slots__ = ("end", "kind", "node", "parent", "start", "style", "tag")
    node: LexborNode
    tag: str  # "" for a tag that means no more than a span.
    kind: int
    style: int  # Its own and its ancestors'.
    parent: "Element | None"
    start: int  # Its first part.
    end: int

    @property
    def is_heading(self) -> bool:
        return self.kind == _HEADING

    @property
    def is_box(self) -> bool:
        return self.kind <= _HEADING

    def get(self, attribute: str) -> str:
        return self.node.attrs.get(attribute) or ""

    def lineage(self) -> Iterator["Element"]:
        """Itself, and then its ancestors."""
        element: Element | None = self
        while element is not None:
            yield element
            element = element.parent


class Blocks:
    def __init__(self, root: LexborNode) -> None:
        self.parts: list[str] = []
        self.owners: list[Element] = []  # Of each part.
        self.ends: list[int] = []  # Of each block: the part that is its BREAK.
        self.elements: list[Element] = []  # In order: those with content, and all links, images and times.
        self.links: list[Element] = []
        self.images: list[Element] = []
        self.headings: list[Element] = []
        self.times: list[Element] = []
        self.data: dict[str, list[LexborNode]] = defaultdict(list)  # Scripts, meta tags and the like, by tag.
        self.script_places: list[tuple[Element, int]] = []  # Of each: its parent, and the part after it.
        self._menus: dict[Element, bool] = {}
        self._walk(root)
        self.text = "".join(self.parts)  # With white space as the source has it.
        # Nobody sees the hints for breaking a line, and a page's own BREAK ends no block.
        if "\xad" in self.text or "\u200b" in self.text or self.text.count(BREAK) > len(self.ends):
            self.parts = [
                part.replace("\xad", "").replace("\u200b", "").replace(BREAK, " ") for part in self.parts
            ]
            for end in self.ends:
                self.parts[end] = BREAK
            self.text = "".join(self.parts)

    def _walk(self, root: LexborNode) -> None:
        """This loop sees every node, so it is kept flat: calls would double its time."""
        parts, owners, ends, elements, tags = self.parts, self.owners, self.ends, self.elements, _TAGS
        element: Any = Element()
        element.node, element.tag, element.kind, element.parent = root, "html", _BOX, None
        element.start = element.style = 0
        elements.append(element)
        in_block = after_span = False
        node = root.first_child
        while True:
            if node is None:
                kind = element.kind
                if in_block:
                    if kind <= _HEADING:
                        ends.append(len(parts))
                        parts.append(BREAK)
                        owners.append(element)
                        in_block = False
                    elif kind == _LINK and not parts[-1][-1].isspace():
                        parts.append(SEAM)
                        owners.append(element)
                    after_span = kind == _SPAN or after_span or element.tag in _LABEL_TAGS
                element.end = len(parts)
                node, element = element.node.next, element.parent
                if element is None:
                    return
                continue
            tag_id = node.tag_id
            if tag_id == _TEXT_ID:
                text = node.text_content
                if element.style >= PREFORMATTED and text:
                    in_block = self._add_preformatted(text, element, in_block)
                elif text and (in_block or not text.isspace()):
                    parts.append(text)
                    owners.append(element)
                    in_block, after_span = True, False
                node = node.next
                continue
            kind, style, tag = tags.get(tag_id, _OTHER_TAG)
            if in_block:
                if kind <= _HEADING or kind == _LINE_END:
                    ends.append(len(parts))
                    parts.append(BREAK)
                    owners.append(element)
                    in_block = False
                elif (last := parts[-1][-1]).isspace():
                    pass
                elif (
                    kind == _LINK
                    or (after_span and kind == _SPAN)
                    or (tag == "sup" and "@" in parts[-1])
                    or (last.isdigit() and _LONG_NUMBER.search(parts[-1][-20:]))
                ):
                    parts.append(SEAM)
                    owners.append(element)
            if kind <= _LINK:
                child = node.first_child
                if child is None and kind != _LINK and tag != "time":
                    node = node.next
                    continue
            elif kind == _IMAGE:
                child = None
            else:
                if kind == _DATA:
                    self.data[tag].append(node)
                    if tag == "script":
                        self.script_places.append((element, len(parts)))
                node = node.next
                continue
            inner = Element()
            inner.node = node
            inner.tag = tag
            inner.kind = kind
            inner.style = element.style | style
            inner.parent = element
            inner.start = len(parts)
            elements.append(inner)
            if kind >= _LINK:
                (self.links if kind == _LINK else self.images).append(inner)
            elif kind == _HEADING:
                self.headings.append(inner)
            elif tag == "time":
                self.times.append(inner)
            element, node = inner, child

    def _add_preformatted(self, text: str, owner: Element, in_block: bool) -> bool:
        """Its lines and columns are blocks. Returns whether the last is still open."""
        for number, piece in enumerate(_PREFORMATTED_BREAK.split(text)):
            if number and in_block:
                self.ends.append(len(self.parts))
                self.parts.append(BREAK)
                self.owners.append(owner)
                in_block = False
            if piece and (in_block or not piece.isspace()):
                self.parts.append(piece)
                self.owners.append(owner)
                in_block = True
        return in_block

    def __len__(self) -> int:
        return len(self.ends)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each part starts in `text`, and where the last ends."""
        return list(accumulate(map(len, self.parts), initial=0))

    @cached_property
    def texts(self) -> list[str]:
        """Of each block, with its seams and inner white space."""
        return list(map(str.strip, self.text.split(BREAK)[:-1]))

    @cached_property
    def repeats(self) -> Counter[str]:
        """How many blocks have each text. Buttons and labels come again and again."""
        return Counter(self.texts)

    @cached_property
    def h1s(self) -> list[Element]:
        """The first few that have text."""
        return [each for each in self.headings if each.tag == "h1" and each.end > each.start][:3]

    def links_between(self, first_part: int, end_part: int) -> list[Element]:
        return self.links[
            bisect_left(self._link_starts, first_part) : bisect_left(self._link_starts, end_part)
        ]

    def count_links(self, element: Element) -> int:
        return bisect_left(self._link_starts, element.end) - bisect_left(self._link_starts, element.start)

    @cached_property
    def _link_starts(self) -> list[int]:
        return [link.start for link in self.links]

    def blocks_in(self, element: Element, most: int) -> range:
        first = self.block_of(element.start)
        return range(first, min(first + most, self.block_of(element.end - 1) + 1))

    def part_at(self, offset: int) -> int:
        return bisect_right(self.offsets, offset) - 1

    def block_of(self, part: int) -> int:
        """An element after the page's last text counts as in the last block."""
        return min(bisect_left(self.ends, part), len(self.ends) - 1)

    def first_part(self, block: int) -> int:
        return self.ends[block - 1] + 1 if block else 0

    def line(self, block: int, most: int | None = None) -> str:
        """`most` counts characters of the source."""
        return plain_text("".join(self.parts[self.first_part(block) : self.ends[block]])[:most])

    def text_of(self, element: Element, most_parts: int = 1000) -> str:
        """Of a link or a heading. One that was never closed holds the rest of the page, hence the limits."""
        end = min(element.end, element.start + most_parts)
        return plain_text("".join(self.parts[element.start : end])[:_LONGEST_VALUE])

    def box(self, block: int) -> Element:
        """The paragraph, heading, cell or other block-level element that a block stands in."""
        element = self.owners[self.ends[block]]
        while element.kind > _HEADING and element.parent is not None:
            element = element.parent
        return element

    def is_menu(self, element: Element) -> bool:
        """Whether it stands in a menu, a side bar or a footer."""
        known, unknown, half = self._menus, [], len(self.parts) // 2
        each: Element | None = element
        # A wrapper around most of the page is often named after the menu that it also holds.
        while each is not None and each not in known and each.end - each.start <= half:
            unknown.append(each)
            each = each.parent
        is_menu = each is not None and known.get(each, False)
        for each in reversed(unknown):
            if not is_menu:
                names = f"{each.node.attrs.get('class')} {each.node.id}".lower() if each.kind == _BOX else ""
                is_menu = each.tag in _MENU_TAGS or _MENU_CLASS.search(names) is not None
            known[each] = is_menu
        return is_menu

    def place_of(self, node: LexborNode) -> tuple[Element, int]:
        """A node's element and first part. One without content has its nearest ancestor's element."""
        known, part = self._by_node, 0
        while (element := known.get(node.mem_id)) is None and (parent := node.parent) is not None:
            earlier = node.prev
            for _ in range(0 if part else _MOST_EMPTY_SIBLINGS):
                if earlier is None or earlier.mem_id in known:
                    part = known[earlier.mem_id].end if earlier else 0
                    break
                earlier = earlier.prev
            node = parent
        element = element or self.elements[0]
        return element, part or element.start

    @cached_property
    def _by_node(self) -> dict[int, Element]:
        return {element.node.mem_id: element for element in self.elements}


def plain_text(text: str) -> str:
    if SEAM in text:
        text = _SEAM_IN_WORDS.sub(" ", text).replace(SEAM, "")
    return squeeze(text)


def text_of(node: LexborNode) -> str:
    """The visible text of a field or a header, on one line."""
    inner = node.first_child
    while (
        inner is not None and inner.next is None and not inner.is_text_node and inner.tag not in HIDDEN_TAGS
    ):
        inner = inner.first_child
    if inner is None or (inner.next is None and inner.is_text_node):  # Most are one text, perhaps wrapped.
        return squeeze(node.text()[:_LONGEST_VALUE])
    return plain_text(Blocks(node).text[:_LONGEST_VALUE])
