"""A page as a list of text nodes, each with its place in the tree. Everything later works on this alone."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import Any
from zlib import crc32

import orjson
from lxml import etree

from ibex.attributes.values import around_emails
from ibex.web import BLOCK_TAGS, HIDDEN_TAGS, Element, host_of, squeeze

H1, HEADING, LINK, BOLD, STRUCK, CHROME, HEADER_CELL, TITLE, MARKUP = (1 << bit for bit in range(9))
_TAG_FLAGS = {
    "h1": H1,
    "a": LINK,
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), HEADING),
    **dict.fromkeys(("b", "strong"), BOLD),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    **dict.fromkeys(("nav", "footer", "button", "noscript"), CHROME),
    **dict.fromkeys(("th", "dt", "label"), HEADER_CELL),
}
_SKIPPED = HIDDEN_TAGS | {"select", "textarea"}
_MENU_TAGS, _MENU_BOXES = frozenset({"nav", "footer"}), frozenset({"div", "ul"})
_has_many_links = etree.XPath("boolean(descendant::a[12])")  # Fewer may be a breadcrumb trail, with a value.
_MENU_NAME = re.compile(r"(?i:nav)(?:bar|igat|link|list|item|(?![a-z]))|NAV|(?i:menu|footer)")
_CONTENT_TAGS = ("h1", "p", "table", "dl", "br", "address")
_CAPTION_OR_PRICE = re.compile(r"[:：$€£¥₹]")
_MAX_MENU_TESTS = 60  # Each reads a whole subtree.
_WORD = re.compile(r"[^\W_]")
_CURRENCY_SIGNS = frozenset("$€£¥₹")
_RECENT_HOSTS = 64
_MAX_KNOWN_PLACES = 10_000  # Some dozens of templates. More only push the useful ones out of the CPU cache.

# What lies between a node and the one before it. Other gaps are inline punctuation, such as ", ".
NEW_LINE = "\r"


@dataclass
class Outline:
    """Node 0 is the page's title, perhaps empty. Stated markup follows the body, as label and value nodes."""

    url: str
    texts: list[str]
    gaps: list[str]
    place_of: list[int]  # For each node, an index into `places`.
    places: list[str]  # Each is "flags, skeleton, neighbourhood", joined by tabs.

    def pack(self) -> bytes:
        return orjson.dumps([self.texts, self.gaps, self.place_of, self.places])

    @cached_property
    def neighbourhoods(self) -> list[str]:
        """For each place, its two nearest named elements and the tags below them: "div.item p.by a"."""
        return [place[place.rindex("\t") + 1 :] for place in self.places]

    @cached_property
    def skeletons(self) -> list[str]:
        """For each place, a digest of the tags from the root down. It holds where class names vary."""
        return [place.split("\t")[1] for place in self.places]

    @cached_property
    def place_flags(self) -> list[int]:
        return [int(place[: place.index("\t")]) for place in self.places]


# A path from the root: its entry in `Outline.places` once it has had text, the paths one step longer, whether
# it may be a menu, and what the entry is made from. A plain list, as a new site makes one for most elements.
_Place = list[Any]


class _Places:
    """Pages of one template share most paths, so each is worked out once."""

    def __init__(self) -> None:
        self._root: _Place = ["", {}, False, 0, 0, "", ""]
        self._count = 0
        self._hosts: deque[str] = deque(maxlen=_RECENT_HOSTS)

    def root(self, host: str) -> _Place:
        # A new site shares no paths with the last, and they are cheapest to free while in the CPU cache.
        if (is_new := host not in self._hosts) or self._count > _MAX_KNOWN_PLACES:
            self._root[1].clear()
            self._count = 0
        if is_new:
            self._hosts.append(host)
        return self._root

    def add(self, parent: _Place, key: tuple[str, str | None]) -> _Place:
        _, children, _, flags, skeleton, outer, named = parent
        name, is_menu, own_flags, tag = _step(*key)
        if name:
            outer, named = named.partition(" ")[0], name
        else:
            named = f"{named} {key[0]}"[:200]
        children[key] = place = ["", {}, is_menu, flags | own_flags, crc32(tag, skeleton), outer, named]
        self._count += 1
        return place


