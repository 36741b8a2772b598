"""The page's parts, with code, formulas and exponents written so that they keep their meaning as text."""

import re
from copy import copy

from ibex.web.model import BREAK, SEAM, Document, Element
from ibex.web.model.code import code_of, is_code_table
from ibex.web.model.formulas import Formula, formulas_in

_RAISED = str.maketrans("0123456789+-−–abcdefghijklmnop", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ")
_MARKS = re.compile(r"(?:[a-p*†‡]|[0-9]{1,2})(?:, ?(?:[a-p*†‡]|[0-9]{1,2}))*,?")
_MOST_PARTS = 200
_NUMBER = re.compile(r"[-−–+]?[0-9]+")
# Not the ending of an ordinal, nor a reference in brackets.
_EXPONENT = re.compile(r"[-−–+0-9][^\x1e]*|[kmnpxy](?:[-−–+/][^\x1e]*)?")
_KEEPS_LINES = re.compile(r"white-space: ?pre")


class Notation:
    """`parts` and `owners` are as in the page model. A rewritten element has its text in its first part."""

    def __init__(self, document: Document) -> None:
        self._source = document.blocks.parts
        self.parts, self.owners = document.blocks.parts.copy(), document.blocks.owners.copy()
        self.formulas: dict[int, list[tuple[int, Formula]]] = {}  # By their part, each with its place in it.
        self.own_blocks: set[int] = set()  # Breaks that now hold a formula, which has no block in the model.
        for formula in formulas_in(document):
            self._add(formula)

    def rewrite(self, element: Element) -> bool:
        """Of a `pre`, `code`, `table`, `sub` or `sup` element. Returns whether it is a listing."""
        inside = slice(element.start, element.end)
        if element.tag == "table" and not is_code_table(element):
            return False
        if element.tag in ("pre", "table") or (element.tag == "code" and self._is_listing(element)):
            # A stand-in owns the text, so that the elements inside need not be read.
            self._replace(element.start, element.end, code_of(element), copy(element))
            return True
        if element.tag == "code" and element.end - element.start <= _MOST_PARTS:
            self.parts[inside] = [part.replace(SEAM, "") for part in self.parts[inside]]
        elif element.end - element.start <= _MOST_PARTS:
            self._shift(element)
        return False

    def _add(self, formula: Formula) -> None:
        part, offset, tex = formula.start, 0, formula.tex
        if part < formula.end:
            self._replace(part, formula.end, "", formula.holder)
        elif part and self._source[part - 1] != BREAK:
            part -= 1
            offset = len(self.parts[part])
        elif part and tex and (formula.is_displayed or part == len(self.parts)):
            part -= 1
            self.parts[part] = f"{self.parts[part]} " if part in self.own_blocks else ""
            self.owners[part], offset = formula.holder, len(self.parts[part])
            self.own_blocks.add(part)
        elif earlier := self.formulas.get(part):
            offset = earlier[-1][0] + len(earlier[-1][1].tex)
        if tex and part < len(self.parts):
            self.parts[part] = self.parts[part][:offset] + tex + self.parts[part][offset:]
            self.formulas.setdefault(part, []).append((offset, formula))

    def _replace(self, start: int, end: int, text: str, owner: Element) -> None:
        self.parts[start:end] = [text] + [""] * (end - start - 1)
        self.owners[start] = owner

    def _is_listing(self, code: Element) -> bool:
        """Code of several lines that has them to itself. In a sentence, a line break is only a space."""
        parts, start, end = self._source, code.start, code.end
        if parts[start - 1] != BREAK or BREAK not in parts[end - 1 : end + 2]:
            return False
        text = "".join(parts[start:end]).strip()
        in_paragraph = code.parent is not None and code.parent.tag in ("p", "td", "dt", "li")
        return BREAK in text or (
            "\n" in text and (not in_paragraph or bool(_KEEPS_LINES.search(code.get("style"))))
        )

    def _shift(self, element: Element) -> None:
        """Or else ten to the fourth would be 104, and a footnote's letter would end a name."""
        parts, start, end = self.parts, element.start, element.end
        before = "".join(parts[max(start - 2, 0) : start]).rstrip(SEAM)[-1:]
        text, is_raised = "".join(parts[start:end]).replace(SEAM, "").strip(), element.tag == "sup"
        if is_raised and (_NUMBER.fullmatch(text) or (before.isalpha() and _MARKS.fullmatch(text))):
            parts[start:end] = [part.translate(_RAISED) for part in parts[start:end]]
        elif before.isdigit() and _EXPONENT.fullmatch(text) and start not in self.formulas:
            self._replace(start, end, "_^"[is_raised] + (f"({text})" if len(text) > 1 else text), element)
