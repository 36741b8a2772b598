"""The page's parts, with code, formulas and exponents written so that they keep their meaning as text."""

import re
from copy import copy

from ibex.web.model import BREAK, SEAM, Document, Element
from ibex.web.model.code import code_of
from ibex.web.model.formulas import Formula, formulas_in

_RAISED = str.maketrans("0123456789+-−–abcdefghijklmnop", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ")
_MARKS = re.compile(r"(?:[a-p*†‡]|[0-9]{1,2})(?:, ?(?:[a-p*†‡]|[0-9]{1,2}))*,?")
_MOST_PARTS = 50
_NUMBER = re.compile(r"[-−–+]?[0-9]{1,3}")
_EXPONENT = re.compile(r"[-−–+]?(?:[0-9]+\.[0-9]+|[0-9]*[kmnxy](?:[-−–+][0-9]+)?)")
_KEEPS_LINES = re.compile(r"white-space: ?pre")


class Notation:
    """`parts` and `owners` are as in the page model. A rewritten element has its text in its first part."""

    def __init__(self, document: Document) -> None:
        self._source = document.blocks.parts
        self.parts, self.owners = document.blocks.parts.copy(), document.blocks.owners.copy()
        self.formulas: dict[int, list[Formula]] = {}  # By the part that holds them.
        for formula in formulas_in(document):
            if formula.tex:
                self._add(formula)

    def rewrite(self, element: Element) -> bool:
        """Of a `pre`, `code` or `sup` element. Returns whether it is a listing."""
        if element.tag == "sup":
            self._raise(element)
        elif element.tag == "pre" or self._is_listing(element):
            # A stand-in owns the text, so that the elements inside need not be read.
            self._replace(element.start, element.end, code_of(element), copy(element))
            return True
        return False

    def _add(self, formula: Formula) -> None:
        part = formula.start
        if part < formula.end:
            self._replace(part, formula.end, formula.tex, formula.holder)
        elif part and self._source[part - 1] != BREAK:
            part -= 1
            self.parts[part] += formula.tex
        elif part and formula.is_displayed:  # It has no block of its own, so it ends the one before.
            part -= 2
            self.parts[part] += f" {formula.tex}"
        elif part < len(self.parts):
            self.parts[part] = formula.tex + self.parts[part]
        self.formulas.setdefault(part, []).append(formula)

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

    def _raise(self, sup: Element) -> None:
        """Or else ten to the fourth would be 104, and a footnote's letter would end a name."""
        if sup.end - sup.start > _MOST_PARTS:
            return
        parts, inside = self.parts, slice(sup.start, sup.end)
        before = "".join(parts[max(sup.start - 2, 0) : sup.start]).rstrip(SEAM)[-1:]
        text = "".join(parts[inside]).replace(SEAM, "").strip()
        if _NUMBER.fullmatch(text) or (before.isalpha() and _MARKS.fullmatch(text)):
            parts[inside] = [part.translate(_RAISED) for part in parts[inside]]
        elif before.isdigit() and _EXPONENT.fullmatch(text):
            self._replace(sup.start, sup.end, f"^({text})" if len(text) > 1 else f"^{text}", sup)
