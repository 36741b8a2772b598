"""A page as a list of text nodes, each with its place in the tree. Everything later works on this alone."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import orjson

from ibex.web import BLOCK_TAGS, HIDDEN_TAGS, Element, squeeze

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
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W_]")
_CURRENCY_SIGNS = frozenset("$€£¥₹")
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

    def flags(self, node: int) -> int:
        return int(self.places[self.place_of[node]].partition("\t")[0])


class _Place:
    """A path from the root. Pages of one template share most paths, so each is worked out once."""

    __slots__ = ("children", "flags", "named", "outer", "skeleton", "text")

    def __init__(self, flags: int = 0, skeleton: int = 0, outer: str = "", named: str = "") -> None:
        self.flags, self.skeleton, self.outer, self.named = flags, skeleton, outer, named
        self.text = f"{flags}\t{skeleton:x}\t{outer} {named}"
        self.children: dict[tuple[str, str | None], _Place] = {}

    def add(self, tag: str, name: str | None) -> "_Place":
        flags, encoded, step = _step(tag, name and name[:80])
        flags, skeleton = flags | self.flags, zlib.crc32(encoded, self.skeleton)
        if step:
            child = _Place(flags, skeleton, self.named.partition(" ")[0], step)
        else:
            child = _Place(flags, skeleton, self.outer, f"{self.named} {tag}"[:200])
        self.children[tag, name] = child
        _KNOWN.append(child)
        return child


@lru_cache(maxsize=1 << 15)
def _step(tag: str, name: str | None) -> tuple[int, bytes, str]:
    named = name and tag != "body"  # A body's classes tend to describe the page, not the template.
    step = ".".join([tag, *_DIGITS.sub("", name).split()[:3]]) if name and named else ""
    return _TAG_FLAGS.get(tag, 0), tag.encode(), step


_ROOT = _Place()
_KNOWN: list[_Place] = []  # A counter on the class would make Python forget how to read its slots quickly.
_TITLE_PLACE = _Place(TITLE, 1, named="title").text
_MARKUP_PLACE = _Place(MARKUP, 2, named="markup").text


def outline_of(url: str, tree: Element, stated: Mapping[str, Sequence[str]]) -> Outline:
    """`stated` holds the values of the page's markup. The tree's tables are rearranged."""
    if len(_KNOWN) > _MAX_KNOWN_PLACES:
        _ROOT.children = {}
        _KNOWN.clear()
    _move_headers_into_cells(tree)
    texts, gaps, places = [squeeze(tree.findtext("head/title") or "")], [NEW_LINE], [_TITLE_PLACE]
    gap, sign = NEW_LINE, ""
    for raw, place in _runs(tree):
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
        places.append(place)
        gap, sign = " " if raw[-1].isspace() else "", ""
    for name, values in stated.items():
        texts += (f"{name}:", *values)
        gaps += (NEW_LINE, " ", *[", "] * (len(values) - 1))
        places += [_MARKUP_PLACE] * (len(values) + 1)
    index = {place: number for number, place in enumerate(dict.fromkeys(places))}
    return Outline(url, texts, gaps, list(map(index.__getitem__, places)), list(index))


def _runs(tree: Element) -> list[tuple[str | None, str]]:
    """Each run of text with its place, and None where a line ends. Unrolled: it is most of a page's time."""
    runs: list[tuple[str | None, str]] = []
    add, line_end = runs.append, (None, "")
    stack: list[tuple[Iterator[Element], _Place, str | None, bool]] = []
    children, place, fresh = iter(tree), _ROOT, True
    while True:
        for element in children:
            tag: str = element.tag  # type: ignore[assignment]
            block = tag in BLOCK_TAGS
            if block and not fresh:
                add(line_end)
                fresh = True
            if tag not in _SKIPPED:
                text, has_children = element.text, len(element)
                if text or has_children:
                    get = element.get
                    name = get(b"class") or get(b"id") or get(b"itemprop")  # Bytes spare lxml an encoding.
                    inner = place.children.get((tag, name)) or place.add(tag, name)
                    if text and not (fresh and text.isspace()):
                        add((text, inner.text))
                        fresh = False
                    if has_children:
                        stack.append((children, place, element.tail, block))
                        children, place = iter(element), inner
                        break
                    if block and not fresh:
                        add(line_end)
                        fresh = True
            tail = element.tail
            if tail and not (fresh and tail.isspace()):
                add((tail, place.text))
                fresh = False
        else:
            if not stack:
                return runs
            children, place, tail, block = stack.pop()
            if block and not fresh:
                add(line_end)
                fresh = True
            if tail and not (fresh and tail.isspace()):
                add((tail, place.text))
                fresh = False


def _move_headers_into_cells(tree: Element) -> None:
    """In a table of one header row and one data row, put each header just before its value."""
    for table in dict.fromkeys(next(cell.iterancestors("table"), None) for cell in tree.iter("th")):
        rows = [] if table is None else table.xpath("(tr | */tr)[position() <= 3]")
        if len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1 and all(cell.tag == "th" for cell in rows[0]):
            for header, cell in zip(list(rows[0]), list(rows[1]), strict=True):
                cell.addprevious(header)
