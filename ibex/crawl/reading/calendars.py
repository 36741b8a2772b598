"""What a dated page says apart from its dates. An empty calendar says the same on every page."""

import re

from ibex.web import squeeze
from ibex.web.dates import days_in
from ibex.web.model import Document
from ibex.web.model.blocks import LINK

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".replace(" ", "|")
_MONTH = (
    rf"(?:{MONTHS}|sept|january|february|march|april|june|july|august|september|october|november|december)\b"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_PART_OF_DATE = re.compile(
    r"\b(?:\d\d?:\d\d:\d\d|\d{4}[-/]\d\d|\d\d?/\d{4})\b"
    rf"|\b(?:{_DAY}\.? )?{_MONTH}(?:\.? {_DAY})?(?:,? \d{{4}}\b)?|\b{_WEEKDAY}|\bweek \d\d?\b"
)
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_YEAR = re.compile(r"(?<!\d)(?:19|2\d)\d\d(?!\d)")
_DAYS_IN_A_WEEK, _WEEKS_IN_A_YEAR = 7, 53
_CHARACTERS_AT_ONCE = 2000  # The time to read a text grows with the square of its dates.
_DOCUMENT = re.compile(r"\.(?:pdf|csv|docx?|xlsx?|zip|txt|mp[34]|jpe?g|png|gif)$", re.I)


def other_texts(document: Document) -> list[str]:
    """What a reader sees besides the blocks: the title, and the labels of drawings."""
    return [document.title, *(label.text() for label in document.select("svg text"))]


def pictures_of(document: Document) -> list[str]:
    return [image.get("src").partition("?")[0] for image in document.blocks.images]


def undated_content(document: Document, url_tail: str) -> list[str]:
    """The page's words, figures, pictures and linked documents. `url_tail` starts at the path."""
    blocks, unlinked, linked = document.blocks, other_texts(document), list[str]()
    for part, owner in zip(blocks.parts, blocks.owners, strict=True):
        (linked if owner.style & LINK else unlinked).append(part)
    text = _without_dates(unlinked)
    words = set(re.findall(r"[^\W\d]+", f"{text}\n{_without_dates(linked)}"))
    addresses = filter(_DOCUMENT.search, (link.get("href") for link in blocks.links))
    files = [*pictures_of(document), *(address.partition("?")[0] for address in addresses)]
    # The numbers in links are mostly those of the days before and after.
    return [*sorted(words), *_figures(text, url_tail), *files]


def _without_dates(texts: list[str]) -> str:
    pieces = [
        _without_days(text[start : start + _CHARACTERS_AT_ONCE])
        for text in map(squeeze, texts)
        for start in range(0, len(text), _CHARACTERS_AT_ONCE)
    ]
    return _PART_OF_DATE.sub(" ", "\n".join(pieces).lower())


def _without_days(text: str) -> str:
    for day in list(days_in(text)):
        text = text[: day.start] + " " * (day.end - day.start) + text[day.end :]
    return text


def _figures(text: str, url_tail: str) -> list[str]:
    numbers = [number.lstrip("0") for number in _NUMBER.findall(text)]
    days = _days_among(numbers)
    own = re.findall(r"\d+", url_tail)
    own = [number.lstrip("0") for number in (*own, "".join(own))]
    has_year = _YEAR.search(url_tail)
    figures = [
        number
        for place, number in enumerate(numbers)
        if place not in days and number not in own and (has_year or not _YEAR.fullmatch(number))
    ]
    # A month's grid may number its weeks, and begin or end with a few days of another month.
    small = [figure for figure in figures if 0 < _small(figure) <= _WEEKS_IN_A_YEAR]
    if days and len(small) <= 3 * _DAYS_IN_A_WEEK:
        return [figure for figure in figures if figure not in small]
    return figures


def _days_among(numbers: list[str]) -> set[int]:
    """The places of numbers that count up through five days or more."""
    values = list(map(_small, numbers))
    return {
        place
        for start, first in enumerate(values)
        if 0 < first <= 27 and values[start : start + 5] == list(range(first, first + 5))
        for place in range(start, start + 5)
    }


def _small(number: str) -> int:
    return int(number) if len(number) <= 2 and number.isdecimal() else 0
