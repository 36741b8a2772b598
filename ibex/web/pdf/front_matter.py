"""A PDF's title and its own DOI, which a web page would state in its head."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ibex.web.pdf.layout import Row
from ibex.web.pdf.paragraphs import Paragraph
from ibex.web.text import is_same_name, letters

_PAGES = 3  # A cover sheet may come first.
_LONGEST_TITLE = 400
_WORDS_OF_A_TITLE = 7
_DOI = re.compile(r"\b10\.\d{4,5}/\S+")
_IMPRINT_WORDS = 22  # As in "Journal of Tides 12 (2021) 33-41, doi:...", beside a licence or a date.
_CITED_AUTHOR = re.compile(r"\bet al\b|[A-Z][a-z]+,? [A-Z]{1,2}\b[.,]|\b[A-Z]\. ?[A-Z][a-z]+,")


class FrontMatter(NamedTuple):
    heading: Paragraph | None
    title: str
    doi: str  # As it is printed, with any punctuation after it.


def front_matter(
    rows: list[Row], texts: Mapping[Paragraph, str], metadata: Mapping[str, str], body_size: float
) -> FrontMatter:
    first_page = rows[0].cells[0].page
    front = [
        cell
        for row in rows
        for cell in row.cells
        if cell.page < first_page + _PAGES and 3 < len(texts[cell]) < _LONGEST_TITLE and not cell.first.angle
    ]
    prominence = {
        cell: _prominence(cell, texts[cell], body_size) / 1.3 ** (cell.page - first_page) for cell in front
    }
    heading = max(front, key=prominence.__getitem__, default=None)
    if heading is None:
        return FrontMatter(None, "", "")
    # Most stated titles are the name of a file or of a template. One that is printed large is believed.
    stated = letters(metadata["Title"])
    printed = [
        cell
        for cell in front
        if is_same_name(stated, letters(texts[cell])) and prominence[cell] > 0.7 * prominence[heading]
    ]
    heading = max(printed, key=prominence.__getitem__, default=heading)
    if not (printed or heading.first.is_bold or heading.first.size > body_size):
        return FrontMatter(None, "", "")
    title = metadata["Title"] if printed and stated != letters(texts[heading]) else texts[heading]
    return FrontMatter(heading, title, _own_doi(rows, texts, metadata, heading))


def _prominence(paragraph: Paragraph, text: str, body_size: float) -> float:
    """The name of a journal may be in larger type than the title, but has fewer words."""
    words = len(text.split()) if text.isascii() else max(len(text.split()), len(text.encode()) / 9)
    fullness = min(words / _WORDS_OF_A_TITLE, 1) ** 0.5
    return (paragraph.first.size * (1.1 if paragraph.first.is_bold else 1) - 0.8 * body_size) * fullness


def _own_doi(
    rows: list[Row], texts: Mapping[Paragraph, str], metadata: Mapping[str, str], heading: Paragraph
) -> str:
    """The one in the metadata, or in a running line, or else in the imprint on the title's page."""
    title = letters(texts[heading])
    on_title_page = [texts[cell] for row in rows for cell in row.cells if cell.page == heading.page]
    for places in (
        metadata.values(),
        [texts[cell] for row in rows if row.is_running for cell in row.cells],
        [text for text in on_title_page if "10." in text and _is_imprint(text, title)],
    ):
        if len(dois := _dois(places)) == 1:
            return dois.popitem()[1]
    return ""


def _dois(texts: Iterable[str]) -> dict[str, str]:
    return {letters(doi): doi for text in texts for doi in _DOI.findall(text)}


def _is_imprint(text: str, title: str) -> bool:
    """It cites this document, or none."""
    if len(title) > 20 and title in letters(text):
        return True
    return len(text.split()) <= _IMPRINT_WORDS and not _CITED_AUTHOR.search(text)
