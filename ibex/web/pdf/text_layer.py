"""What PDFium finds in a PDF: its lines of text, with their places, type and links, and its metadata."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from ibex.errors import ENCRYPTED, SCANNED, PageRefused, PdfWithoutText

MAX_PAGES = 2_000
MAX_CHARACTERS = 5_000_000
_LONGEST_LINK = 2_000
_ITALIC_FLAG = 1 << 6
_ITALIC_NAME = re.compile(r"(?i:ital|obli)|It\b|[.-]B?I\b|(?:CM|SF)(?:BX)?(?:TI|SL)")
_BOLD_NAME = re.compile(r"(?i:bold|black|heavy|demi|medi\b)|[.-]B[dI]?\b|(?:CM|SF)(?:SS)?BX")
# PDFium puts U+FFFE, or U+0002, in place of a hyphen and the line break after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_SPELLINGS = {
    **dict.fromkeys([*range(0x20), 0x200B, 0xFEFF, 0xFFFF]),
    **dict.fromkeys((0x02, 0xAD, 0xFFFE), "-"),
    **dict(zip(range(0xFB00, 0xFB07), ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True)),
}


@dataclass(slots=True)
class Word:
    """Or its part in one type. Places are in points, turned so that the text runs rightwards."""

    text: str
    left: float
    right: float
    baseline: float  # It grows down the page.
    size: float
    angle: int  # In quarter turns, from most of its page's text.
    is_italic: bool
    is_bold: bool
    link: str
    follows_space: bool
    is_raised: bool = False  # Smaller and higher than its line, as the mark of a footnote is.


class TextLayer(NamedTuple):
    pages: list[list[Word]]  # In the order in which they are drawn.
    metadata: dict[str, str]


class _Link(NamedTuple):
    box: tuple[float, float, float, float]  # Left, bottom, right, top.
    address: str


def read_text_layer(pdf: bytes) -> TextLayer:
    with closing(_open(pdf)) as document:
        if len(document) > MAX_PAGES:
            raise PageRefused(f"the PDF has more than {MAX_PAGES:,} pages")
        pages, characters = [], 0
        for number in range(len(document)):
            # A viewer too shows the other pages.
            with suppress(pypdfium2.PdfiumError), closing(document[number]) as page:
                text_page = page.get_textpage()
                if (characters := characters + text_page.count_chars()) > MAX_CHARACTERS:
                    raise PageRefused(f"the PDF has more than {MAX_CHARACTERS:,} characters")
                pages.append(_upright(list(_WordReader(text_page, list(_links(document, page))).words())))
        if not pages:
            raise PageRefused("the PDF is damaged: none of its pages can be read")
        if not any(character.isalnum() for page in pages for word in page for character in word.text):
            raise PdfWithoutText(SCANNED)
        return TextLayer(pages, {key: _metadata(document, key) for key in ("Title", "Subject", "doi")})


def _upright(words: list[Word]) -> list[Word]:
    """A landscape page is often drawn on its side."""
    angles = Counter(word.angle for word in words)
    if usual := max(angles, key=angles.__getitem__, default=0):
        for word in words:
            word.angle = (word.angle - usual) % 4
    return words


def _open(pdf: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise PdfWithoutText(ENCRYPTED) from None
        raise PageRefused("the PDF is damaged, and cannot be opened") from None


def _metadata(document: pypdfium2.PdfDocument, key: str) -> str:
    with suppress(UnicodeError):
        return " ".join(document.get_metadata_value(key).split()).translate(_SPELLINGS)
    return ""


def _links(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[_Link]:
    place, link, box = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    address = ctypes.create_string_buffer(_LONGEST_LINK)
    while raw.FPDFLink_Enumerate(page, place, link):
        action = raw.FPDFLink_GetAction(link)
        length = raw.FPDFAction_GetURIPath(document, action, address, _LONGEST_LINK) if action else 0
        if 1 < length <= _LONGEST_LINK and raw.FPDFLink_GetAnnotRect(link, box):
            (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
            yield _Link((left, bottom, right, top), address.value.decode(errors="replace").strip())


class _WordReader:
    """A call into PDFium costs more than all else here, so only the ends of a word are asked about."""

    def __init__(self, text_page: pypdfium2.PdfTextPage, links: list[_Link]) -> None:
        self._page, self._links = text_page.raw, links
        self._text = _characters(text_page)
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._faces: dict[bytes, tuple[bool, bool]] = {}
        self._drawn_by, self._type = b"", (0.0, 0, False, False)

    def words(self) -> Iterator[Word]:
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            starts = [start]
            if end - start > 1 and self._object_at(start) != self._object_at(end - 1):
                objects = list(map(self._object_at, range(start, end)))
                starts += [start + at for at in range(1, end - start) if objects[at] != objects[at - 1]]
            for first, after in zip(starts, [*starts[1:], end], strict=True):
                if text := self._text[first:after].translate(_SPELLINGS):
                    yield self._word(text, first, after - 1, follows_space=first == start)

    def _object_at(self, index: int) -> bytes:
        """The address of the text object that draws a character. One object has one type."""
        return bytes(raw.FPDFText_GetTextObject(self._page, index))

    def _word(self, text: str, first: int, last: int, follows_space: bool) -> Word:
        size, angle, is_italic, is_bold = self._type_at(first)
        raw.FPDFText_GetCharOrigin(self._page, first, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(self._page, last, box := self._box)
        x, y = self._x.value, self._y.value
        left, right, baseline = (
            (x, box.right, -y),
            (y, box.top, x),
            (-x, -box.left, y),
            (-y, -box.bottom, -x),
        )[angle]
        link = self._link_at((x + box.right) / 2, (box.top + box.bottom) / 2) if self._links else ""
        if not text.isascii():  # Characters beyond U+FFFF may have come in halves.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Word(text, left, right, baseline, size, angle, is_italic, is_bold, link, follows_space)

    def _link_at(self, x: float, y: float) -> str:
        for (left, bottom, right, top), address in self._links:
            if bottom <= y <= top and left <= x <= right:
                return address
        return ""

    def _type_at(self, index: int) -> tuple[float, int, bool, bool]:
        """The size, the quarter turns, and whether it is italic and bold."""
        drawn_by = raw.FPDFText_GetTextObject(self._page, index)
        if drawn_by and bytes(drawn_by) != self._drawn_by:
            raw.FPDFText_GetMatrix(self._page, index, matrix := self._matrix)
            a, b = matrix.a, matrix.b
            height = abs(a * matrix.d - b * matrix.c) / (math.hypot(a, b) or 1)
            size = abs(raw.FPDFText_GetFontSize(self._page, index)) * height
            angle = (0 if a >= 0 else 2) if abs(a) >= abs(b) else (1 if b > 0 else 3)
            face = self._face(raw.FPDFTextObj_GetFont(drawn_by))
            self._drawn_by, self._type = bytes(drawn_by), (max(round(size, 1), 1.0), angle, *face)
        return self._type

    def _face(self, font: Any) -> tuple[bool, bool]:
        if (face := self._faces.get(bytes(font))) is None:
            buffer = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
            name = buffer.value.decode("latin-1")
            is_italic = max(raw.FPDFFont_GetFlags(font), 0) & _ITALIC_FLAG or _ITALIC_NAME.search(name)
            face = self._faces[bytes(font)] = bool(is_italic), bool(_BOLD_NAME.search(name))
        return face


def _characters(text_page: pypdfium2.PdfTextPage) -> str:
    """One for each of PDFium's indexes. Its text of a whole page leaves some out."""
    count, text = text_page.count_chars(), text_page.get_text_range()
    if len(text) == count:
        return text
    return "".join([chr(min(raw.FPDFText_GetUnicode(text_page.raw, at), 0x10FFFF)) for at in range(count)])
