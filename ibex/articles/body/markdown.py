"""Content as CommonMark, with GitHub's tables and formulas. The page's own text never becomes markup."""

import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import quote

from ibex.articles.body.measures import Measures
from ibex.articles.body.passages import Passage, cell_joint
from ibex.articles.layout import without_seams
from ibex.web import squeeze
from ibex.web.links import absolute_url
from ibex.web.model import SEAM, Element
from ibex.web.model.blocks import BOLD, ITALIC, LINK
from ibex.web.model.code import language_of
from ibex.web.model.formulas import Formula

_MARKUP = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w*+(?:;|$))|_(?:(?<![^\W_]_)|(?![^\W_]))")
_OPENS_BLOCK = re.compile(r"^(?:[0-9]++(?=[.)](?: |$))|(?=[#>+=:-]))")
_WORDS = re.compile(r"[^\W_](?:.*[^\W_])?")
_BACKTICKS = re.compile("`+")
_MOST_NESTING = 8  # Of lists and quotations. Renderers have limits of their own.
_MOST_LEVELS = 30  # Of elements, between a text and its link or its list.


class _Style(NamedTuple):
    address: str | None = None
    is_code: bool = False
    emphasis: str = ""
    formula: int = 0  # Its number in the block, so that two are never joined.


def as_markdown(page: Measures, passages: list[Passage], base_url: str) -> str:
    writer, lines, opened = _Writer(page, base_url), list[str](), list[tuple[int, str]]()
    numbers: dict[int, int] = {}
    # The rows of a table are written together, and anything else alone.
    for (_, box), group in groupby(passages, lambda each: (bool(each.cells), _whole(page, each))):
        nest = _containers(page, box)
        shared = next(
            (n for n, each in enumerate(nest) if n >= len(opened) or opened[n][0] != each), len(nest)
        )
        is_next_item = shared < min(len(nest), len(opened)) and _are_neighbours(
            page, opened[shared][0], nest[shared]
        )
        is_inner = 0 < shared == len(opened)
        del opened[shared:]
        first = later = "".join(indent for _, indent in opened)
        markers = [_marker(page, container, numbers) for container in nest[shared:]]
        # Only a list that starts with one of these may follow a paragraph with no empty line.
        if lines and not is_next_item and not (is_inner and markers[:1] in (["- "], ["1. "])):
            lines.append(later.rstrip())
        for container, marker in zip(nest[shared:], markers, strict=True):
            opened.append((container, marker if marker == "> " else " " * len(marker)))
            first, later = first + marker, later + opened[-1][1]
        for number, line in enumerate(writer.lines(list(group))):
            lines.append(((later if number else first) + line) if line else later.rstrip())
    return "\n".join(lines)


def _whole(page: Measures, passage: Passage) -> int:
    box = passage.box
    while passage.cells and box and page.box_tags[box] != "table":
        box = page.layout.boxes[box][0]
    return box


def _containers(page: Measures, box: int) -> list[int]:
    """The list items and quotations around a box, outermost first."""
    nest = []
    for _ in range(_MOST_LEVELS):
        if page.box_tags[box] in ("li", "blockquote"):
            nest.append(box)
        box = page.layout.boxes[box][0]
    return nest[::-1][:_MOST_NESTING]


def _are_neighbours(page: Measures, item: int, other: int) -> bool:
    return page.layout.boxes[item][:2] == page.layout.boxes[other][:2] and page.box_tags[item] == "li"


def _marker(page: Measures, container: int, numbers: dict[int, int]) -> str:
    parent, tag, _, _ = page.layout.boxes[container]
    if tag == "blockquote" or page.box_tags[parent] != "ol":
        return "> " if tag == "blockquote" else "- "
    start = page.layout.elements[parent].get("start")
    numbers[parent] = numbers[parent] + 1 if parent in numbers else int(start[:6]) if start.isdecimal() else 1
    return f"{numbers[parent]}. "


