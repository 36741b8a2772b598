"""Writes a PDF's paragraphs and tables as HTML."""

import json
import re
from collections.abc import Iterator
from html import escape
from itertools import chain, groupby

from ibex.web.pdf.front_matter import front_matter
from ibex.web.pdf.joining import Joiner
from ibex.web.pdf.layout import Table, columns_of, lay_out
from ibex.web.pdf.lines import text_of, usual_size
from ibex.web.pdf.paragraphs import Paragraph
from ibex.web.pdf.text_layer import TextLayer, Word

_LONGEST_HEADING = 200
_FOOTNOTE_MARKS = re.compile(r"(?:\w|[*∗†‡§¶☆⋆]+)(?:, ?(?:\w|[*∗†‡§¶☆⋆]+))*")
_WHOLE_WORD = re.compile(r"[^\W\d_]{4}[.?!)]?$")  # What is raised after a symbol, as in "km2", belongs to it.


def as_html(layer: TextLayer) -> str:
    return "\n".join(_Writer(layer).elements())


class _Writer:
    def __init__(self, layer: TextLayer) -> None:
        self._body_size = usual_size(chain.from_iterable(layer.pages))
        self._tables = lay_out(layer.pages, self._body_size)
        rows, joiner = list(chain.from_iterable(self._tables)), Joiner(chain.from_iterable(layer.pages))
        self._words = {cell: joiner.words_of(cell.lines) for row in rows for cell in row.cells}
        self._texts = {cell: text_of(words).strip() for cell, words in self._words.items()}
        self._front = front_matter(rows, self._texts, layer.metadata, self._body_size)
        if heading := self._front.heading:
            self._words[heading] = _without_footnote_marks(self._words[heading])
            if self._front.title == self._texts[heading]:
                self._front = self._front._replace(title=text_of(self._words[heading]).strip())

    def elements(self) -> Iterator[str]:
        heading, title, doi = self._front
        yield f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>'
        if doi:
            yield f'<meta name="citation_doi" content="{escape(doi)}">'
            yield f'<meta name="citation_title" content="{escape(title)}">'
            yield _as_item(title, doi)
        if title and heading is None:
            yield f"<h1>{escape(title)}</h1>"
        running: set[str] = set()
        for table in self._tables:
            if not table[0].is_running or heading in table[0].cells:
                yield self._table(table)
            elif table[0].text not in running:
                is_first_page = table[0].cells[0].page == 0
                yield self._table(table) if is_first_page else f"<footer>{self._table(table)}</footer>"
            if table[0].is_running:
                running.add(table[0].text)

    def _table(self, table: Table) -> str:
        if len(table[0].cells) == 1 or (len(table) == 1 and table[0].is_heading):
            return "".join(map(self._paragraph, table[0].cells))
        rows = []
        for row in table:
            cells = [""] * len(table[0].cells)
            for cell, column in zip(row.cells, columns_of(row, table[0]), strict=True):
                cells[column] += self._paragraph(cell) if cell is self._front.heading else self._inline(cell)
            rows.append("<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>")
        return "<table>" + "\n".join(rows) + "</table>"

    def _paragraph(self, paragraph: Paragraph) -> str:
        text, first = self._texts[paragraph], paragraph.first
        may_head = 2 < len(text) < _LONGEST_HEADING and not first.angle
        if paragraph is self._front.heading:
            tag = "h1"
        elif may_head and paragraph.is_large:
            tag = "h2"
        elif may_head and first.size >= self._body_size and all(line.is_bold for line in paragraph.lines):
            tag = "h3"
        else:
            tag = "p"
        return f"<{tag}>{self._inline(paragraph, is_heading=tag != 'p')}</{tag}>"

    def _inline(self, paragraph: Paragraph, is_heading: bool = False) -> str:
        pieces = []
        for link, linked in groupby(self._words[paragraph], lambda word: word.link):
            text = ""
            for (is_italic, is_bold, is_raised), words in groupby(
                linked, lambda word: (word.is_italic, word.is_bold and not is_heading, word.is_raised)
            ):
                run = escape(text_of(words), quote=False)
                for tag in ("sup",) * is_raised + ("i",) * is_italic + ("b",) * is_bold:
                    run = _within(f"<{tag}>", run, f"</{tag}>")
                text += run
            pieces.append(_within(f'<a href="{escape(link)}">', text, "</a>") if link else text)
        return "".join(pieces).strip()


def _as_item(title: str, doi: str) -> str:
    """It ties the two together, where the DOI is printed beside other words, such as a licence."""
    item = {"@context": "https://schema.org", "@type": "ScholarlyArticle", "name": title}
    stated = json.dumps(item | {"identifier": f"doi:{doi}"}).replace("<", "\\u003c")
    return f'<script type="application/ld+json">{stated}</script>'


def _without_footnote_marks(title: list[Word]) -> list[Word]:
    end = len(title)
    while end and title[end - 1].is_raised:
        end -= 1
    are_marks = _FOOTNOTE_MARKS.fullmatch(text_of(title[end:]).strip())
    return title[:end] if are_marks and _WHOLE_WORD.search(text_of(title[:end])) else title


def _within(opening: str, text: str, closing: str) -> str:
    """The space before it stays outside."""
    return f"{' ' * text.startswith(' ')}{opening}{text.lstrip()}{closing}"
