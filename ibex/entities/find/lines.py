"""A stretch of a page as the lines that a reader sees, with how far apart the tree holds them."""

import re
from bisect import bisect_right
from collections.abc import Container

from lxml import etree
from stringzilla import contains

from ibex.web import BLOCK_TAGS, Element, parse_html

BREAK = "\x1e"  # Ends a line.
SEAM = "\x1f"  # Stands between two pieces of text that touch in the source but are probably separate words.
BLANK = "\ufffc"  # Gives a marked tag with no text, such as an icon's link, a place in a line.
MARK = "data-ibex"  # Put on the tags whose attributes hold an identifier, to find them again.

HEADINGS = {f"h{rank}": rank for rank in range(1, 7)}
# A heading owns what follows it, so the gap before it is wider than that between its siblings.
_HEADING_GAP = {"dt": 0.1, **{tag: 0.9 - rank / 10 for tag, rank in HEADINGS.items()}}
_UNSEEN = frozenset({"svg", "template", "iframe", "script", "style"})
_WITHIN_A_WORD = frozenset({"sub", "sup", "wbr"})
_INVISIBLE = (BREAK.encode(), SEAM.encode(), "\u00ad".encode(), "\u200b".encode(), b"&shy;", b"&#8203;")
_PREFORMATTED = re.compile(rb"(?<=<pre)[\s>](?:[^<]++|<(?!/pre))*+")
_TEXT = re.compile(rb">[^<]+")
_CAPITALISED_END = re.compile(r"(?<![\w.@/-])[A-Z][A-Za-z-]*[a-zL]$")


class Lines:
    """`text` holds all the lines; the lists have one entry a line."""

    def __init__(self, markup: bytes, marked_tags: Container[str] = ()) -> None:
        self.starts: list[int] = []
        self.blocks: list[Element] = []  # The innermost block element.
        self.gaps: list[float] = []  # The depth at which it parts from the line before. Less is further.
        self.inline: list[tuple[int, int, Element]] = []  # Start, end and element, in order of their ends.
        self.marks: list[tuple[int, str]] = []  # Offset and value.
        self.headers: dict[Element, tuple[Element | None, list[str]]] = {}  # By table: its row and texts.
        for invisible in _INVISIBLE:
            if contains(markup, invisible):
                markup = markup.replace(invisible, b"")
        if contains(markup, b"<pre"):
            markup = _PREFORMATTED.sub(_with_breaks, markup)
        self.root = parse_html(markup.decode(errors="replace").encode())
        self.has_table = next(self.root.iter("table"), None) is not None
        self.text = self._read(marked_tags)
        self.starts.append(len(self.text))

    def __len__(self) -> int:
        return len(self.blocks)

    def number_at(self, offset: int) -> int:
        return max(0, min(bisect_right(self.starts, offset), len(self.blocks)) - 1)

    def length(self, number: int) -> int:
        return self.starts[number + 1] - self.starts[number]

    def line(self, number: int) -> str:
        return self.text[self.starts[number] : self.starts[number + 1]]

    def inline_in(self, number: int) -> list[tuple[int, int, Element]]:
        """The inline elements that lie within a line."""
        start, end = self.starts[number], self.starts[number + 1]
        first = bisect_right(self.inline, start, key=_end)
        last = bisect_right(self.inline, end, lo=first, key=_end)
        return [span for span in self.inline[first:last] if span[0] >= start]

    def _read(self, marked_tags: Container[str]) -> str:
        """One flat loop with local names, since this is where a harvest spends its time."""
        parts: list[str] = []
        starts, blocks, gaps, inline = self.starts, self.blocks, self.gaps, self.inline
        open_blocks, open_inline = [self.root], []
        size, depth, gap, in_line, edges = 0, 0, 0.0, False, 0
        walk = etree.iterwalk(self.root, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if event == "start":
                if tag in BLOCK_TAGS:
                    level = depth - _HEADING_GAP[tag] if tag in _HEADING_GAP else depth + (tag == "br") * 0.25
                    if in_line:
                        parts.append(BREAK)
                        # One <br> parts two lines less than a second one does.
                        size, in_line, gap = size + 1, False, level + (tag == "br") * 0.25
                    elif level < gap:
                        gap = level
                    open_blocks.append(element)
                    depth += 1
                else:
                    open_inline.append(size)
                    if tag in _UNSEEN:
                        walk.skip_subtree()
                        continue
                    if tag not in _WITHIN_A_WORD:
                        edges += 4 if tag == "a" else 1
                text = element.text
                if tag in marked_tags and (mark := element.get(MARK)):
                    self.marks.append((size, mark))
                    if not (text and text.strip()) and not "".join(element.itertext()).strip():
                        text = BLANK
            else:
                if tag in BLOCK_TAGS:
                    open_blocks.pop()
                    depth -= 1
                    if in_line:
                        parts.append(BREAK)
                        size, in_line, gap = size + 1, False, depth
                    elif depth < gap and tag != "br":
                        gap = depth
                else:
                    start = open_inline.pop()
                    if start < size:
                        inline.append((start, size, element))
                    if tag not in _WITHIN_A_WORD:
                        edges += 4 if tag == "a" else 1
                text = element.tail
            if not text:
                continue
            if not in_line:
                if text.isspace():
                    continue
                in_line = True
                starts.append(size)
                blocks.append(open_blocks[-1] if open_blocks else self.root)
                gaps.append(gap)
            elif edges and text[0] > " " and parts[-1][-1] > " " and _is_seam(parts[-1], text, edges):
                text = SEAM + text
            parts.append(text)
            size, edges = size + len(text), 0
        return "".join(parts)


def _with_breaks(block: re.Match[bytes]) -> bytes:
    return _TEXT.sub(lambda text: text[0].replace(b"\n", b"<br>"), block[0])


def _end(span: tuple[int, int, Element]) -> int:
    return span[1]


def _is_seam(left: str, right: str, edges: int) -> bool:
    """`edges` counts the tags between the two pieces; a link's counts for several."""
    if not right[0].isalnum() and right[0] not in "[(":
        return False
    if not left[-1].isalnum() and left[-1] not in ".?!":
        return False
    if edges > 3 or (right[0].isupper() and (right[1:2].islower() or left[-3:-1].islower())):
        return True
    return left[-1] != "." and (edges > 1 or bool(_CAPITALISED_END.search(left[-30:])))
