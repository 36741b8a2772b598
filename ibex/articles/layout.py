"""A page as a run of text blocks inside nested boxes, made in one walk of its tree."""

import re
from dataclasses import dataclass, field
from typing import Any

from stringzilla import contains

from ibex.articles.clutter import CLUTTER, is_clutter
from ibex.articles.hints import HINT, HINT_NAMES, TAG_HINTS, hints_of
from ibex.web import BLOCK_TAGS, HIDDEN_TAGS, Element, text_of

# Plain tuples, as named ones take three times as long to make.
# A block-level element: its parent, tag, hints, first block and classes. Box 0 is the root.
Box = tuple[int, str, int, int, str]
# Text that runs on with no break: the text, its box, its characters in links and in emphasis, and the
# hints of the inline elements that it starts in.
Block = tuple[str, int, int, int, int]

LINK = 1 << len(HINT_NAMES)
ITALIC, _BOLD = LINK << 1, LINK << 2
_EMPHASIS, _INVISIBLE = ITALIC | _BOLD, HINT["invisible"]
_MARKED = sum(HINT[name] for name in ("author", "byline", "name", "date", "published", "updated", "tags"))
_TELLING = frozenset({"id", "role", "itemprop", "rel", "data-testid", "style", "hidden"})

_PRE, _BOX, _BREAK, _UNREAD, _INLINE = range(-5, 0)
_CELLS = ("td", "th")
_KEPT_EMPTY = frozenset({*_CELLS, "address", "html"})  # Other boxes with nothing in them are not opened.
_PLAIN = (_INLINE, 0)
_NO_TEXT = "title select textarea video audio canvas rt rp img input meta link"
_TAGS: dict[Any, tuple[int, int]] = {
    **{tag: (_BOX, TAG_HINTS.get(tag, 0)) for tag in BLOCK_TAGS | {"noscript"}},
    **dict.fromkeys((HIDDEN_TAGS - {"head"}) | set(_NO_TEXT.split()), (_UNREAD, 0)),
    **dict.fromkeys(("b", "strong"), (_INLINE, _BOLD)),
    **dict.fromkeys(("i", "em", "small"), (_INLINE, ITALIC)),
    **dict.fromkeys(("br", "hr"), (_BREAK, 0)),
    "time": (_INLINE, TAG_HINTS["time"]),
    "pre": (_PRE, 0),
}
_HEADS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt", "caption", "figcaption"})
# Some themes write a space of no width, or a glyph of an icon font.
_PERMALINK_SIGN = re.compile("[¶#§∞⚓🔗⛓\u200b\ue000-\uf8ff][\ufe0e\ufe0f]?")
_MAX_CLUTTER_TESTS = 60  # Each reads a whole subtree.


@dataclass
class Layout:
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)  # For each box, one past its last block.
    # Elements that may hold a name, a date or a tag: each with its hints and the block where it starts.
    marks: list[tuple[Element, int, int]] = field(default_factory=list)
    links: list[tuple[str, Element, int]] = field(default_factory=list)  # Address, element, block.


def lay_out(tree: Element) -> Layout:
    """This loop sees every element, so it is kept flat: calls would double its time."""
    layout = Layout(boxes=[(0, "html", 0, 0, "")], ends=[0])
    blocks, boxes, ends, marks, links = layout.blocks, layout.boxes, layout.ends, layout.marks, layout.links
    parts: list[str] = []
    in_pre = False
    box = linked = bold = opening = 0
    inline = 0  # The hints of the open inline elements.
    tests = _MAX_CLUTTER_TESTS
    opened: list[tuple[Any, int]] = []  # Each open element, with its kind or else the hints outside it.
    node: Any = tree  # None at the end of the innermost open element.
    while True:
        if node is None:
            node, kind = opened.pop()
            if kind >= 0:
                inline = kind
            else:
                if parts:
                    if whole := _joined(parts, in_pre):
                        blocks.append((whole, box, linked, bold, opening))
                    parts, linked, bold = [], 0, 0
                parent, tag, _, first, _ = boxes[box]
                if first < len(blocks) or tag in _CELLS or box + 1 < len(ends):
                    ends[box] = len(blocks)
                else:  # A box with no text matters only as a table's cell.
                    del boxes[box], ends[box]
                box, in_pre = parent, False
            if not opened:
                ends[0] = len(blocks)
                return layout
            text, node = node.tail, node.getnext()
        else:
            tag = node.tag
            kind, hints = _TAGS.get(tag, _PLAIN)
            if kind <= _BREAK:
                if in_pre:
                    # Highlighters give each line of code a box, or end it with a break.
                    if kind == _BREAK or (parts and not parts[-1].endswith("\n")):
                        parts.append("\n")
                    kind = _UNREAD if kind == _BREAK else _INLINE
                elif parts:
                    if whole := _joined(parts, False):
                        blocks.append((whole, box, linked, bold, opening))
                    parts, linked, bold = [], 0, 0
            if _BREAK <= kind <= _UNREAD:
                text, node = node.tail, node.getnext()
            else:
                text, children, classes = node.text, len(node), ""
                # Icons and spacers are many, and their names say nothing about any text.
                if is_read := (text or children or tag == "time"):
                    for name, value in node.items():
                        if name == "class":
                            classes = value
                            hints |= hints_of(value)
                        elif name == "href":
                            hints |= LINK
                            links.append((value, node, len(blocks)))
                            if "#" in value and _is_permalink(node, boxes[box][1]):
                                is_read = False
                        elif name not in _TELLING:
                            continue
                        elif name == "style":
                            if "display:none" in value or "display: none" in value:
                                hints |= _INVISIBLE
                        else:
                            hints |= _INVISIBLE if name == "hidden" else hints_of(value)
                if kind == _INLINE:
                    if is_read:
                        opened.append((node, inline))
                        inline |= hints
                elif is_read or tag in _KEPT_EMPTY:
                    if tag in ("body", "html"):
                        hints = 0  # Their classes describe the whole site.
                    is_read = not (
                        hints & CLUTTER and children and (tests := tests - 1) >= 0 and is_clutter(node, hints)
                    )
                    if is_read:
                        opened.append((node, kind))
                        boxes.append((box, tag, hints | inline, len(blocks), classes))
                        box, in_pre = len(ends), kind == _PRE
                        ends.append(0)
                if is_read:
                    if hints & _MARKED:
                        marks.append((node, hints, len(blocks)))
                    node = node[0] if children else None
                else:
                    text, node = node.tail, node.getnext()
        if text and (parts or in_pre or not text.isspace()):
            if not parts:
                opening = inline
            parts.append(text)
            if inline:
                if inline & LINK:
                    linked += len(text.strip())
                if inline & _EMPHASIS:
                    bold += len(text)


def _is_permalink(link: Element, box_tag: str) -> bool:
    """Whether a link to a fragment is the sign by which a heading offers its own address."""
    return box_tag in _HEADS and _PERMALINK_SIGN.fullmatch(text_of(link)) is not None


def _joined(parts: list[str], in_pre: bool) -> str:
    if in_pre:
        return "".join(parts).strip("\r\n").rstrip()
    text = "".join(parts).strip()
    return text if text.isprintable() and not contains(text, "  ") else " ".join(text.split())