class _Writer:
    def __init__(self, page: Measures, base_url: str) -> None:
        self._page, self._notation, self._base_url = page, page.layout.notation, base_url

    def lines(self, passages: list[Passage]) -> list[str]:
        page, (box, blocks, cells) = self._page, passages[0]
        if cells:
            return self._table([passage.cells for passage in passages])
        tag, text = page.box_tags[box], page.texts[blocks[0]]
        if tag == "pre":
            return _fenced(text, language_of(page.layout.elements[box]))
        if len(blocks) == 1 and any(
            each.is_displayed and each.tex == text for each in self._formulas(blocks[0])
        ):
            return _fenced(text, "math")
        lines = [line for block in blocks if (line := self._inline(block))]
        if page.is_heading[blocks[0]]:
            return ["#" * int(tag[1]) + " " + re.sub("#$", r"\\#", " ".join(lines))]
        lines = [_OPENS_BLOCK.sub(lambda match: match[0] + "\\", line) for line in lines]
        return [*(f"{line}\\" for line in lines[:-1]), *lines[-1:]]

    def _table(self, rows: list[dict[int, list[int]]]) -> list[str]:
        columns = sorted({column for row in rows for column in row})
        lines = [[self._cell(row.get(column, [])) for column in columns] for row in rows]
        # Markdown's tables must have a header, so one that has none gets an empty one.
        if not self._is_header(rows[0]):
            lines.insert(0, [""] * len(columns))
        lines.insert(1, ["---"] * len(columns))
        return [f"| {' | '.join(cells)} |" for cells in lines]

    def _is_header(self, row: dict[int, list[int]]) -> bool:
        page = self._page
        firsts = [blocks[0] for blocks in row.values()]
        owners = (page.layout.elements[page.box[block]] for block in firsts)
        in_header = all(
            any(each.tag in ("th", "thead") for each in islice(owner.lineage(), 5)) for owner in owners
        )
        return in_header or bool(page.bold[firsts].min() > 0.9)

    def _cell(self, blocks: list[int]) -> str:
        texts = (self._inline(block, in_table=True) for block in blocks)
        return cell_joint(self._page, blocks).join(texts) if blocks else ""

    def _formulas(self, block: int) -> Iterator[Formula]:
        *_, first, end = self._page.layout.blocks[block]
        return (each for part in range(first, end) for _, each in self._notation.formulas.get(part, ()))

    def _inline(self, block: int, in_table: bool = False) -> str:
        written = ""
        for address, runs in groupby(self._runs(block), lambda run: run[0].address):
            inner = ""
            for style, text in runs:
                inner += _styled(text, style, inner or ("" if address else written), in_table)
            if address and (label := inner.strip()):
                before, _, after = inner.partition(label)
                written = f"{written[:-1]}\\!" if written.endswith("!") and not before else written
                inner = f"{before}[{label}]({address}){after}"
            written += inner
        return squeeze(written)

    def _runs(self, block: int) -> Iterator[tuple[_Style, str]]:
        last = ""
        for style, pieces in groupby(self._pieces(block), lambda piece: piece[0]):
            text = "".join(piece for _, piece in pieces)
            # Whether a seam is a space depends on the characters on both of its sides.
            if whole := without_seams(last + text)[len(last.strip(SEAM)) :]:
                yield style, re.sub(r"\s+", " ", normalize("NFC", whole))
            last = (last + text).rstrip(SEAM)[-1:] + SEAM * text.endswith(SEAM)

    def _pieces(self, block: int) -> Iterator[tuple[_Style, str]]:
        *_, first, end = self._page.layout.blocks[block]
        notation, count = self._notation, 0
        for part in range(first, end):
            text, owner = notation.parts[part], notation.owners[part]
            if not text or owner not in self._page.layout.places:
                continue
            style, done = self._style(owner), 0
            for offset, formula in notation.formulas.get(part, ()):
                yield from ((style, text[done:offset]), (_Style(formula=(count := count + 1)), formula.tex))
                done = offset + len(formula.tex)
            yield style, text[done:]

    def _style(self, owner: Element) -> _Style:
        around = list(islice(owner.lineage(), _MOST_LEVELS if owner.style & LINK else 4))
        link = next((each.get("href") for each in around if each.tag == "a"), "")
        address = (
            None if link[:1] in ("", "#") else absolute_url(link, self._base_url or None, keep_fragment=True)
        )
        emphasis = "**" * bool(owner.style & BOLD) + "*" * bool(owner.style & ITALIC)
        is_code = any(each.tag == "code" for each in around)
        return _Style(address and _escaped_address(address), is_code, "" if is_code else emphasis)


def _styled(text: str, style: _Style, before: str, in_table: bool) -> str:
    if (style.is_code or style.formula) and (code := text.strip()):
        ticks = "`" * (max(map(len, _BACKTICKS.findall(code)), default=0) + 1)
        padding, sign = " " * ("`" in code), "$" * bool(style.formula)
        span = f"{sign}{ticks}{padding}{code}{padding}{ticks}{sign}"
        # Two spans that touched would be read as one with a longer fence.
        return " " * before.endswith("`") + text.replace(code, span.replace("|", "\\|") if in_table else span)
    # Emphasis opens and closes for certain only at a letter, and never beside other emphasis.
    words = _WORDS.search(text) if style.emphasis else None
    if not words or (not words.start() and before.endswith("*")):
        return _escaped(text)
    start, end = words.span()
    return style.emphasis.join(map(_escaped, (text[:start], words[0], text[end:])))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _escaped_address(url: str) -> str:
    return re.sub(r"&(?=#?\w+;)", r"\\&", quote(url, safe="%/:?#=&@!$'+,;*[]"))


def _fenced(code: str, language: str) -> list[str]:
    code = normalize("NFC", code)  # Before the fence is measured, as it can make a backtick.
    fence = "`" * max(3, 1 + max(map(len, _BACKTICKS.findall(code)), default=0))
    return [fence + language, *re.split(r"\r\n?|\n", code), fence]
