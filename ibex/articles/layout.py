"""The page model as the content models see it: blocks in nested boxes, each with what its names hint at."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from stringzilla import contains

from ibex.articles.clutter import CLUTTER, is_clutter
from ibex.articles.hints import HINT, HINT_NAMES, TAG_HINTS, hints_of
from ibex.articles.notation import Notation
from ibex.web import BLOCK_TAGS
from ibex.web.model import SEAM, Document, Element
from ibex.web.model.link_lists import LinkLists

# Plain tuples, as named ones take three times as long to make.
# A block-level element: its parent, tag, hints and classes. Box 0 is the root.
Box = tuple[int, str, int, str]
# Text that runs on with no break: the text, its box, its characters in links and in emphasis, the hints of
# the inline elements that it starts in, and the first and the last of its parts.
Block = tuple[str, int, int, int, int, int, int]

LINK = 1 << len(HINT_NAMES)
ITALIC, _BOLD = LINK << 1, LINK << 2
_EMPHASIS, _INVISIBLE = ITALIC | _BOLD, HINT["invisible"]
_MARKED = sum(HINT[name] for name in ("author", "byline", "name", "date", "published", "updated", "tags"))
_TELLING = frozenset({"id", "role", "itemprop", "rel", "data-testid", "style", "hidden", "href", "itemtype"})

_BOX, _INLINE, _UNREAD, _NOTATION = range(4)
_PLAIN = (_INLINE, 0)
_TAGS = {
    **{tag: (_BOX, TAG_HINTS.get(tag, 0)) for tag in BLOCK_TAGS | {"noscript", "head"}},
    **dict.fromkeys(("select", "textarea", "video", "audio", "canvas", "img", "area"), (_UNREAD, 0)),
    **dict.fromkeys(("b", "strong"), (_INLINE, _BOLD)),
    **dict.fromkeys(("i", "em", "small"), (_INLINE, ITALIC)),
    **dict.fromkeys(("pre", "code", "sub", "sup"), (_NOTATION, 0)),
    "table": (_NOTATION, TAG_HINTS["table"]),
    "time": (_INLINE, TAG_HINTS["time"]),
}
_HEADS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "dt", "caption", "figcaption"})
# Some themes write a glyph of an icon font.
_PERMALINK_SIGN = re.compile("[¶#§∞⚓🔗⛓\ue000-\uf8ff][\ufe0e\ufe0f]?")
# Editors and initials cut words into elements. Where a new word seems to start, a style sheet parts the two.
_SEAM_BETWEEN_WORDS = re.compile(
    f"{SEAM}(?:(?<=[a-zß-ÿа-я.!?:,;)%0-9].)(?=[A-ZÀ-ÞА-Я$€£#])|(?<=[a-zß-ÿа-я:)].)(?=[0-9]))"
)


@dataclass
class Layout:
    notation: Notation
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)  # Of each box.
    marks: list[tuple[Element, int]] = field(default_factory=list)  # What may hold a name, a date or a tag.
    links: list[tuple[Element, str]] = field(default_factory=list)  # With their addresses.
    names: list[tuple[Element, str]] = field(default_factory=list)  # Classes, IDs, roles and the like.
    images: int = 0
    # For each element that is read: its box, and the hints of the inline elements that it is in.
    places: dict[Element | None, tuple[int, int]] = field(default_factory=lambda: {None: (0, 0)})


def lay_out(document: Document) -> Layout:
    layout = Layout(Notation(document))
    _add_boxes(layout, document)
    _add_blocks(layout, document.blocks.ends)
    if not layout.blocks:  # A page that a script fills may still declare a title.
        layout.blocks.append((" ", 0, 0, 0, 0, -1, -1))
    return layout


def without_seams(text: str) -> str:
    return _SEAM_BETWEEN_WORDS.sub(" ", text).replace(SEAM, "")


def _add_boxes(layout: Layout, document: Document) -> None:
    """This loop sees every element, so it is kept flat: calls would double its time."""
    boxes, elements, marks, links = layout.boxes, layout.elements, layout.marks, layout.links
    names, places, notation, lists = layout.names, layout.places, layout.notation, LinkLists(document.blocks)
    for element in document.blocks.elements:
        if (place := places.get(element.parent)) is None:
            continue
        tag = element.tag
        kind, hints = _TAGS.get(tag, _PLAIN)
        # Icons and spacers are many, and their names say nothing about any text.
        if kind == _UNREAD or (element.start == element.end and tag not in ("time", "html")):
            layout.images += tag == "img"
            continue
        attributes = element.node.attributes
        if classes := attributes.get("class") or "":
            hints |= hints_of(classes)
            names.append((element, classes))
        for name in attributes:
            if name not in _TELLING:
                continue
            value = attributes[name] or ""
            if name == "href":
                hints |= LINK
                links.append((element, value))
                in_heading = "#" in value and boxes[place[0]][1] in _HEADS
                if in_heading and _PERMALINK_SIGN.fullmatch(document.blocks.text_of(element)):
                    kind = _UNREAD
            elif name == "style":
                if "display:none" in value or "display: none" in value:
                    hints |= _INVISIBLE
            elif name == "hidden":
                hints |= _INVISIBLE
            else:
                hints |= 0 if name == "itemtype" else hints_of(value)
                names.append((element, value))
        if kind == _NOTATION:
            if notation.rewrite(element):
                tag, hints = "pre", hints & ~TAG_HINTS["table"]
            kind = _BOX if tag in ("pre", "table") else _INLINE
        if kind == _INLINE:
            places[element] = (place[0], place[1] | hints) if hints else place
        elif kind == _BOX:
            if tag in ("body", "html"):
                hints = 0  # Their classes describe the whole site.
            elif hints & CLUTTER and is_clutter(element, hints, document.blocks, lists):
                continue
            places[element] = len(boxes), place[1]
            boxes.append((place[0], tag, hints | place[1], classes))
            elements.append(element)
            if tag == "pre":
                places[notation.owners[element.start]] = places.pop(element)
        if hints & _MARKED:
            marks.append((element, hints))


def _add_blocks(layout: Layout, ends: list[int]) -> None:
    blocks, boxes, parts, owners = layout.blocks, layout.boxes, layout.notation.parts, layout.notation.owners
    places = layout.places
    spans: Iterable[tuple[int, int]] = zip([0, *[end + 1 for end in ends]], ends, strict=False)
    if own := layout.notation.own_blocks:
        spans = sorted([*spans, *((part, part + 1) for part in own)])
    for first, end in spans:
        text, box = "", -1
        opening = linked = emphasised = 0
        for part in range(first, end):
            if (place := places.get(owners[part])) is None:
                continue
            piece, inline = parts[part], place[1]
            if box < 0:
                box, opening = place
            text += piece
            if inline:
                if inline & LINK:
                    linked += len(piece.strip())
                if inline & _EMPHASIS:
                    emphasised += len(piece)
        if text and boxes[box][1] != "pre":
            text = text.strip()  # Of seams too.
            if not text.isprintable() or contains(text, "  "):
                text = " ".join((without_seams(text) if SEAM in text else text).split())
        if text:
            blocks.append((text, box, linked, emphasised, opening, first, end))
