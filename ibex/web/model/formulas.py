"""Formulas as TeX. Pages hold each in several forms, and the bare text of MathML changes its value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from stringzilla import contains

from ibex.web.model.blocks import Element
from ibex.web.model.document import Document
from ibex.web.text import squeeze

_LAYOUTS = {
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "mover": "\\overset{{{1}}}{{{0}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "mfrac": "\\frac{{{}}}{{{}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
}
_JOINTS = {"mtable": " \\\\ ", "mtr": " & ", "mfenced": ","}
_AROUND = {"msqrt": "\\sqrt{{{}}}", "mfenced": "({})", "mtable": "\\begin{{matrix}}{}\\end{{matrix}}"}
_UNSHOWN = frozenset({"annotation", "annotation-xml", "mphantom"})
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_MOST_LEVELS = 40
_MOST_WRAPPERS = 4


class Formula(NamedTuple):
    tex: str
    is_displayed: bool  # On a line of its own.
    start: int  # The parts that it stands for.
    end: int
    holder: Element  # The element around all of its forms.


def formulas_in(document: Document) -> Iterator[Formula]:
    """From MathML, from MathJax's scripts, and from the pictures that blog engines draw."""
    blocks = document.blocks
    if contains(document.source, b"<math"):
        for math in (element for element in blocks.elements if element.tag == "math"):
            whole = _with_its_copies(math)
            is_displayed = math.get("display") == "block"
            yield Formula(_tex_of(math.node), is_displayed, whole.start, whole.end, whole.parent or whole)
    if contains(document.source, b'type="math/tex'):
        for script, (holder, part) in zip(blocks.data["script"], blocks.script_places, strict=True):
            if (kind := script.attrs.get("type") or "").startswith("math/tex"):
                yield Formula(squeeze(script.text()), "display" in kind, part, part, holder)
    if contains(document.source, b'class="latex'):
        for image in blocks.images:
            if image.get("class").startswith("latex"):
                yield Formula(squeeze(image.get("alt")), False, image.start, image.start, image)


def _with_its_copies(math: Element) -> Element:
    """KaTeX and MathJax put a drawing of the formula beside it, which they hide from screen readers."""
    whole = math
    for _ in range(_MOST_WRAPPERS):
        parent = whole.parent
        if (
            parent is None
            or parent.is_box
            or not all(_is_copy(each, whole) for each in _children(parent.node))
        ):
            break
        whole = parent
    return whole


def _is_copy(node: LexborNode, formula: Element) -> bool:
    if node.is_text_node:
        return not (node.text_content or "").strip()
    return node.mem_id == formula.node.mem_id or node.attrs.get("aria-hidden") == "true"


def _children(node: LexborNode) -> Iterator[LexborNode]:
    return (child for child in node.iter(include_text=True) if not child.is_comment_node)


def _tex_of(math: LexborNode) -> str:
    source = math.css_first('annotation[encoding*="tex" i]')
    tex = squeeze(source.text() if source else math.attrs.get("alttext") or _written(math, _MOST_LEVELS))
    return styled[1].strip() if (styled := _STYLED.fullmatch(tex)) else tex


def _written(node: LexborNode, levels: int) -> str:
    tag = node.tag or ""
    children = [child for child in node.iter() if child.is_element_node and child.tag not in _UNSHOWN]
    if not children or not levels:
        return node.text().strip().translate(_INVISIBLE_OPERATORS)
    pieces = [_written(child, levels - 1) for child in children]
    if tag in _LAYOUTS:
        return _LAYOUTS[tag].format(*pieces, "", "")
    return _AROUND.get(tag, "{}").format(_JOINTS.get(tag, "").join(pieces))
