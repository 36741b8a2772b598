"""A data sheet's largest type says only what kind of document it is. Its title is its product."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise

from ibex.web.pdf.layout import Row
from ibex.web.pdf.paragraphs import Paragraph

_FIRST_ROWS = 12
_ROWS = 400  # Of one sheet. A file may hold many.
_LONGEST_LINE = 120
_KIND = re.compile(
    r"""(?ix) data\ ?sheet\b | \bM?SDS\b(?!-[a-z]) | product\ specification | certificate\ of\ analysis
    | datenblatt | fiche\ (?:de\ données|technique) | (?:ficha|hoja)\ (?:de\ datos|de\ dados|técnica)
    | scheda\ (?:di\ )?dati | informatieblad | datablad | karta\ charakterystyki
    | データシート | 技术说明书"""
)
_SPACED_LETTERS = re.compile(r"(?<!\S)(\w) (?=\w(?!\S))")
_SURE_LABELS = r"""(?:product|trade|material|substance|commercial|MSDS)\ ?name(?:s|\(s\))?
    | name\ of\ (?:the\ )?(?:product|substance)
    | (?:handels|produkt|stoff)name | nom\ (?:du\ produit|commercial) | nom(?:br)?e\ (?:del|do)\ prod\w+
    | nom(?:br)?e\ comm?erciale? | (?:product|handels)naam | nazwa\ handlowa | 製品名 | 产品名称"""
# The surer first, each with the rows that it counts in. Further on, "Material" is that of the gloves.
_OTHER_LABELS = {
    r"(?:GHS\ )?product\ (?:identifiers?|identity|description) | identification\ of\ the\ substance": _ROWS,
    r"(?:chemical|common)\ name | product | substance": _ROWS,
    r"identity | material | name": _FIRST_ROWS,
    r"(?:UN\ )?(?:proper\ )?shipping\ name": _ROWS,
}
# Those that stand beside a product's name, or below an empty field for it.
_NEIGHBOURS = r"""(?:product|catalog(?:ue)?|article|item|part|M?SDS|CAS|EC|index)
    [\ -](?:code|number|no\b\.?|\#|form|type|use|class)
    | CAS\b | synonyms? | revision(?:\ date)? | version | date | supplier | manufacturer"""
_ANY_LABEL = "|".join([_SURE_LABELS, *_OTHER_LABELS, _NEIGHBOURS])
_IS_LABEL = re.compile(rf"(?ix) [\d.\ ]* (?:{_ANY_LABEL}) [\s:：]*")
_NEXT_FIELD = re.compile(rf"(?ix) \s (?:{_ANY_LABEL}) \ ?[:：] .*")
_NUMBERING = r"^[\d.·•\ ]{0,8}"
_REMARK = r"(?:\ ?\([^()]*\) | \ ?(?:and|or|[&/])\ ?synonyms?)?"
_MARK = r"\ ?[:：] | \ ?\.{2,} | \ [-–]\  | $"
# Only a sure label is known in the middle of a line, or with no mark before its value.
_SURE_FIELD = re.compile(
    rf"""(?ix) (?:{_NUMBERING} | [/\ ](?=[^:：]{{4,25}}[:：])) (?:{_SURE_LABELS}) {_REMARK}
    (?:{_MARK} | \ (?=(?-i:[A-Z\d]))) [:\s]* (?P<value>.*)"""
)
_FIELDS = {_SURE_FIELD: _ROWS} | {
    re.compile(rf"(?ix) {_NUMBERING} (?:{label}) {_REMARK} (?:{_MARK}) [:\s]* (?P<value>.*)"): rows
    for label, rows in _OTHER_LABELS.items()
}
# A blank, a class of goods, a sentence, the rest of a heading, or a further field.
_NO_NAME = re.compile(
    r"""(?ix) ^(?: (?:n/?\.?a|no)\W*$ | not?\  | (?:none|see|and|or|of|CAS|EC|product)\b | mixture | \W*$ )
    | n\.o\.s | [:：](?!\d) | \b(?:inc|ltd|llc|gmbh)\b"""
)
_SUPPLIER = re.compile(r"\b(?:supplier|manufacturer|company|inc|ltd|llc|gmbh|corp\w*|section)\b|www\.|@")


def product_of(rows: list[Row], texts: Mapping[Paragraph, str]) -> str:
    """Empty unless the document calls itself a data sheet, and names its product."""
    cells = [[texts[cell] for cell in row.cells] for row in rows[:_ROWS]]
    if not any(map(_names_the_kind, chain.from_iterable(cells[:_FIRST_ROWS]))):
        return ""
    lines = "\n".join(map("\t".join, cells))
    large = [texts[cell] for row in rows[:_FIRST_ROWS] for cell in row.cells if cell.is_large]
    return next(chain(_names(cells), (text for text in large if _is_product(text, lines))), "")


def _names_the_kind(text: str) -> bool:
    """The law that it follows may come after."""
    kind = _KIND.search(_SPACED_LETTERS.sub(r"\1", text[:_LONGEST_LINE]))
    return kind is not None and kind.end() < _LONGEST_LINE / 2 and len(text) < 2 * _LONGEST_LINE


def _is_product(heading: str, lines: str) -> bool:
    """Of the large lines at the top, the product's is repeated further on, and never as the supplier."""
    repeats = [line for line in lines.lower().splitlines() if heading.lower() in line]
    is_other = _KIND.search(heading) or _NO_NAME.search(heading) or any(map(_SUPPLIER.search, repeats))
    return 3 < len(heading) < _LONGEST_LINE and len(repeats) > 1 and not is_other


def _names(rows: list[list[str]]) -> Iterator[str]:
    for field, count in _FIELDS.items():
        for row, below in pairwise([*rows[:count], []]):
            for column, text in enumerate(row):
                if len(text) < 2 * _LONGEST_LINE and (match := field.search(text)):
                    value = match["value"] or _value_of(column, row, below, field is _SURE_FIELD)
                    if _is_name(value := _NEXT_FIELD.sub("", value).lstrip(":： ")):
                        yield value


def _value_of(column: int, row: list[str], below: list[str], is_sure: bool) -> str:
    """Of a label that is alone in its cell: it stands before its value, or above it."""
    beside = row[column + 1 : column + 2]
    if beside and not _IS_LABEL.fullmatch(beside[0]):
        return beside[0]
    # Under a header such as "Chemical name" stand the ingredients.
    is_above = len(below) == len(row) and (is_sure or len(row) == 1) and not _IS_LABEL.fullmatch(below[0])
    return below[column] if is_above else ""


def _is_name(value: str) -> bool:
    return 1 < len(value) < _LONGEST_LINE and not (_NO_NAME.search(value) or _IS_LABEL.fullmatch(value))
