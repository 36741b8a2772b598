"""Kinds of value that look alike in every vertical, and unlike each other, however a site spells them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ibex.web.dates import days_in, months_in

KINDS = ("date", "money", "phone", "address")
_AMOUNT = r"\d{1,9}(?:[., ]\d{3}){0,4}(?:[.,]\d\d?)?"
_PATTERNS = {
    "money": re.compile(rf"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|Rs\.?)) ?{_AMOUNT}|\b{_AMOUNT} ?(?:[€£]|USD|EUR|GBP)"),
    "phone": re.compile(
        r"(?<![\d-])(?:(?:\+?1[ .-])?\(?\d{3}(?:\) ?-?|[ ./-] ?)\d{3}[ .-]\d{4}"
        r"|\+\d[\d ().-]{7,16}\d)(?![\d-])"
    ),
    "address": re.compile(
        r"(?:https?://|\bwww\.)\S+|\b[a-z][\w.-]{1,60}\.(?:com|org|net|edu|gov)\b(?:/\S*)?"
    ),
}
# A quick test for each kind, since its pattern is slow to fail.
_SIGNS = {
    "date": re.compile(r"\d(?:\d\d\d|\d[-/.]\d|[-/.]\d\d| ?年|[-/]\w{3}[-/]\d)"),
    "money": re.compile(r"[$€£¥₹]|USD|EUR|GBP|Rs"),
    "phone": re.compile(r"\d{3}[ .-]\d{4}|\+\d"),
    "address": re.compile(r"\.(?:com|org|net|edu|gov)|://|www"),
}


class Date(NamedTuple):
    start: int
    end: int
    readings: frozenset[str]  # As YYYY-MM-DD. There are two where day and month could change places.


def dates_in(text: str) -> list[Date]:
    """Days, and months with their year, in the text's order. A month is read as its first day."""
    days = {day.end: day for day in (*months_in(text), *days_in(text, historic=True))}
    # The word for "day" closes an East Asian date.
    return sorted(
        Date(start, end + text.startswith(("日", "일"), end), frozenset({iso, swapped or iso}))
        for iso, start, end, swapped in days.values()
    )


def values_in(text: str, kind: str) -> Iterator[str]:
    """The parts of a text that are of one kind."""
    if not _SIGNS[kind].search(text):
        return iter(())
    if kind == "date":
        return (text[date.start : date.end] for date in dates_in(text))
    return (match[0] for match in _PATTERNS[kind].finditer(text))


def kind_of(values: Sequence[str]) -> str:
    """The kind that nearly all of the values wholly are, or ""."""
    for kind in KINDS:
        if sum(next(values_in(value, kind), None) == value for value in values) >= 0.8 * len(values):
            return kind
    return ""
