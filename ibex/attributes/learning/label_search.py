"""Find a label on its page. Spreadsheets and markup write dates and amounts in their own way."""

import re
from bisect import bisect_right
from collections.abc import Callable, Set
from itertools import accumulate

from ibex.attributes.templates.kinds import dates_in, values_in
from ibex.attributes.templates.nodes import PageNodes
from ibex.attributes.templates.values import split_list
from ibex.web import letters

_MAX_HITS = 40  # Of one value on one page.
_AMOUNT = re.compile(r"\D{0,4}?(\d[\d., ]*?)(?:[.,](\d\d?))?\D{0,4}")
_FIGURES = re.compile(r"[\d.,\s]")
_CURRENCIES = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_TIME = re.compile(r"[T ]\d\d?:.*")
_SPREADSHEET_MONTH = re.compile(r"[A-Za-z]{3}-\d\d")  # As in May-10.


class PageIndex:
    """A page's letters end to end, so that a value is found however spaces and tags divide it."""

    def __init__(self, page: PageNodes) -> None:
        self.page = page
        self.letters = [letters(text) for text in page.texts]
        self._all = "".join(self.letters)
        self._starts = [0, *accumulate(map(len, self.letters))]

    def find(self, value: str) -> list[tuple[int, int]]:
        """Where the value is, or else the first item of a list: a node, and how many more it runs over."""
        return self._find(value) or self._find((split_list(value) or [""])[0])

    def _find(self, value: str) -> list[tuple[int, int]]:
        key = letters(value)
        hits = [(node, 0) for node, text in enumerate(self.letters) if text == key][:_MAX_HITS] if key else []
        at = self._all.find(key) if key else -1
        while at >= 0 and len(hits) < _MAX_HITS:
            first, last = (bisect_right(self._starts, end) - 1 for end in (at, at + len(key) - 1))
            if first == last or self._starts[last + 1] == at + len(key) or self._starts[first] == at:
                hits.append((first, last - first))
            at = self._all.find(key, max(at + 1, self._starts[first + 1]))
        return list(dict.fromkeys(hits))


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
