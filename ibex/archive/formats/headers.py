"""The header of a WARC or ARC record. One regular expression reads it, since this runs for every record."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

MAX_HEADER_BYTES = 2**18

_VERSION_LINE = rb"WARC/([01]\.\d{1,2}) *\r*\n"
# It cannot fail after the version line, so it never backtracks. A blank line before further WARC fields,
# and a line that is no field, come from ClueWeb09's URLs with line breaks in them.
_WARC = re.compile(
    _VERSION_LINE + rb"(?i:warc-(?:type:(.*)|target-uri:(.*)|date:(.*)|block-digest:(.*)"
    rb"|payload-digest:(.*)|(truncated|segment-number):.*|.*)\n|content-(?:type:(.*)|length:(.*))\n"
    rb"|([ \t]).*\n|(?!warc/)[^\r\n].*\n|(?(9)(?!)|\r*\n(?=warc-))){0,1000}(\r*\n)?"
)
_FIELDS = ("warc-type", "warc-target-uri", "warc-date", "warc-block-digest", "content-type", "content-length")
# URL, address, date, media type (and more in version 2), length.
_ARC_LINE = (
    rb"([a-z][a-z0-9+.-]{1,15}:.{0,8000}?) [\w.:-]{1,64} (\d{12,18}|null) (?:(.{0,2000}) )?(\d{1,15})\r?\n"
)
_ARC = re.compile(_ARC_LINE)
VERSION_LINE = re.compile(_VERSION_LINE)
# A WARC record can follow one that was cut in mid-line.
RECORD_START = re.compile(_VERSION_LINE + rb"|(?m:^)" + _ARC_LINE)
LINE_ENDS = re.compile(rb"[\r\n]*")
_ARC_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?\d*")
_DAY_OF_YEAR = re.compile(r"(\d{4})-(\d\d)-(\d{2,3})(T.*)")


class Header(NamedTuple):
    """Values are as they were stored, with the white space around them."""

    version: bytes  # b"ARC" for an ARC record.
    type: bytes | None
    url: bytes | None
    date: bytes | None
    digest: bytes | None
    truncated: bytes | None
    media_type: bytes | None
    length: int
    size: int  # Of the header itself.
    payload_digest: bytes | None = None
    text: bytes = b""  # The whole header, kept only for a revisit record.


def parse_header(data: bytes, at: int) -> Header | None:
    """None unless a whole header starts at `at`."""
    if match := _WARC.match(data, at, at + MAX_HEADER_BYTES):
        version, kind, url, date, digest, payload, truncated, media_type, length, folded, blank_line = (
            match.groups()
        )
        if folded and version.startswith(b"1."):
            fields = read_fields(match[0])
            kind, url, date, digest, media_type, length = (
                fields[name][-1] if fields[name] else None for name in _FIELDS
            )
        if not (blank_line and length and (length := length.strip()).isdigit() and len(length) < 19):
            return None
        size, text = match.end() - at, match[0] if kind and b"revisit" in kind else b""
        return Header(
            version, kind, url, date, digest, truncated, media_type, int(length), size, payload, text
        )
    if match := _ARC.match(data, at):
        url, date, media_type, length = match.groups()
        kind = b"warcinfo" if url.startswith(b"filedesc:") else b"response"
        media_type = media_type and media_type.split(b" ")[0]
        return Header(b"ARC", kind, url, date, None, None, media_type, int(length), match.end() - at)
    return None


def starts_record(data: bytes, at: int = 0) -> bool:
    return bool(VERSION_LINE.match(data, at) or _ARC.match(data, at))


def find_header(data: bytes, start: int, end: int) -> int | None:
    """Where the first whole header starts, from `start` to before `end`."""
    for match in RECORD_START.finditer(data, start, end + 2**14):
        if match.start() >= end:
            break
        if parse_header(data, match.start()):
            return match.start()
    return None


def spliced_at(data: bytes, at: int, header: Header) -> int | None:
    """Where a second header starts in this one: a crawler died in mid-header, and then appended."""
    inner = VERSION_LINE.search(data, at + 1, at + header.size)
    second = inner and parse_header(data, inner.start())
    # A URL may end like a version line, but then the rest lacks some of the fields.
    return inner.start() if inner and second and second[1:8] == header[1:8] else None


def read_fields(lines: bytes) -> defaultdict[str, list[bytes]]:
    """Each field's values, by its name in lower case."""
    from warcio.statusandheaders import StatusAndHeadersParser

    parsed = StatusAndHeadersParser([], verify=False).parse(BytesIO(lines), full_statusline="-")
    fields = defaultdict(list)
    for name, value in parsed.headers:
        fields[name.lower()].append(value.strip().encode())
    return fields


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
