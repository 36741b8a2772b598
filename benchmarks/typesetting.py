"""Sets papers and data sheets as PDFs, with reportlab."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

FONT, BOLD, ITALIC = "Times-Roman", "Times-Bold", "Times-Italic"
LEFT, RIGHT, TOP, BOTTOM = 50, 545, 780, 70
_PLACES_TO_BREAK = re.compile(r"(?<=[ /-])(?![ /])|(?<=\w\.)(?=\w)")  # As TeX's url package has them.


@dataclass(frozen=True)
class Style:
    """Of a list of references."""

    columns: int = 2
    marker: str = ""  # Such as "[{}] ".
    indent: float = 12  # Of an entry's later lines. If it is negative, its first line is indented.
    space: float = 0  # Between entries.
    is_justified: bool = False
    size: float = 8
    leading: float = 1.2


STYLES = {
    "hanging": Style(),
    "hanging, justified": Style(is_justified=True),
    "numbered": Style(marker="{}. ", indent=14, is_justified=True),
    "numbered, flush": Style(marker="[{}] ", indent=0),
    "spaced": Style(columns=1, indent=0, space=6, size=10),
    "first line indented": Style(indent=-10, is_justified=True),
    "manuscript": Style(columns=1, indent=30, size=12, leading=2),
    "three columns": Style(columns=3, marker="{}. ", indent=10, size=7),
}


class Sheet:
    """Text is put at the place given, from the top down."""

    def __init__(self, title: str = "untitled", **options) -> None:
        self._file = io.BytesIO()
        self.canvas = Canvas(self._file, invariant=True, **options)
        self.canvas.setTitle(title)
        self.y: float = TOP

    def line(self, text: str, size: float = 10, font: str = FONT, x: float = LEFT) -> "Sheet":
        return self.row([(x, text)], size, font)

    def lines(self, *texts: str, size: float = 10, font: str = FONT) -> "Sheet":
        for text in texts:
            self.line(text, size, font)
        return self.skip()

    def row(self, cells: Iterable[tuple[float, str]], size: float = 10, font: str = FONT) -> "Sheet":
        self.y -= 1.2 * size
        self.canvas.setFont(font, size)
        for x, text in cells:
            self.canvas.drawString(x, self.y, text)
        return self

    def skip(self, points: float = 12) -> "Sheet":
        self.y -= points
        return self

    def turn_page(self) -> "Sheet":
        self.canvas.showPage()
        self.y = TOP
        return self

    def references(self, entries: Sequence[str], style: Style) -> "Sheet":
        """They flow through the columns and pages, under a running head."""
        step, column, top = (RIGHT - LEFT + 16) / style.columns, 0, self.y
        for number, entry in enumerate(entries, 1):
            for indent, text, room in _wrapped(style.marker.format(number) + entry, step - 16, style):
                if self.y < BOTTOM:
                    if (column := (column + 1) % style.columns) == 0:
                        self.turn_page()
                        self.canvas.setFont(ITALIC, style.size)
                        self.canvas.drawString(
                            LEFT, TOP + 25, f"Tidal Research, page {self.canvas.getPageNumber()}"
                        )
                        top = TOP
                    self.y = top
                self.y -= style.leading * style.size
                stretch = room / text.count(" ") if style.is_justified and " " in text else 0
                self.canvas.setFont(FONT, style.size)
                self.canvas.drawString(LEFT + column * step + indent, self.y, text, wordSpace=stretch)
            self.skip(style.space)
        return self

    def pdf(self) -> bytes:
        self.canvas.save()
        return self._file.getvalue()


def _wrapped(text: str, width: float, style: Style) -> Iterator[tuple[float, str, float]]:
    """Each line's indent, its text, and the room that justification has to fill."""
    line, indent = "", max(-style.indent, 0)
    for piece in _PLACES_TO_BREAK.split(text):
        if line and stringWidth((line + piece).rstrip(), FONT, style.size) > width - indent:
            yield indent, line.rstrip(), width - indent - stringWidth(line.rstrip(), FONT, style.size)
            line, indent = "", max(style.indent, 0)
        line += piece
    yield indent, line, 0
