"""A page as a run of text blocks inside nested boxes, made in one walk of its tree."""

from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from ibex.articles.hints import HINT, HINT_NAMES, HINTS_OF, TAG_HINTS
from ibex.web import BLOCK_TAGS, HIDDEN_TAGS, Element

# Plain tuples, as named ones take three times as long to make.
# A block-level element: its parent, tag, hints, first block and classes. Box 0 is the root.
Box = tuple[int, str, int, int, str]
# Text that runs on with no break: the text, its box, its characters in links and in emphasis, and the
# hints of the inline elements that it starts in.
Block = tuple[str, int, int, int, int]

LINK = 1 << len(HINT_NAMES)
ITALIC, _BOLD = LINK << 1, LINK << 2
_EMPHASIS, _INVISIBLE, _MENU = ITALIC | _BOLD, HINT["invisible"], HINT["menu"]
_MARKED = sum(HINT[name] for name in ("author", "byline", "name", "date", "published", "updated", "tags"))
_TELLING = frozenset({"id", "role", "itemprop", "rel", "data-testid", "href", "style", "hidden"})

_PRE, _BOX, _BREAK, _UNREAD, _INLINE = range(-5, 0)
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
# Menus are a third of a page's elements. Passing over the plain ones saves that share of the work.
_is_only_links = etree.XPath(
    "descendant::a[4] and not(descendant::h1 or descendant::time or descendant::p[string-length() > 200])"
    " and string-length(normalize-space()) < 60 * count(descendant::a)"
)
_MAX_MENU_TESTS = 60  # Each reads a whole subtree.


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
    menu_tests = _MAX_MENU_TESTS
    opened: list[tuple[Any, int]] = []  # Each open element, with its kind or else the hints outside it.
    node: Any = tree
    is_start, children = True, 0
    while True:
        if is_start:
            tag = node.tag
            kind, hints = _TAGS.get(tag, _PLAIN)
            if in_pre and kind <= _BREAK:
                # Highlighters give each line of code a box, or end it with a break.
                if kind == _BREAK or (parts and not parts[-1].endswith("\n")):
                    parts.append("\n")
                kind = _UNREAD if kind == _BREAK else _INLINE
        else:
            node, kind = opened.pop()
        if parts and kind <= _BREAK:
            whole = "".join(parts)
            if in_pre:
                whole = whole.strip("\r\n").rstrip()
            elif whole.isprintable() and "  " not in whole:
                whole = whole.strip()
            else:
                whole = " ".join(whole.split())
            if whole:
                blocks.append((whole, box, linked, bold, opening))
            parts = []
            linked = bold = 0
        if not is_start:
            if kind >= 0:
                inline = kind
            else:
                ends[box] = len(blocks)
                box = boxes[box][0]
                in_pre = False
        elif _BREAK <= kind <= _UNREAD:
            is_start = False
        elif not (text := node.text) and not len(node) and kind == _INLINE and tag != "time":
            is_start = False  # Icons and spacers are many, and their names say nothing about any text.
        else:
            classes, children = "", len(node)
            for name, value in node.items() if text or children or tag == "time" else ():
                if name == "class":
                    classes = value
                    hints |= HINTS_OF[value]
                elif name not in _TELLING:
                    continue
                elif name == "href":
                    hints |= LINK
                    links.append((value, node, len(blocks)))
                elif name == "style":
                    if "display:none" in value or "display: none" in value:
                        hints |= _INVISIBLE
                else:
                    hints |= _INVISIBLE if name == "hidden" else HINTS_OF[value]
            if tag == "body" or tag == "html":
                hints = 0  # Their classes describe the whole site.
            if kind == _INLINE:
                opened.append((node, inline))
                inline |= hints
            elif hints & _MENU and children and (menu_tests := menu_tests - 1) >= 0 and _is_only_links(node):
                is_start = False
            else:
                opened.append((node, kind))
                boxes.append((box, tag, hints | inline, len(blocks), classes))
                box = len(ends)
                ends.append(0)
                in_pre = kind == _PRE
            if hints & _MARKED and is_start:
                marks.append((node, hints, len(blocks)))
        # On to the first child, the next sibling, or the end of the innermost open element.
        if is_start:
            if children:
                node = node[0]
            else:
                is_start = False
        elif opened:
            text = node.tail
            if (sibling := node.getnext()) is not None:
                node, is_start = sibling, True
        else:
            break
        if text and (parts or in_pre or not text.isspace()):
            if not parts:
                opening = inline
            parts.append(text)
            if inline & LINK:
                linked += len(text.strip())
            if inline & _EMPHASIS:
                bold += len(text)
    ends[0] = len(blocks)
    return layout
