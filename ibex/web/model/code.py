"""A listing of code with its lines and its indentation, and without line numbers."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from ibex.web.model.blocks import Element
from ibex.web.text import BLOCK_TAGS, HIDDEN_TAGS

_UNREAD = HIDDEN_TAGS | {"button"}
_NUMBERS_LINES = re.compile(r"line|\bln|gutter|select|aria-hidden")
_GUTTER = re.compile(r"line.?n|gutter|\bnums?\b|\bln\b")
_HOLDS_CODE = re.compile(r"(?<![a-z])code(?![a-z])")
_LANGUAGE = re.compile(r"\b(?:lang(?:uage)?-|highlight-(?:source-)?|brush: ?)([a-z][\w+#]{0,19})")


def is_code_table(table: Element) -> bool:
    """Whether its first column numbers the lines of code in its second, with no header or `pre` element."""
    first = table.node.css_first("td")
    if first is None or not _GUTTER.search(first.attrs.get("class") or "") or first.parent is None:
        return False
    cells = [cell for cell in first.parent.iter() if cell.is_element_node]
    return (
        len(cells) == 2
        and _HOLDS_CODE.search(cells[1].attrs.get("class") or "") is not None
        and first.text(separator=" ").split()[:1] in ([], ["1"])
        and table.node.css_first("pre,th") is None
    )


def code_of(listing: Element) -> str:
    """Empty for the column of numbers that a table sets beside a listing."""
    if listing.tag == "table":
        rows = (row for section in listing.node.iter() for row in section.iter() if row.tag == "tr")
        cells = (cell for row in rows for cell in islice((e for e in row.iter() if e.tag == "td"), 1, 2))
        return "\n".join(_code_in(cell, listing) for cell in cells).strip("\n")
    return _code_in(listing.node, listing)


def _code_in(root: LexborNode, listing: Element) -> str:
    pieces: list[list[str]] = [[]]  # Of each line.
    numbers: dict[int, str] = {}
    for text, node in _pieces(root):
        if text is None:  # Highlighters give each line a box.
            pieces += [[]] if pieces[-1] else []
            continue
        if (
            not pieces[-1]
            and text.strip().isdecimal()
            and node
            and _NUMBERS_LINES.search(str(node.attributes))
        ):
            numbers[len(pieces) - 1] = text
        first, *others = ([line] if line else [] for line in text.split("\n"))
        pieces[-1] += first
        pieces += others
    lines = list(map("".join, pieces))
    filled = [place for place, line in enumerate(lines) if line.strip()]
    if numbers.keys() >= set(filled) and _count_up(list(numbers.values())):
        lines = [line.removeprefix(numbers.get(place, "")) for place, line in enumerate(lines)]
    elif _is_gutter([lines[place].strip() for place in filled]) and _has_cell_after(listing):
        return ""
    return "\n".join(lines).replace("\xa0", " ").strip("\n").rstrip()


def language_of(listing: Element) -> str:
    """As the classes of highlighters name it."""
    inner = listing.node.css_first("code")
    names = [
        (inner and inner.attrs.get("class")) or "",
        *(e.get("class") for e in islice(listing.lineage(), 3)),
    ]
    match = _LANGUAGE.search(" ".join(names))
    return match[1] if match and match[1] not in ("default", "none") else ""


def _pieces(root: LexborNode) -> Iterator[tuple[str | None, LexborNode | None]]:
    """Each text with its element. No text stands for the edge of a box."""
    opened, node = [root], root.first_child
    while opened:
        if node is None:
            closed = opened.pop()
            if closed.tag in BLOCK_TAGS and closed.tag not in ("td", "th"):
                yield None, None
            node = closed.next
        elif node.is_text_node:
            # A line break between two boxes is only the source's layout.
            if node.text_content != "\n" or not (node.prev and node.prev.tag in BLOCK_TAGS - {"br"}):
                yield node.text_content or "", opened[-1]
            node = node.next
        elif (tag := node.tag) == "br" or tag in _UNREAD:
            yield "\n" * (tag == "br"), None
            node = node.next
        else:
            if tag in BLOCK_TAGS and tag not in ("td", "th"):
                yield None, None
            opened.append(node)
            node = node.first_child


def _is_gutter(lines: list[str]) -> bool:
    return _count_up(lines) and (len(lines) > 1 or lines == ["1"])


def _count_up(texts: list[str]) -> bool:
    numbers = [int(text) for text in map(str.strip, texts) if text.isdecimal() and len(text) < 8]
    return bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(texts)))


def _has_cell_after(listing: Element) -> bool:
    cell = next((each for each in islice(listing.lineage(), 4) if each.tag == "td"), None)
    row = cell and cell.parent
    return bool(cell and row and row.end > cell.end and len(row.node.css("pre")) == 2)
