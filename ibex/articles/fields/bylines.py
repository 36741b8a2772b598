"""Texts that may name an article's authors, each with its signs and the block that shows it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ibex.articles.fields.names import MAX_BYLINE, labelled
from ibex.articles.hints import HINT
from ibex.articles.reading import Located
from ibex.web import squeeze
from ibex.web.dates import MAY_HOLD_DAY, days_in
from ibex.web.model import Element
from ibex.web.model.blocks import plain_text

Byline = tuple[str, list[str], int | None]

_OTHER_META = (
    *("article:author", "og:article:author", "dc.creator", "dcterms.creator", "citation_author", "byl"),
    *("parsely-author", "sailthru.author", "cxenseparse:author", "article:author_name", "creator", "authors"),
)
_PROFILE = re.compile(
    r"/(?:(?:authors?|autor(?:en|es|e|in)?|auteurs?|by|writers?|contributors?|staff|people|team"
    r"|profiles?|users?|members?|journalists?|experts?)/[^/]|\?author=|@)"
)
_AFTER_AUTHOR = re.compile(
    rb'(?:s|Name|_name)?\\?"\s?:\s?\[?(?:\{[^{}]{0,80}?"name\\?":\s?)?\\?"([^"\\]{3,60})\\?"'
)
_SEGMENT = re.compile(r"[|•·/–—]| - ")
_NAME_SHAPE = re.compile(
    r"(?:[^\W\da-z][\w.'’-]* ){1,3}(?:[a-z]{2,3} )?[^\W\da-z][\w'’-]+(?:$|,| (?:and|und|in|on|&) "
    r"| [(\d])|\w{2,4} 기자"
)
_FAR_LABELS = ("Autor", "Author", "Auteur", "Written by", "Text:", "Автор", "作者")
_SIGNATURE = re.compile(r"\(([^()]{2,40})\)\.?$")
_AUTHOR, _BYLINE, _NAME, _COMMENT = (HINT[hint] for hint in ("author", "byline", "name", "comment"))
_MAX_MARKS = 16
_MAX_PIECES = 12
_LINE = 130


def declared_bylines(page: Located) -> Iterator[Byline]:
    declared = page.reading.declared
    sources = {
        "item": list(declared.in_items(declared.articles[:1], "author", "creator")),
        "page": list(declared.in_items(declared.articles[1:] + declared.pages, "author")),
        "meta": list(declared.in_meta("author")),
        "other meta": list(declared.in_meta(*_OTHER_META)),
    }
    for sign, bylines in sources.items():
        yield from ((byline, [sign], None) for byline in bylines)
    if labelled(next(declared.in_meta("twitter:label1"), "")):
        yield next(declared.in_meta("twitter:data1"), ""), ["other meta"], None
    if not any(sources.values()) and (name := page.reading.in_source(b'"author', _AFTER_AUTHOR)):
        yield squeeze(name), ["script"], None


def marked_bylines(page: Located) -> Iterator[Byline]:
    """Elements that call themselves an author's, and links to profiles."""
    reading, margins = page.reading, page.margins
    marks: dict[Element, tuple[list[str], int]] = {}
    for element, hints, block in reading.measures.marks:
        if hints & (_AUTHOR | _BYLINE | _NAME) and not hints & _COMMENT:
            signs = [sign for sign in ("author", "byline", "name") if hints & HINT[sign]]
            if signs != ["name"] or block in margins or reading.is_within(block, "author"):
                marks[element] = signs, block
    for element, address in reading.layout.links:
        if _PROFILE.search(address):
            marks.setdefault(element, ([], reading.measures.block_of(element)))[0].append("profile")
    nearest_first = sorted(marks.items(), key=lambda mark: (mark[1][1] not in margins, mark[1][1]))
    for element, (signs, block) in nearest_first[:_MAX_MARKS]:
        is_own = block in margins or not reading.is_within(block, "comment")
        if is_own and (text := _line_of(reading.layout.notation.parts, element)):
            yield text, signs, block


def _line_of(parts: list[str], element: Element) -> str:
    """Its text, with a bar where two elements meet: a style sheet parts a name from what follows it."""
    pieces: list[str] = []
    inside = parts[element.start : min(element.end, element.start + 10 * _MAX_PIECES)]
    for piece in inside:
        if len(piece) > 2 * MAX_BYLINE or len(pieces) > _MAX_PIECES:
            return ""
        if piece := squeeze(piece):
            pieces.append(piece)
    if len(pieces) < 2:
        return "".join(pieces)
    text = plain_text("".join(inside))
    for piece, following in pairwise(pieces):
        if piece[-1].isalpha() and following[0].isupper():
            ends_name = " " in piece and not piece.rpartition(" ")[2].islower()
            for as_shown in (piece + following, f"{piece} {following}"):
                text = text.replace(as_shown, f"{piece}{' | ' if ends_name else ' '}{following}")
    return text if len(text) <= MAX_BYLINE else ""


def labelled_bylines(page: Located) -> Iterator[Byline]:
    """What follows "By" and its like, round the article's start and end."""
    texts = page.reading.measures.texts
    for place in page.margins:
        text = texts[place]
        if len(text) >= MAX_BYLINE or place == page.reading.headline:
            continue
        if len(text) < _LINE or page.chances[place] < 0.5 or text.startswith(_FAR_LABELS):
            for rest, sort in labelled(text):
                if " " in rest and rest[0].islower():
                    continue  # A sentence: "By staying calm, ...".
                if rest:
                    yield rest, [sort], place
                elif place + 1 < len(texts):
                    yield texts[place + 1], [sort], place + 1


def far_bylines(page: Located) -> Iterator[Byline]:
    """Lines anywhere else that open with a word for "author"."""
    reading = page.reading
    for place, text in enumerate(reading.measures.texts):
        if text.startswith(_FAR_LABELS) and place not in page.margins and not reading.evidence.foreign[place]:
            yield from ((rest, [sort], place) for rest, sort in labelled(text[:_LINE]))


def bare_bylines(page: Located) -> Iterator[Byline]:
    """Lines that only have the shape of a name, or that stand beside a date."""
    texts = page.reading.measures.texts
    if signed := _SIGNATURE.search(texts[page.span[1]][-50:]):
        yield signed[1], ["signed"], page.span[1]
    lines = [place for place in page.margins if len(texts[place]) < _LINE and place != page.reading.headline]
    days = {place: next(days_in(texts[place]), None) for place in lines if MAY_HOLD_DAY.search(texts[place])}
    for place in lines:
        text, day = texts[place], days.get(place)
        dated = day or days.get(place - 1) or days.get(place + 1)
        if day:
            text = f"{text[: day.start]}|{text[day.end :].lstrip(', ')}"
        for segment in map(str.strip, _SEGMENT.split(text)[:4]):
            if _NAME_SHAPE.match(segment) or (dated and segment.isalnum() and not segment.islower()):
                yield segment, ["bare", "dated"] if dated else ["bare"], place
