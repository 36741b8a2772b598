"""A data sheet's largest type says only what kind of document it is. Its title is its product."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain

from ibex.web.pdf.layout import Row
from ibex.web.pdf.paragraphs import Paragraph

_FIRST_ROWS = 12
_ROWS = 400  # Of one sheet. A file may hold many.
_LONGEST_LINE = 120
_KIND = re.compile(
    r"""(?ix) data\ ?sheet | \bM?SDS\b | product\ specification | certificate\ of\ analysis | datenblatt
    | fiche\ (?:de\ données|technique) | (?:ficha|hoja)\ (?:de\ datos|de\ dados|técnica)
    | scheda\ (?:di\ )?dati | informatieblad | datablad | karta\ charakterystyki
    | データシート | 技术说明书"""
)
# The surest first.
_LABELS = (
    r"""(?:product|trade|material|substance|commercial|MSDS)\ ?name(?:s|\(s\))?
    | name\ of\ (?:the\ )?(?:product|substance)
    | (?:handels|produkt|stoff)name | nom\ (?:du\ produit|commercial) | nom(?:br)?e\ (?:del|do)\ prod\w+
    | nom(?:br)?e\ comm?erciale? | (?:product|handels)naam | nazwa\ handlowa | 製品名 | 产品名称""",
    r"(?:GHS\ )?product\ (?:identifier|identity|description) | identification\ of\ the\ substance",
    r"(?:chemical|common)\ name | product | substance",
    r"(?:UN\ )?(?:proper\ )?shipping\ name",
)
_FIELDS = [
    re.compile(rf"(?imx) (?:^|\t) [\d.·•\ ]{{0,8}} (?:{label}) \ ?[:：\t\n] [:\s]* (?P<value>[^\t\n]+)")
    for label in _LABELS
]
# A blank, a class of goods, a sentence, a further label, or the next header of a table.
_NO_NAME = re.compile(
    r"(?i)^(?:n/?\.?a\b|no(?:ne|t)?\b|see\b|mixture|CAS\b|EC\b|product\b|\W*$)|n\.o\.s|[:：]"
)
_SUPPLIER = re.compile(r"\b(?:supplier|manufacturer|company|inc|ltd|llc|gmbh|corp\w*|section)\b|www\.|@")


def product_of(rows: list[Row], texts: Mapping[Paragraph, str]) -> str:
    """Empty unless the document calls itself a data sheet, and names its product."""
    first = (texts[cell] for row in rows[:_FIRST_ROWS] for cell in row.cells)
    if not any(len(text) < _LONGEST_LINE / 2 and _KIND.search(text) for text in first):
        return ""
    lines = "\n".join(["\t".join([texts[cell] for cell in row.cells]) for row in rows[:_ROWS]])
    large = [texts[cell] for row in rows[:_FIRST_ROWS] for cell in row.cells if cell.is_large]
    return next(chain(_names(lines), (text for text in large if _is_product(text, lines))), "")


def _is_product(heading: str, lines: str) -> bool:
    """Of the large lines at the top, the product's is repeated further on, and never as the supplier."""
    repeats = [line for line in lines.lower().splitlines() if heading.lower() in line]
    is_other = _KIND.search(heading) or _NO_NAME.search(heading) or any(map(_SUPPLIER.search, repeats))
    return 3 < len(heading) < _LONGEST_LINE and len(repeats) > 1 and not is_other


def _names(lines: str) -> Iterator[str]:
    for field in _FIELDS:
        for match in field.finditer(lines):
            if 1 < len(value := match["value"]) < _LONGEST_LINE and not _NO_NAME.search(value):
                yield value
