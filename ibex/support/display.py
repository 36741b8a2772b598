"""Crawled text made harmless for a terminal or a spreadsheet."""

import io
import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real

import orjson

_LINE_BREAKS = re.compile(r"[\t\n\v\f\r\x85\u2028\u2029]+")
# Control characters, marks that reorder a line, and lone surrogates (which cannot be printed at all).
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNESCAPED_BY_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Spreadsheets trim a cell first, and some read the full-width signs too.
_FORMULA = re.compile(r"""[\s"]*[=+\-@＝＋－＠]""")
_FORMULA_AFTER_BAR = re.compile(rf"\|{_FORMULA.pattern}")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+(?:\.[0-9]+)?")
_UNLIMITED_WIDTH = 10**9


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey. A control character becomes U+FFFD."""
    if text.isprintable():
        return text
    return _CONTROLS.sub("\ufffd", _LINE_BREAKS.sub(" ", text))


def csv_cell(text: str) -> str:
    """Printable text that a spreadsheet does not run: an apostrophe goes before a would-be formula."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def csv_column(cells: Sequence[object]) -> Sequence[object]:
    """`csv_cell` of each text. Most columns need no change, and one look at the whole shows that."""
    joined = "|" + "|".join([cell for cell in cells if type(cell) is str])
    if joined.isprintable() and not _FORMULA_AFTER_BAR.search(joined):
        return cells
    return [csv_cell(cell) if type(cell) is str else cell for cell in cells]


def json_text(value: object, indent: bool = False) -> str:
    """JSON that loses nothing and is safe in a terminal: every control character is escaped."""
    text = orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0).decode()
    return _UNESCAPED_BY_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns under a header, with no final line end. Numbers go to the right; None is blank."""
    # Slow to load, and most output has no table.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    lines = [header, *rows]
    table = Table.grid(padding=(0, 2))
    for _, *values in zip(*lines, strict=True):
        has_numbers = any(isinstance(value, Real) and not isinstance(value, bool) for value in values)
        table.add_column(justify="right" if has_numbers else "left", no_wrap=True)
    for line in lines:
        table.add_row(*(Text(_text(value)) for value in line))
    text = io.StringIO()
    Console(file=text, width=_UNLIMITED_WIDTH, height=1, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return f"{value:.2f}" if value == value else ""
    return "" if value is None else printable(str(value))
