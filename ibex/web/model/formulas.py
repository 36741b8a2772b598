"""Formulas as TeX. Pages hold each in several forms, and the bare text of MathML changes its value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode
from stringzilla import contains

from ibex.web.model.blocks import Blocks, Element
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
_JOINTS = {"mtable": " \\\\ ", "mtr": " & "}
_AROUND = {"msqrt": "\\sqrt{{{}}}", "mtable": "\\begin{{matrix}}{}\\end{{matrix}}"}
_UNSHOWN = frozenset({"annotation", "annotation-xml", "mphantom"})
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_TOKENS = ("mi", "mn", "mo", "mtext")
_SPECIAL = re.compile("[%{}#&$_]")
_TEX_CLASSES = ("math", "latex", "arithmatex")
_DELIMITED = re.compile(r"\\([(\[])(.+)\\[)\]]")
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
    """From MathML, from TeX that is marked for a script to draw, and from pictures of it.

    One with no `tex` is a drawing of another, and stands for nothing.
    """
    blocks, source = document.blocks, document.source
    if contains(source, b'type="math/tex'):
        for element in blocks.elements:
            if element.get("class").startswith("MathJax"):
                yield Formula("", False, element.start, element.end, element)
        for script, (holder, part) in zip(blocks.data["script"], blocks.script_places, strict=True):
            if (kind := script.attrs.get("type") or "").startswith("math/tex"):
                yield Formula(squeeze(script.text()), "display" in kind, part, part, holder)
    elif contains(source, b"<math"):
        for math in (element for element in blocks.elements if element.tag == "math"):
            whole = _with_its_copies(math)
            is_displayed = math.get("display") == "block"
            yield Formula(_tex_of(math.node), is_displayed, whole.start, whole.end, whole.parent or whole)
    if any(contains(source, b'class="' + name.encode()) for name in _TEX_CLASSES):
        for element in blocks.elements:
            if element.end - element.start <= 2 and element.get("class").partition(" ")[0] in _TEX_CLASSES:
                yield from _marked_as_tex(blocks, element)


def _marked_as_tex(blocks: Blocks, element: Element) -> Iterator[Formula]:
    if element.tag == "img":
        yield Formula(squeeze(element.get("alt")), False, element.start, element.start, element)
    elif delimited := _DELIMITED.fullmatch(blocks.text_of(element)):
        yield Formula(delimited[2].strip(), delimited[1] == "[", element.start, element.start + 1, element)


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
        return _SPECIAL.sub(r"\\\g<0>", node.text().strip().translate(_INVISIBLE_OPERATORS))
    pieces = [_written(child, levels - 1) for child in children]
    if tag in _LAYOUTS:
        if _LAYOUTS[tag].startswith("{}") and children[0].tag not in _TOKENS:
            pieces[0] = f"{{{pieces[0]}}}"
        return _LAYOUTS[tag].format(*pieces, "", "")
    if tag == "mmultiscripts":
        tags = [child.tag for child in children]
        at = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
        return "{}" + _scripts(pieces[at + 1 :]) + pieces[0] + _scripts(pieces[1:at])
    if tag == "mfenced":
        opens, closes = (
            node.attributes.get(side, usual) or "" for side, usual in (("open", "("), ("close", ")"))
        )
        return _SPECIAL.sub(r"\\\g<0>", opens) + ",".join(pieces) + _SPECIAL.sub(r"\\\g<0>", closes)
    return _AROUND.get(tag, "{}").format(_JOINTS.get(tag, "").join(pieces))


def _scripts(pieces: list[str]) -> str:
    """Subscripts and superscripts come in turns."""
    return "".join(f"{'_^'[place % 2]}{{{piece}}}" for place, piece in enumerate(pieces) if piece)
