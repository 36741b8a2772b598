"""From the page model to text nodes: each run of text, what precedes it, and its place in the page."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, islice
from typing import Any
from zlib import crc32

import stringzilla

from ibex.attributes.templates.nodes import (
    BOLD,
    CHROME,
    H1,
    HEADER_CELL,
    HEADING,
    LINK,
    MARKUP,
    NEW_LINE,
    STRUCK,
    TITLE,
    PageNodes,
)
from ibex.attributes.templates.values import around_emails
from ibex.web import Page, host_of
from ibex.web.model import BREAK, SEAM, Blocks, Document, Element
from ibex.web.model.blocks import PREFORMATTED
from ibex.web.model.link_lists import LinkLists

_TAG_FLAGS = {
    "h1": H1,
    "a": LINK,
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), HEADING),
    **dict.fromkeys(("b", "strong"), BOLD),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    **dict.fromkeys(("nav", "footer", "button", "noscript"), CHROME),
    **dict.fromkeys(("th", "dt", "label"), HEADER_CELL),
}
_SPECIAL_TAGS = frozenset({"head", "select", "textarea", "tbody", "th"})
_MENU_LINKS = 12  # Fewer may be a breadcrumb trail, with a value.
_MENU_BOXES = frozenset({"nav", "footer", "div", "ul"})
_CONTENT_TAGS = "p, table, dl, br, address"
_CAPTION_OR_PRICE = re.compile(r"[:：$€£¥₹]")
_WORD = re.compile(r"[^\W_]")
_CURRENCY_SIGNS = frozenset("$€£¥₹")
_RECENT_HOSTS = 64
_MAX_KNOWN_PLACES = 10_000  # Some dozens of templates. More only push the useful ones out of the CPU cache.
_TITLE_PLACE = f"{TITLE}\t1\t title"
_MARKUP_PLACE = f"{MARKUP}\t2\t markup"

# A path from the root: its entry in `PageNodes.places` once it has had text, the paths one step longer, and
# what the entry is made from. A plain list, as a new site makes one for most elements.
_Place = list[Any]


class _Places:
    """Pages of one template share most paths, so each is worked out once."""

    def __init__(self) -> None:
        self._root: _Place = ["", {}, 0, 0, "", ""]
        self._steps: dict[tuple[str, str | None], tuple[str, int, bytes]] = {}
        self._count = 0
        self._hosts: deque[str] = deque(maxlen=_RECENT_HOSTS)

    def root(self, host: str) -> _Place:
        # A new site shares no paths with the last, and they are cheapest to free while in the CPU cache.
        if (is_new := host not in self._hosts) or self._count > _MAX_KNOWN_PLACES:
            self._root[1].clear()
            self._steps.clear()
            self._count = 0
        if is_new:
            self._hosts.append(host)
        return self._root

    def below(self, parent: _Place, element: Element) -> _Place:
        key = element.tag, element.get("class") or element.get("id") or element.get("itemprop")
        return parent[1].get(key) or self.add(parent, key)

    def add(self, parent: _Place, key: tuple[str, str | None]) -> _Place:
        _, children, flags, skeleton, outer, named = parent
        if (step := self._steps.get(key)) is None:
            step = self._steps[key] = _step(*key)
        name, own_flags, tag = step
        if name:
            outer, named = named.partition(" ")[0], name
        else:
            named = f"{named} {key[0]}"[:200]
        children[key] = place = ["", {}, flags | own_flags, crc32(tag, skeleton), outer, named]
        self._count += 1
        return place


def _step(tag: str, name: str | None) -> tuple[str, int, bytes]:
    """The tag with three words of its name ("p.item.price"), its flags, and its bytes."""
    spelt = ""
    if name and tag != "body":  # A body's classes tend to describe the page, not the template.
        name = (" ".join(around_emails(name)) if "@" in name else name)[:80]  # Names end up in models.
        spelt = ".".join([tag, *name.encode().translate(None, b"0123456789").decode().split()[:3]])
    return spelt, _TAG_FLAGS.get(tag, 0), tag.encode()


def _entry(place: _Place) -> str:
    place[0] = entry = f"{place[2]}\t{place[3]:x}\t{place[4]} {place[5]}"
    return entry


_PLACES = _Places()


def nodes_of(page: Page, stated: Mapping[str, Sequence[str]]) -> PageNodes:
    """`stated` holds the values of the page's markup."""
    document = page.document
    place_of, headers = _places_of(document, _PLACES.root(host_of(page.url)))
    parts, owners = _reading_order(document.blocks, place_of, headers)
    texts, gaps, places = [document.title], [NEW_LINE], [_TITLE_PLACE]
    gap, sign, last_owner = NEW_LINE, "", None
    has_comment = cache(_has_comment)
    for raw, owner in zip(parts, owners, strict=True):
        if not (text := raw.strip()):
            if raw == BREAK:
                gap, sign = NEW_LINE, ""
            elif not gap and raw != SEAM:
                gap = " "
            continue
        if (place := place_of.get(owner)) is None:
            continue
        if "  " in text or not text.isprintable():  # Most texts have nothing to squeeze.
            text = " ".join(text.split())
        if not gap and raw[0].isspace():
            gap = " "
        # One run of text may be in several parts: the lines of a <pre>, or the two sides of a comment.
        if owner is last_owner and (owner.style & PREFORMATTED or (gap in " " and has_comment(owner))):
            texts[-1] += f" {text}" if gap else text
            gap = " " if raw[-1].isspace() else ""
            continue
        if len(text) <= 3:
            if text in _CURRENCY_SIGNS:  # Prices are often cut up for display.
                sign, last_owner = text, None
                continue
            if not _WORD.search(text):
                if gap != NEW_LINE:
                    gap = gap[-3:] + text + (" " if raw[-1].isspace() else "")
                continue
            if gap + text[0] in (".", ",") and text[1:].isdigit() and texts[-1][-1:].isdigit():
                texts[-1] += text
                continue
        texts.append(sign + text)
        gaps.append(gap)
        places.append(place[0] or _entry(place))
        gap, sign, last_owner = " " if raw[-1].isspace() else "", "", owner
    for name, values in stated.items():
        texts += (f"{name}:", *values)
        gaps += (NEW_LINE, " ", *[", "] * (len(values) - 1))
        places += [_MARKUP_PLACE] * (len(values) + 1)
    index = dict(zip(dict.fromkeys(places), count()))
    return PageNodes(page.url, texts, gaps, list(map(index.__getitem__, places)), list(index))


