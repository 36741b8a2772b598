"""A label as its page spells it. Spreadsheets and markup write dates and amounts in their own way."""

import re
from collections.abc import Callable, Set
from datetime import datetime

from dateutil import parser

from ibex.attributes.sightings import PageIndex
from ibex.attributes.values import KINDS
from ibex.web import letters

_AMOUNT = re.compile(r"\D{0,4}?(\d[\d., ]*?)(?:[.,](\d\d?))?\D{0,4}")
_DATE = re.compile(rf"(?:{KINDS['date'].pattern}|(?:\d\d?-)?[a-z]{{3}}-\d\d)(?:[T ]\d\d?:.*)?", re.IGNORECASE)
_FIGURES = re.compile(r"[\d.,\s]")
_CURRENCIES = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_TIME = re.compile(r"[T ]\d\d?:.*")


def as_shown(value: str, index: PageIndex) -> str:
    """The value, or the same amount or day as the page has it: "$129.00" for 129."""
    if letters(value) in index.letters:
        return value
    kind, readings = _kind_and_reader(value)
    if meant := readings(value):
        for match in KINDS[kind].finditer("\n".join(index.page.texts)):
            if readings(match[0]) & meant:
                return match[0]
    return value


def means_the_same(label: str, value: str) -> bool:
    """Whether both are one day, or one amount with no difference in currency or unit."""
    kind, readings = _kind_and_reader(label)
    if kind == "date":
        return bool(_DATE.fullmatch(value) and readings(label) & readings(value))
    units = {_CURRENCIES.get(unit, unit) for text in (label, value) if (unit := _FIGURES.sub("", text))}
    return len(units) < 2 and bool(readings(label) & readings(value))


def _kind_and_reader(label: str) -> tuple[str, Callable[[str], Set[object]]]:
    return ("date", _dates) if _DATE.fullmatch(label) else ("money", _amounts)


def _dates(text: str) -> Set[object]:
    """Every day that the text may mean: the page decides between 1 February and 2 January."""
    text = re.sub(r"^(?=[A-Za-z]{3}-\d\d$)", "1-", _TIME.sub("", text))  # A spreadsheet's May-10 is a month.
    orders = (False,) if text[:4].isdigit() else (False, True)
    try:
        return {
            parser.parse(text, default=datetime(2000, 1, 1), dayfirst=order, ignoretz=True)
            for order in orders
        }
    except (ValueError, OverflowError):
        return set()


def _amounts(text: str) -> Set[object]:
    match = _AMOUNT.fullmatch(text) if len(text) < 30 else None
    return {(letters(match[1]).lstrip("0"), (match[2] or "").rstrip("0"))} if match else set()
