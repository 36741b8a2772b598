"""A label as its page spells it. Spreadsheets and markup write dates and amounts in their own way."""

import re
from collections.abc import Callable, Set

from ibex.attributes.kinds import dates_in, values_in
from ibex.attributes.sightings import PageIndex
from ibex.web import letters

_AMOUNT = re.compile(r"\D{0,4}?(\d[\d., ]*?)(?:[.,](\d\d?))?\D{0,4}")
_FIGURES = re.compile(r"[\d.,\s]")
_CURRENCIES = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_TIME = re.compile(r"[T ]\d\d?:.*")
_SPREADSHEET_MONTH = re.compile(r"[A-Za-z]{3}-\d\d")  # As in May-10.


def as_shown(value: str, index: PageIndex) -> str:
    """The value, or the same amount or day as the page has it: "$129.00" for 129."""
    if letters(value) in index.letters:
        return value
    kind, readings = _kind_and_reader(value)
    if meant := readings(value):
        for shown in (part for text in index.page.texts for part in values_in(text, kind)):
            if readings(shown) & meant:
                return shown
    return value


def means_the_same(label: str, value: str) -> bool:
    """Whether both are one day, or one amount with no difference in currency or unit."""
    kind, readings = _kind_and_reader(label)
    if kind == "date":
        return bool(readings(label) & readings(value))
    units = {_CURRENCIES.get(unit, unit) for text in (label, value) if (unit := _FIGURES.sub("", text))}
    return len(units) < 2 and bool(readings(label) & readings(value))


def _kind_and_reader(label: str) -> tuple[str, Callable[[str], Set[object]]]:
    return ("date", _dates) if _dates(label) else ("money", _amounts)


def _dates(text: str) -> Set[object]:
    """Every day that the whole text may mean: the page decides between 1 February and 2 January."""
    text = f"1-{text}" if _SPREADSHEET_MONTH.fullmatch(text) else _TIME.sub("", text)
    return {day for date in dates_in(text) if date.end - date.start == len(text) for day in date.readings}


def _amounts(text: str) -> Set[object]:
    match = _AMOUNT.fullmatch(text) if len(text) < 30 else None
    return {(letters(match[1]).lstrip("0"), (match[2] or "").rstrip("0"))} if match else set()