def _has_comment(element: Element) -> bool:
    return any(child.is_comment_node for child in element.node.iter(include_text=True))


def _places_of(document: Document, root: _Place) -> tuple[dict[Any, _Place], list[Element]]:
    """The place of each element whose text is read, and the header cells among them."""
    blocks, new_place = document.blocks, _PLACES.add
    places: dict[Any, _Place] = {blocks.elements[0]: root}
    headers: list[Element] = []
    implied, lists = cache(lambda: _implied_table_bodies(document)), LinkLists(blocks)
    for element in blocks.elements:
        if not (size := element.end - element.start) or (parent := places.get(element.parent)) is None:
            continue
        tag = element.tag or element.node.tag or ""
        if tag in _SPECIAL_TAGS:
            if tag == "th":
                headers.append(element)
            elif tag != "tbody":
                continue
            elif element in implied():
                places[element] = parent
                continue
        if size > _MENU_LINKS and tag in _MENU_BOXES and _is_long_menu(element, blocks, lists):
            continue
        given = element.node.attributes
        key = tag, given.get("class") or given.get("id") or given.get("itemprop")
        places[element] = parent[1].get(key) or new_place(parent, key)
    return places, headers


def _implied_table_bodies(document: Document) -> set[Element]:
    """The parser adds a <tbody> where the page has none. The paths in stored rules have only written ones."""
    bare = {
        element
        for element in document.blocks.elements
        if element.tag == "tbody"
        and not element.node.attributes
        and (first := element.node.first_child) is not None
        and first.tag == "tr"
    }
    # A written one looks the same if a row follows at once. Then the majority on the page decides.
    written = sum(stringzilla.count(document.source, tags) for tags in (b"<tbody><tr", b"<TBODY><TR"))
    return set() if 2 * written > len(bare) else bare


def _is_long_menu(element: Element, blocks: Blocks, lists: LinkLists) -> bool:
    """It holds no value. A short text that an article can do without, such as an address, may be one."""
    return (
        blocks.count_links(element) >= _MENU_LINKS
        and blocks.is_menu(element)
        and lists.is_only_links(element)
        and not _CAPTION_OR_PRICE.search("".join(blocks.parts[element.start : element.end]))
        and element.node.css_first(_CONTENT_TAGS) is None
        and all(each.tag != "aside" for each in element.lineage())  # An infobox may list a film's cast.
    )


def _reading_order(
    blocks: Blocks, places: dict[Any, _Place], headers: Sequence[Element]
) -> tuple[list[str], list[Element]]:
    """The parts and their owners, with each header of a two-row table moved to just before its value."""
    tables = (next((up for up in islice(cell.lineage(), 4) if up.tag == "table"), None) for cell in headers)
    moves = [move for table in dict.fromkeys(tables) if table for move in _header_moves(blocks, table)]
    if not moves:
        return blocks.parts, blocks.owners
    positions = list(map(float, range(len(blocks.parts))))
    for header, row, value_start in moves:
        positions[header.start : header.end] = [value_start - 0.5] * (header.end - header.start)
        if header in places and row in places:  # Its path goes through the row of values.
            places[header] = _PLACES.below(places[row], header)
    order = sorted(range(len(positions)), key=positions.__getitem__)
    return [blocks.parts[part] for part in order], [blocks.owners[part] for part in order]


def _header_moves(blocks: Blocks, table: Element) -> Iterator[tuple[Element, Element, int]]:
    """For a row of headers over one row of values: each header, that row, and the first part of its value."""
    found = (row for section in table.node.iter() for row in section.iter() if row.tag == "tr")
    rows = list(islice(found, 3))
    if len(rows) != 2:
        return
    above, below = ([cell for cell in row.iter() if cell.is_element_node] for row in rows)
    if len(above) == len(below) > 1 and all(cell.tag == "th" for cell in above):
        row = blocks.place_of(rows[1])[0]
        for cell, value in zip(above, below, strict=True):
            if (header := blocks.place_of(cell)[0]).tag == "th" and cell.first_child is not None:
                yield header, row, blocks.place_of(value)[1]
