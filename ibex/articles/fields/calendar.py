"""Days as the main languages write them."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

_MONTH_NAMES = (
    "january januar jänner janvier enero janeiro gennaio januari stycznia styczeń января январь"
    " січня ocak ledna ianuarie tammikuuta január ιανουαρίου जनवरी يناير ינואר มกราคม ene gen sty"
    " янв",
    "february februar février febrero fevereiro febbraio februari lutego luty февраля февраль"
    " лютого şubat února februarie helmikuuta február φεβρουαρίου फरवरी फ़रवरी فبراير פברואר"
    " กุมภาพันธ์ févr fev lut фев",
    "march märz maerz mars marzo março maart marts marca marzec марта март березня mart března"
    " martie maret maaliskuuta március μαρτίου मार्च مارس מרץ มีนาคม mrz mrt мар",
    "april avril abril aprile kwietnia kwiecień апреля апрель квітня nisan dubna aprilie"
    " huhtikuuta április απριλίου अप्रैल أبريل אפריל เมษายน avr abr kwi апр",
    "may mai mayo maio maggio mei maj maja мая май травня mayıs května toukokuuta május μαΐου मई"
    " مايو מאי พฤษภาคม mag",
    "june juni juin junio junho giugno czerwca czerwiec июня июнь червня haziran června iunie"
    " kesäkuuta június ιουνίου जून يونيو יוני มิถุนายน giu cze июн",
    "july juli juillet julio julho luglio lipca lipiec июля июль липня temmuz července iulie"
    " heinäkuuta július ιουλίου जुलाई يوليو יולי กรกฎาคม juil lug lip июл",
    "august août agosto augustus augusti sierpnia sierpień августа август серпня ağustos srpna"
    " agustus elokuuta augusztus αυγούστου अगस्त أغسطس אוגוסט สิงหาคม ago sie авг",
    "september septembre septiembre setiembre setembro settembre września wrzesień сентября"
    " сентябрь вересня eylül září septembrie syyskuuta szeptember σεπτεμβρίου सितंबर सितम्बर"
    " سبتمبر ספטמבר กันยายน sept set wrz сен сент",
    "october oktober octobre octubre outubro ottobre października październik октября октябрь"
    " жовтня ekim října octombrie lokakuuta οκτωβρίου अक्टूबर अक्तूबर أكتوبر אוקטובר ตุลาคม okt"
    " out ott paź окт",
    "november novembre noviembre novembro listopada listopad ноября ноябрь листопада kasım"
    " listopadu noiembrie marraskuuta νοεμβρίου नवंबर नवम्बर نوفمبر נובמבר พฤศจิกายน lis ноя нояб",
    "december dezember décembre diciembre dezembro dicembre desember grudnia grudzień декабря"
    " декабрь грудня aralık prosince decembrie joulukuuta δεκεμβρίου दिसंबर दिसम्बर ديسمبر דצמבר"
    " ธันวาคม dez dic des gru дек",
)


def _plain(word: str) -> str:
    """Without case or accents, which pages drop at will."""
    if word.isascii():
        return word.lower()
    parts = unicodedata.normalize("NFD", word.casefold().replace("ı", "i"))
    return "".join(part for part in parts if not unicodedata.combining(part))


_MONTHS = {
    _plain(name): month
    for month, names in enumerate(_MONTH_NAMES, start=1)
    for name in (names[:3], *names.split())
}
_NAME = r"[^\s\d.,/|:;()-]{2,14}"
_FIRST = r"\d(?<!\d\d)"  # The first digit of a number. A pattern that starts with it is quick to look for.
_PATTERNS = [
    re.compile(rf"{spelling}(?!\d)")
    for spelling in (
        rf"(?P<y>{_FIRST}\d\d\d) ?[-/.年년] ?(?P<m>\d\d?) ?[-/.月월] ?(?P<d>\d\d?)",
        rf"(?P<d>{_FIRST}\d?)(?P<between>[-/]|\. ?| \| )(?P<m>\d\d?)(?P=between)"
        r"(?P<y>\d{4}|\d\d(?![.:/-]\d))",
        rf"(?P<d>{_FIRST}\d?)(?:st|nd|rd|th|er|º|°)?[-./ ]{{0,2}}(?:de |of )?(?P<name>{_NAME})[-.,/ ]{{1,3}}"
        r"(?:del? )?(?P<y>\d{4})",
        r"\b(?P<name>[^\W\d]{3,14}+)\.? ?(?P<d>\d\d?)(?i:st|nd|rd|th)?(?: ?, ?| )(?P<y>\d{4})",
        rf"(?P<d>{_FIRST}\d?) tháng (?P<m>\d\d?)(?:,| năm)? (?P<y>\d{{4}})",
        rf"(?P<y>{_FIRST}\d\d\d)\.? (?P<name>{_NAME})\.? (?P<d>\d\d?)",
    )
]
MAY_HOLD_DAY = re.compile(r"\d(?:(?<!\d\d)\d\d\d(?!\d)|[-/.] ?\d\d?[-/.]\d)")
_ANY_YEAR = re.compile(r"\d{4}")
_ISO = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?:$|[T ]|\d{4,6}$)")
_BUDDHIST_ERA = 543


class Day(NamedTuple):
    iso: str
    start: int  # In the text.
    end: int
    swapped: str | None  # The other reading, where day and month could change places.


def days_in(text: str, month_first: bool = False) -> Iterator[Day]:
    """Each full date in a text. `month_first` says how to read 03/04/2020."""
    if not MAY_HOLD_DAY.search(text):
        return
    taken: list[range] = []
    years = len(_ANY_YEAR.findall(text))
    for pattern in _PATTERNS:
        if taken and len(taken) >= years:
            return
        for match in pattern.finditer(text):
            day = _read(match, month_first)
            if day and not any(match.start() in span or match.end() - 1 in span for span in taken):
                taken.append(range(*match.span()))
                yield day


def day_of(value: str, month_first: bool = False) -> str | None:
    """The day in a value meant for machines, which most often is ISO 8601."""
    if match := _ISO.match(value):
        return _iso(*map(int, match.groups())) if match[0] != "1970-01-01T" else None  # The epoch: unset.
    # As Java and Unix print it, the time stands between the day and the year.
    value = re.sub(r" \d\d:\d\d:\d\d(?: [A-Z]{3,4})?(?= \d{4}$)", "", value[:100])
    return next((day.iso for day in days_in(value, month_first)), None)


def _read(match: re.Match[str], month_first: bool) -> Day | None:
    parts = match.groupdict()
    year, day = int(parts["y"]), int(parts["d"])
    month = _MONTHS.get(_plain(parts["name"]), 0) if "name" in parts else int(parts["m"])
    if year < 100:
        year += 1900 if year > 59 else 2000
    elif year > 2500:
        year -= _BUDDHIST_ERA
    if not 1900 <= year < 2100:
        return None
    readings = [_iso(year, month, day)]
    if "between" in parts:
        readings.insert(0 if month_first and "." not in parts["between"] else 1, _iso(year, day, month))
    valid = [reading for reading in readings if reading]
    return (
        Day(valid[0], *match.span(), valid[1] if len(valid) > 1 and "." not in match[0] else None)
        if valid
        else None
    )


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
