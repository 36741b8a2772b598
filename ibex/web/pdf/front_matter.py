"""A PDF's title and its own DOI, which a web page would state in its head."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ibex.web.pdf.data_sheets import product_of
from ibex.web.pdf.layout import Row
from ibex.web.pdf.paragraphs import Paragraph
from ibex.web.text import is_same_name, letters

_PAGES = 3  # A cover sheet may come first.
_LATER_PAGE = 1.3  # So much less prominent is a line for each page before it.
_LONGEST_TITLE = 400
_MOST_NOTES = 100
_WORDS_OF_A_TITLE = 7
_LONG_TITLE = 20  # Letters. A shorter one may stand in any reference.
_DOI = re.compile(r"\b10\.\d{4,5}/\S+")
_DOI_WITH_PREFIX = re.compile(rf"(?i)(?:\bdoi:? |(?<!\S)\S*?){_DOI.pattern}")
_IMPRINT_WORDS = 22  # As in "Journal of Tides 12 (2021) 33-41, doi:...", beside a licence or a date.
_LABEL_WORDS = 3  # As in "Digital Object Identifier".
_EDITORS_NOTE = re.compile(r" \[(?=[^\[\]]*\b[a-z]{3,}[ :;,])[^\[\]]+\]$")  # Such as "[version 2; approved]".
_SELF_CITATION = re.compile(
    r"(?i)\b(?:cite as|to cite|citation:|(?:cite|link to) this|this (?:article|paper) is available)"
)
_JOURNAL = re.compile(r"(?i)^(?:\w+ ){0,2}(?:journal|proceedings|annals|transactions) o[fn]\b")
_VOLUME = re.compile(r"(?i)[ ,.]+(?:vol\w*\.? ?)?\(?\d")
_BETWEEN_NAMES = re.compile(r"[,;·•&]|\band\b")
_COPYRIGHT = re.compile(r"©|\bCopyright\b")
_CITED_AUTHOR = re.compile(r"\bet al\b|[A-Z][a-z]+,? [A-Z]{1,2}\b[.,]|\b[A-Z]\. ?[A-Z][a-z]+,")


class FrontMatter(NamedTuple):
    heading: Paragraph | None  # The title, where it is printed as one.
    title: str
    doi: str


def front_matter(
    rows: list[Row], texts: Mapping[Paragraph, str], metadata: Mapping[str, str], body_size: float
) -> FrontMatter:
    paper = _as_a_paper(rows, texts, metadata, body_size)
    # A paper may be about data sheets, or about the detergent SDS.
    product = "" if paper.doi else product_of(rows, texts)
    return FrontMatter(None, product, "") if product else paper


def _as_a_paper(
    rows: list[Row], texts: Mapping[Paragraph, str], metadata: Mapping[str, str], body_size: float
) -> FrontMatter:
    first_page = rows[0].cells[0].page
    front = [
        cell
        for row in rows
        for cell in row.cells
        if cell.page < first_page + _PAGES and 3 < len(texts[cell]) < _LONGEST_TITLE and not cell.first.angle
    ]
    notes = [texts[cell] for cell in front if cell.first.size <= body_size]
    prominence = {
        cell: _prominence(cell, texts[cell], body_size, notes) / _LATER_PAGE ** (cell.page - first_page)
        for cell in front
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
    doi = _own_doi(rows, texts, metadata, heading, body_size)
    return FrontMatter(heading, _EDITORS_NOTE.sub("", title), doi)


def _prominence(paragraph: Paragraph, text: str, body_size: float, notes: list[str]) -> float:
    """The journal and the authors may be in type as large as the title's."""
    words = max(len(text.split()), len(text.encode()) / 9)  # Some scripts have no spaces.
    size = paragraph.first.size * (1.1 if paragraph.first.is_bold else 1) - 0.8 * body_size
    prominence = size * min(words / _WORDS_OF_A_TITLE, 1) ** 0.5
    is_journal = paragraph.is_large and (_JOURNAL.search(text) or _has_volume(text, notes))
    return prominence / 2 if is_journal or _lists_people(text) else prominence


def _has_volume(name: str, notes: list[str]) -> bool:
    """As in "Tidal Research 12 (2021)"."""
    return any(_VOLUME.match(note.partition(name)[2]) for note in notes[:_MOST_NOTES])


def _lists_people(text: str) -> bool:
    parts = [part.split() for part in _BETWEEN_NAMES.split(text) if len(part.strip()) > 3]
    names = sum(2 <= len(part) <= 4 and part[0].istitle() and part[-1][0].isupper() for part in parts)
    return names >= max(2, 0.75 * len(parts)) and (names > 2 or bool(_CITED_AUTHOR.search(f"{text},")))


def _own_doi(
    rows: list[Row],
    texts: Mapping[Paragraph, str],
    metadata: Mapping[str, str],
    heading: Paragraph,
    body_size: float,
) -> str:
    """The first of these places that singles one out decides."""
    title = letters(texts[heading])
    holders = [(row, cell) for row in rows for cell in row.cells if "10." in texts[cell]]
    self_citations = [
        cell for _, cell in holders if len(title) > _LONG_TITLE and title in letters(texts[cell])
    ]
    on_title_page = [cell for _, cell in holders if cell.page == heading.page]
    for places in (
        metadata.values(),
        [texts[cell] for row, cell in holders if row.is_running],
        [texts[cell] for cell in self_citations if cell.page <= heading.page + 1],
        [texts[cell] for cell in on_title_page if _is_imprint(texts[cell], cell, heading, body_size)],
        [texts[cell] for cell in self_citations if _SELF_CITATION.search(texts[cell])],
    ):
        dois = {doi.lower().rstrip(".,;)]") for text in places for doi in _DOI.findall(text)}
        shortest = min(dois, key=len, default="")
        # The DOIs of figures and supplements go on from the document's.
        if dois and all(doi.startswith((f"{shortest}.", f"{shortest}/")) for doi in dois - {shortest}):
            return shortest
    return ""


def _is_imprint(text: str, paragraph: Paragraph, heading: Paragraph, body_size: float) -> bool:
    """Whether it is the publisher's note on this document, and no reference to another."""
    if _SELF_CITATION.search(text) or _COPYRIGHT.search(text):
        return True
    first = paragraph.first
    is_above = not first.angle and first.baseline < heading.first.baseline
    # In the body's type, words with no date or volume are a sentence, or the title of another work.
    rest = _DOI_WITH_PREFIX.sub("", text)
    is_body = first.size >= body_size and len(rest.split()) > _LABEL_WORDS and not re.search(r"\d", rest)
    is_note = len(text.split()) <= _IMPRINT_WORDS and not is_body
    return (is_above or is_note) and not _CITED_AUTHOR.search(text)
