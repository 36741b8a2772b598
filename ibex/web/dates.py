"""Days as the main languages write them."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from ibex.web.lexicon import plain

_MONTH_NAMES = Path(__file__).parent / "lexicon" / "months.txt"  # A line for each month.
_MONTHS = {
    name: month
    for month, names in enumerate(_MONTH_NAMES.read_text("utf-8").splitlines(), 1)
    for name in names.split()
}
_NAME = r"[^\s\d.,،/|:;()-]{2,14}+(?:\.[ก-ฮ])?"  # Thai shortens a month to two parts.
_FIRST = r"\d(?<!\d\d)"  # The first digit of a number. A pattern that starts with it is quick to look for.
_SPELLINGS = (
    rf"(?P<y>{_FIRST}\d\d\d) ?[-/.年년] ?(?P<m>\d\d?) ?[-/.月월] ?(?P<d>\d\d?)",
    rf"(?P<d>{_FIRST}\d?)(?P<between>[-/]|\. ?| \| )(?P<m>\d\d?)(?P=between)"
    r"(?P<y>\d{4}|\d\d(?![.:/-]\d))",
    rf"(?P<d>{_FIRST}\d?)(?:st|nd|rd|th|er|º|°)?[-./ ]{{0,2}}(?:de |of |d['’])?"
    rf"(?P<name>{_NAME})[-.,،/ ]{{1,3}}"
    r"(?:del? )?(?P<y>\d{4})",
    r"\b(?P<name>[^\W\d]{3,14}+)\.? ?(?P<d>\d\d?)(?i:st|nd|rd|th)?(?: ?, ?| )(?P<y>\d{4})",
    r"(?P<era>令和|平成|昭和|民[國国]) ?(?P<y>\d{1,3}|元) ?[年./-] ?(?P<m>\d\d?) ?[月./-] ?(?P<d>\d\d?)",
    # Taiwan's years have three digits, and so need no era. With full stops, it could be a version number.
    r"(?<![0-9A-Za-z./-])(?P<era>)(?P<y>1[0-3]\d)(?P<parts>[-/]|(?<=[：\u4e00-\u9fff]...)\.)(?P<m>[01]\d)(?P=parts)"
    r"(?P<d>\d\d)(?![./-]\d)",
    r"(?<!\d)(?P<era>)(?P<y>1[0-3]\d) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?)",
    rf"(?P<d>{_FIRST}\d?) tháng (?P<m>\d\d?)(?:,| năm)? (?P<y>\d{{4}})",
    rf"(?P<y>{_FIRST}\d\d\d)\.? (?P<name>{_NAME})\.? (?P<d>\d\d?)",
    rf"(?P<d>{_FIRST}\d?)[-/ ](?P<name>{_NAME})(?:[-/]|\.? ['’])(?P<y>\d\d)",
    r"\b(?P<name>[^\W\d]{3,14}+)\.? (?P<d>\d\d?),? ['’](?P<y>\d\d)",
)
_PATTERNS = [re.compile(rf"{spelling}(?!\d)") for spelling in _SPELLINGS]
# Each spelling is two or three numbers close together, with at most a month's name before them.
_NUMBERS = re.compile(_FIRST + r"\d*+(?:\D{1,40}+\d++)++")
_LONGEST_OPENING = 16  # A name, a full stop and a space.
MAY_HOLD_DAY = re.compile(
    r"\d(?:(?<!\d\d)\d\d\d(?!\d)|[-/.] ?\d\d?[-/.] ?\d|[-/]\w{3}[-/]\d\d|(?<=['’]\d)\d| ?[年月])"
)
_MONTH_AND_YEAR = re.compile(r"\b([^\W\d_]{3,14}+)\.?(?: de)?,?[ -](\d{4})(?![\d-])")
_ANY_YEAR = re.compile(r"\d{4}")
_ISO = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?:$|[T ]|\d{4,6}$)")
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?")  # Seconds or milliseconds, from 2001 to 2033.
_IN_ADDRESS = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-/_]?(\d\d|(?<=/)\d(?=/)|[a-z]{3,9})[-/_]?(\d\d|(?<=/)\d(?=/))(?!\d)"
)
_BUDDHIST_ERA = 543
# The year before each one's first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911, "": 1911}
_UNSET = ("1900-01-01", "1970-01-01")  # What databases give for no date.


class Day(NamedTuple):
    iso: str
    start: int  # In the text.
    end: int
    swapped: str | None  # The other reading, where day and month could change places.


def days_in(text: str, month_first: bool = False, historic: bool = False) -> Iterator[Day]:
    """Each full date in a text. `month_first` says how to read 03/04/2020.

    A `historic` day, such as that of a birth, may be before 1900, or one that databases give for no date.
    """
    if not MAY_HOLD_DAY.search(text):
        return
    runs = list(_NUMBERS.finditer(text))
    if not runs:
        return
    start, end = runs[0].start() - _LONGEST_OPENING, runs[-1].end()
    taken: list[range] = []
    years = len(_ANY_YEAR.findall(text))
    for pattern in _PATTERNS:
        if taken and len(taken) >= years:
            return
        for match in pattern.finditer(text, start, end):
            day = _read(match, month_first, historic)
            if day and not any(match.start() in span or match.end() - 1 in span for span in taken):
                taken.append(range(*match.span()))
                yield day


def months_in(text: str) -> Iterator[Day]:
    """Each month's name with a year, read as its first day."""
    for match in _MONTH_AND_YEAR.finditer(text):
        for day in days_in(f"1 {match[1]} {match[2]}", historic=True):
            yield Day(day.iso, *match.span(), None)


