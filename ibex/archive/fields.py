"""A record's URL and date, as text."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_ARC_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?\d*")
_DAY_OF_YEAR = re.compile(r"(\d{4})-(\d\d)-(\d{2,3})(T.*)")


def url_text(stored: bytes) -> str:
    stored = stored.strip()
    if stored[:1] == b"<" and stored[-1:] == b">":
        stored = stored[1:-1]
    try:
        return stored.decode()
    except UnicodeDecodeError:
        # The crawler sent these bytes as they are. A browser would have escaped them.
        return re.sub(rb"[\x80-\xff]", lambda byte: b"%%%02X" % byte[0][0], stored).decode()


@lru_cache(maxsize=256)
def date_text(stored: bytes) -> str | None:
    """YYYY-MM-DDTHH:MM:SSZ, or None for what is not a date."""
    text = stored.decode("latin-1").strip()
    try:
        moment = _moment(text)
        if len(text) == 20 and text[10::3] == "T::Z" and moment.day == int(text[8:10]):
            return text
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def _moment(text: str) -> datetime:
    if arc := _ARC_DATE.fullmatch(text):
        return datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*arc.groups("00")))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # ClueWeb09 writes the day of the year where the day of the month belongs: 2009-03-67.
        if not (odd := _DAY_OF_YEAR.fullmatch(text)):
            raise
        moment = datetime.fromisoformat(f"{odd[1]}-01-01{odd[4]}") + timedelta(int(odd[3]) - 1)
        if moment.month != int(odd[2]):
            raise
        return moment
