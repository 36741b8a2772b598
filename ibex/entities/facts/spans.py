"""The spans of a page that may be a fact of its subject: years, lists of people, and proper names."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from ibex.entities.facts.labels import field_of, label_end
from ibex.entities.facts.sources import Sources
from ibex.entities.facts.values import MONTH, YEAR, leading_people, people_in, proper_name
from ibex.entities.names.passages import Subject
from ibex.entities.words import FILLER
from ibex.web import letters, squeeze
from ibex.web.lexicon import word_list
from ibex.web.model import SEAM
from ibex.web.model.blocks import plain_text

TITLE, _ADDRESS, _SEAM = "§", "¤", "¦"  # They stand in a line for the subject's name, a link and a seam.
HEAD = ("title", "og:site_name", "description")  # Read as the lines -1, -2 and so on.
_AT_TITLE, _AT_OTHER_TITLE, _AT_IDENTIFIER = range(-6, 14), range(-1, 3), range(-7, 6)
_LONGEST_LINE, _LONGEST_NAME = 600, 120
_MOST_WORDS, _MOST_NOTICES = 16, 3

_LINK = re.compile(r"(?:https?://|\b10\.\d{4,5}/)[^\s¦]+|\b97[89][\d-]{10,14}")
_FOLDED = re.compile(r"\[(?:…|\.\.\.)\]")  # A button in a list of authors, which goes on after it.
_YEAR = re.compile(rf"(?<![\d$£€])(?<![\d)]:)(?<!\d\d\d[–-]){YEAR}(?![\d%]|[–-]\d{{3}})")
_MARKS = r"[§|‧›»«>\[\]（）【】“”„\"⟨©]|\s[-–—/]\s|::"
_VOLUME = (
    r"(?i:vol(?:ume[n]?)?|issue|n[or°º]|pp?|pages?|band|bd|t|tome|том|roč|cilt|yıl|figure|table|version"
    r"|chapter|issn|isbn\S*|doi)\b[.: ]*"
)
_NUMBER = rf"\b(?:{_VOLUME}|{MONTH}\.? )(?=[\d¤])|(?<![A-Za-z\d])\d[\d.,:/–-]*"
# Each span is cut again by the next pattern, and the pieces are candidates too.
_CUTS_OF_NAMES = tuple(map(re.compile, (f"{_MARKS}|[·•();¤]|{_NUMBER}", "[:：¦]", r"[,，]|(?<=\w{5})\. ")))
_CUTS_OF_PEOPLE = tuple(
    map(re.compile, (rf"{_MARKS}|[:：]|\(?\b{YEAR}\b", r"[()¦]|(?<=\w{3})\. (?=[A-Z]\w)| (?=[Bb]y |von )"))
)
_AROUND = " ,.;:-–—/*†¦¤\u200e\u200f"
_TWO_CAPITALS = re.compile(r"[^\W\d_a-z].*?[ ,.¦][^\W\d_a-z]|[\u3040-\ud7af]{2}")


class Line(NamedTuple):
    number: int
    text: str
    above: str
    below: str


class Span(NamedTuple):
    value: Any
    line: int  # Its place in the window.
    start: int
    end: int
    cuts: int = 0  # How many finer patterns have cut it.


class Window:
    """The lines around the subject's title and its identifier, and what the page's head says."""

    def __init__(self, sources: Sources, subject: Subject, name: str, titles: list[int]) -> None:
        self.sources, self.subject, self.name, self.titles = sources, subject, name, titles
        self.places = places = sources.places[subject.kind.name, subject.id]
        self._lower, self._texts = name.lower(), dict[int, str]()
        notices = (number for number, line in enumerate(sources.lines) if "©" in line)
        numbers = {
            *(title + step for title in titles[:1] for step in _AT_TITLE),
            *(title + step for title in titles[1:] for step in _AT_OTHER_TITLE),
            *(line + step for line in places.lines[: places.printed or 1] for step in _AT_IDENTIFIER),
            *islice(notices, _MOST_NOTICES),
        }
        meta = dict(sources.meta) | {"title": sources.title}
        self.lines = [Line(-1 - n, self._marked(meta.get(tag, "")), "", "") for n, tag in enumerate(HEAD)]
        self.lines += [
            Line(number, text, self._text(number - 1), self._text(number + 1))
            for number in sorted(numbers)
            if (text := self._text(number))
        ]

    def _text(self, number: int) -> str:
        if (text := self._texts.get(number)) is None:
            line = self.sources.lines[number] if 0 <= number < len(self.sources.lines) else ""
            text = self._texts[number] = self._marked(line)
        return text

    def _marked(self, line: str) -> str:
        line = line[: 3 * _LONGEST_LINE]
        text = _FOLDED.sub("", squeeze(line.replace(SEAM, _SEAM)))
        if SEAM in line and self._lower not in text.lower() and self._lower in plain_text(line).lower():
            text = plain_text(line)
        if (at := text.lower().find(self._lower)) >= 0:
            text = text[:at] + TITLE + text[at + len(self._lower) :]
        return _LINK.sub(_ADDRESS, text[:_LONGEST_LINE])

    def others_before(self, number: int) -> int:
        """How many lines of other identifiers of its type stand above a line."""
        own = sum(line < number for line in self.places.lines)
        return bisect_left(self.sources.taken.get(self.subject.kind.name, []), number) - own

    def years(self) -> list[Span]:
        return [
            Span(int(found[0]), place, *found.span())
            for place, line in enumerate(self.lines)
            for found in _YEAR.finditer(line.text)
        ]

    def people(self) -> list[Span]:
        return self._spans(_CUTS_OF_PEOPLE, _people)

    def names(self) -> list[Span]:
        return self._spans(_CUTS_OF_NAMES, _name)

    def _spans(self, cuts: tuple[re.Pattern[str], ...], read: Callable[[str], Any]) -> list[Span]:
        spans = []
        for place, line in enumerate(self.lines):
            text, found = line.text, dict[tuple[int, int], int]()
            if text.islower() or _is_prose(text):
                continue
            pieces = [(0, len(text))]
            for depth, cut in enumerate(cuts):
                if depth and not cut.search(text):
                    continue
                pieces = [piece for whole in pieces for piece in _pieces(text, *whole, cut)]
                for start, end in pieces:
                    if (start, end) not in found:
                        found[start, end] = depth
                        found.setdefault((start + label_end(text[start:end]), end), depth)
            spans += [
                Span(value, place, start, end, depth)
                for (start, end), depth in found.items()
                if (value := read(text[start:end]))
            ]
        return spans


def _is_prose(text: str) -> bool:
    words = text.split() if len(text) > _LONGEST_NAME and TITLE not in text and _ADDRESS not in text else ()
    return 2 * sum(map(str.islower, words)) > len(words)


def _pieces(text: str, start: int, end: int, cut: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    for stop, after in [*(found.span() for found in cut.finditer(text, start, end)), (end, end)]:
        piece = text[start:stop].lstrip(_AROUND)
        if len(stripped := piece.rstrip(_AROUND)) > 1:
            yield stop - len(piece), stop - len(piece) + len(stripped)
        start = after


def _name(text: str) -> str | None:
    is_possible = len(text) < _LONGEST_NAME and text.count(" ") < _MOST_WORDS and not text.islower()
    if not is_possible or field_of(text) or letters(text) in FILLER:
        return None
    return proper_name(plain_text(text.replace(_SEAM, SEAM)))


@cache
def _plain_words() -> frozenset[str]:
    return word_list("common") - word_list("given") - word_list("family")


def _people(text: str) -> list[str]:
    if not _TWO_CAPITALS.search(text, 0, 60) or _plain_words().issuperset(text.lower().split(" ", 2)[:2]):
        return []
    # A seam may part two authors, or the given and the family name of one.
    text = text.replace(_ADDRESS, ",")
    readings = (text.replace(_SEAM, ", "), text.replace(_SEAM, " ")) if _SEAM in text else (text,)
    listed = (people for each in readings if (people := people_in(each) or leading_people(each, True)))
    return next(listed, [])