def day_of(value: str, month_first: bool = False) -> str | None:
    """The day in a value meant for machines, which most often is ISO 8601."""
    if match := _ISO.match(value):
        return _iso(*map(int, match.groups()))
    if _UNIX_TIME.fullmatch(value):
        return datetime.fromtimestamp(int(value[:10]), UTC).date().isoformat()
    # As Java and Unix print it, the time stands between the day and the year.
    value = re.sub(r" \d\d:\d\d:\d\d(?: [A-Z]{3,4})?(?= \d{4}$)", "", value[:100])
    return next((day.iso for day in days_in(value, month_first)), None)


def day_in_address(url: str) -> str | None:
    """As in /2024/03/05/, /2024/3/5/, /2024/mar/05/ or story-20240305."""
    for year, month, day in _IN_ADDRESS.findall(url):
        if iso := _iso(int(year), int(month) if month.isdigit() else _MONTHS.get(month, 0), int(day)):
            return iso
    return None


def _read(match: re.Match[str], month_first: bool, historic: bool) -> Day | None:
    parts = match.groupdict()
    year, day = int(parts["y"].replace("元", "1")), int(parts["d"])
    month = _MONTHS.get(plain(parts["name"]), 0) if "name" in parts else int(parts["m"])
    if "era" in parts:
        year += _ERAS[parts["era"]]
    elif len(parts["y"]) == 2:
        year += 1900 if year > 59 else 2000
    elif year > 2500:
        year -= _BUDDHIST_ERA
    if not (1000 if historic else 1900) <= year < 2100:
        return None
    readings = [_iso(year, month, day, historic=historic)]
    if "between" in parts:
        place = 0 if month_first and "." not in parts["between"] else 1
        readings.insert(place, _iso(year, day, month, historic=historic))
    valid = [reading for reading in readings if reading]
    return (
        Day(valid[0], *match.span(), valid[1] if len(valid) > 1 and "." not in match[0] else None)
        if valid
        else None
    )


def _iso(year: int, month: int, day: int, *, historic: bool = False) -> str | None:
    try:
        iso = date(year, month, day).isoformat()
    except ValueError:
        return None
    return None if iso in _UNSET and not historic else iso