@lru_cache(maxsize=1 << 12)
def _step(tag: str, name: str | None) -> tuple[str, bool, int, bytes]:
    """The tag and three words of its name ("p.item.price"), whether it may be a menu, its flags and bytes."""
    is_menu, spelt = tag in _MENU_TAGS, ""
    if name and tag != "body":  # A body's classes tend to describe the page, not the template.
        name = (" ".join(around_emails(name)) if "@" in name else name)[:80]  # Names end up in models.
        spelt = ".".join([tag, *name.encode().translate(None, b"0123456789").decode().split()[:3]])
        if tag in _MENU_BOXES and ("nav" in (lower := name.lower()) or "menu" in lower or "footer" in lower):
            is_menu = bool(_MENU_NAME.search(name))
    return spelt, is_menu, _TAG_FLAGS.get(tag, 0), tag.encode()


def _entry(place: _Place) -> str:
    place[0] = entry = f"{place[3]}\t{place[4]:x}\t{place[5]} {place[6]}"
    return entry


_PLACES = _Places()
_TITLE_PLACE = f"{TITLE}\t1\t title"
_MARKUP_PLACE = f"{MARKUP}\t2\t markup"


def outline_of(url: str, tree: Element, stated: Mapping[str, Sequence[str]]) -> Outline:
    """`stated` holds the values of the page's markup. The tree's tables are rearranged."""
    _move_headers_into_cells(tree)
    texts, gaps, places = [squeeze(tree.findtext("head/title") or "")], [NEW_LINE], [_TITLE_PLACE]
    gap, sign = NEW_LINE, ""
    for raw, place in _runs(tree, _PLACES.root(host_of(url))):
        if raw is None:
            gap, sign = NEW_LINE, ""
            continue
        if raw.isspace():
            gap = gap or " "
            continue
        text = raw.strip()
        if "  " in text or not text.isprintable():  # Most texts have nothing to squeeze.
            text = " ".join(text.split())
        if not gap and raw[0].isspace():
            gap = " "
        if len(text) <= 3:
            if text in _CURRENCY_SIGNS:  # Prices are often cut up for display.
                sign = text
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
        gap, sign = " " if raw[-1].isspace() else "", ""
    for name, values in stated.items():
        texts += (f"{name}:", *values)
        gaps += (NEW_LINE, " ", *[", "] * (len(values) - 1))
        places += [_MARKUP_PLACE] * (len(values) + 1)
    index = dict(zip(dict.fromkeys(places), count()))
    return Outline(url, texts, gaps, list(map(index.__getitem__, places)), list(index))


def _runs(tree: Element, place: _Place) -> list[tuple[str | None, _Place]]:
    """Each run of text with its place, and None where a line ends. Unrolled: it is most of a page's time."""
    runs: list[tuple[str | None, _Place]] = []
    line_end, new_place, menu_tests = (None, place), _PLACES.add, _MAX_MENU_TESTS
    opened: list[tuple[Any, _Place, bool]] = []
    element: Any = next(iter(tree), None)
    fresh = True
    while True:
        if element is not None:
            tag = element.tag
            block = tag in BLOCK_TAGS
            if block and not fresh:
                runs.append(line_end)
                fresh = True
            if tag not in _SKIPPED:
                text, has_children = element.text, len(element)
                if text or has_children:
                    # Bytes spare lxml an encoding.
                    key = tag, element.get(b"class") or element.get(b"id") or element.get(b"itemprop")
                    inner = place[1].get(key) or new_place(place, key)
                    if inner[2] and (menu_tests := menu_tests - 1) >= 0 and _is_long_menu(element):
                        text, has_children = None, 0
                    if text and not (fresh and text.isspace()):
                        runs.append((text, inner))
                        fresh = False
                    if has_children:
                        opened.append((element, place, block))
                        element, place = element[0], inner
                        continue
        elif opened:
            element, place, block = opened.pop()
        else:
            return runs
        if block and not fresh:
            runs.append(line_end)
            fresh = True
        tail = element.tail
        if tail and not (fresh and tail.isspace()):
            runs.append((tail, place))
            fresh = False
        element = element.getnext()


def _is_long_menu(element: Element) -> bool:
    """Menus are a quarter of a page's elements. A wrapper of the whole page may be named like one."""
    return (
        bool(_has_many_links(element))
        and next(element.iter(_CONTENT_TAGS), None) is None
        and not _CAPTION_OR_PRICE.search(
            etree.tostring(element, method="text", encoding=str, with_tail=False)
        )
    )


def _move_headers_into_cells(tree: Element) -> None:
    """In a table of one header row and one data row, put each header just before its value."""
    for table in dict.fromkeys(next(cell.iterancestors("table"), None) for cell in tree.iter("th")):
        rows = [] if table is None else table.xpath("(tr | */tr)[position() <= 3]")
        if len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1 and all(cell.tag == "th" for cell in rows[0]):
            for header, cell in zip(list(rows[0]), list(rows[1]), strict=True):
                cell.addprevious(header)
