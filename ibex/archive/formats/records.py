"""Records, one after another, and the damage between them.

Reading keeps no state from one record to the next. That is why a piece of a file gives just what the
same stretch gives when the file is read whole.
"""

import hashlib
import re
from base64 import b32encode, b64encode, urlsafe_b64encode
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ibex.archive.formats.compression import Codec
from ibex.archive.formats.headers import (
    LINE_ENDS,
    MAX_HEADER_BYTES,
    VERSION_LINE,
    Header,
    find_header,
    parse_header,
    spliced_at,
    starts_record,
)
from ibex.archive.formats.window import Window
from ibex.archive.source import READ_BYTES, Source

# A longer block is held only if its start shows that it is wanted.
_ALWAYS_HELD_BYTES = 2**21
# Enough to see the line that starts the next record.
_LOOK_AHEAD_BYTES = 2**14
# Writers miscount by a few bytes. No record is this short, so none can be overlooked.
_SLACK_BYTES = 64
_BLANK_LINE = re.compile(rb"\r\n\r\n|\n\n")
_DIGEST = re.compile(rb"\s*(md5|sha-?1|sha-?256|sha-?512):([\w+/-]+)=*\s*$", re.I)
_WITHOUT_PAGES = {b"warcinfo", b"request", b"metadata", b"revisit"}
_WITH_PAGES = {b"response", b"resource", b"conversion", b"continuation"}
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1f]")


class Record(NamedTuple):
    offset: int
    header: Header
    data: bytes  # The block is data[start:end], or only its first part if it is not `held`.
    start: int
    end: int
    held: bool
    checksummed: bool  # The compression vouches for the bytes.


class Damage(NamedTuple):
    offset: int
    url: bytes | None
    cause: str
    in_compression: bool = False


class Stop(NamedTuple):
    offset: int


def read_records(
    source: Source,
    codec: Codec | None,
    offset: int,
    wanted: Callable[[Record], bool] = lambda record: False,
    stop: Callable[[int], bool] | None = None,
) -> Iterator[Record | Damage | Stop]:
    """`stop` is asked at each offset from which reading could start afresh."""
    window = Window(source, codec, offset)
    while window.next_segment():
        while _to_next_record(window):
            offset = window.base + window.at
            if stop and (not codec or offset == window.segment) and stop(offset):
                yield Stop(offset)
                return
            event = _read_record(window, codec, wanted)
            yield event
            if isinstance(event, Damage):
                _to_next_header(window)
        if window.fault:
            yield Damage(window.fault.offset, None, window.fault.cause, in_compression=True)


def _to_next_record(window: Window) -> bool:
    while window.need(1):
        window.at = _after_line_ends(window.data, window.at)
        if window.at < len(window.data):
            return True
    return False


def _to_next_header(window: Window) -> None:
    while True:
        more = window.need(2 * MAX_HEADER_BYTES)
        end = len(window.data) - (MAX_HEADER_BYTES if more else 0)
        found = find_header(window.data, window.at, end)
        window.at = end if found is None else found
        if found is not None or not more:
            return


def _read_record(window: Window, codec: Codec | None, wanted: Callable[[Record], bool]) -> Record | Damage:
    offset = window.base + window.at
    header = parse_header(window.data, window.at)
    if header is None:
        window.need(MAX_HEADER_BYTES)
        if (header := parse_header(window.data, window.at)) is None:
            cause = _why_no_header(window.data[window.at : window.at + MAX_HEADER_BYTES])
            window.at += 1
            return Damage(offset, None, cause)
    checksummed = codec is not None and codec.checksummed
    if not checksummed and (second := spliced_at(window.data, window.at, header)):
        window.at = second
        return Damage(offset, None, "a record is cut short in its header")
    window.at += header.size

    first_part, length = None, header.length
    if length > _ALWAYS_HELD_BYTES:
        window.need(READ_BYTES)
        start = window.data[window.at : window.at + READ_BYTES]
        first_part = Record(offset, header, start, 0, len(start), False, checksummed)
        if wanted(first_part):
            first_part = None
        else:
            length = _SLACK_BYTES + window.skip(length - _SLACK_BYTES)
    end = _block_end(window, header, length, checksummed)
    if end is None:
        short = len(window.data) - window.at < length
        window.rewind(offset + header.size)
        if short:
            return Damage(
                offset, header.url, f"the data is cut short, inside a record of {header.length:,} bytes"
            )
        return Damage(
            offset, header.url, f"a record does not end after the {header.length:,} bytes that it declares"
        )
    data, at = window.data, window.at
    window.at = _after_line_ends(data, end)
    return first_part or Record(offset, header, data, at, end, True, checksummed and not window.fault)


def _block_end(window: Window, header: Header, length: int, checksummed: bool) -> int | None:
    """Where in the window the block that starts at `at` really ends, or None if it is not whole."""
    window.need(length)
    while True:
        data, start = window.data, window.at
        end = start + length
        at_the_end = end <= len(data) and _after_line_ends(data, end) == len(data)
        if at_the_end and window.sealed:
            return end
        if len(data) >= end + _LOOK_AHEAD_BYTES:
            break
        sealed = window.sealed
        if not window.need(len(data) - start + 1) and sealed == window.sealed:
            break
    if end <= len(data) and starts_record(data, _after_line_ends(data, end)):
        return end
    if window.fault and window.fault.corrupt:
        return None
    return end if at_the_end else _untidy_end(window, header, end, checksummed)


def _untidy_end(window: Window, header: Header, end: int, checksummed: bool) -> int | None:
    """No record starts at the declared end. Either the length is wrong, or what follows is damaged."""
    data, start = window.data, window.at
    # ClueWeb09 (WARC 0.18) counts bytes that it left out. Elsewhere, missing bytes need a checksum's word.
    may_be_short = checksummed or header.version in (b"0.17", b"0.18")
    if (inner := find_header(data, start, min(end, len(data)))) is not None:
        overshot = find_header(data, max(inner, end - _SLACK_BYTES), end) if may_be_short else None
        return overshot and _before_blank_line(data, start, overshot)
    if end > len(data):
        ends_well = window.sealed if checksummed else may_be_short and data.endswith(b"\n\n")
        is_whole = ends_well and end - len(data) <= _SLACK_BYTES
        return _before_blank_line(data, start, len(data)) if is_whole else None
    if checksummed and window.sealed and find_header(data, end, len(data)) is None:
        return _before_blank_line(data, start, len(data))
    if data.startswith(b"\n", end) if header.version == b"ARC" else _BLANK_LINE.match(data, end):
        return end
    following = find_header(data, end, end + _SLACK_BYTES)
    return following and _before_blank_line(data, start, following)


def _after_line_ends(data: bytes, at: int) -> int:
    return LINE_ENDS.match(data, at).end()  # type: ignore[union-attr]


def _before_blank_line(data: bytes, start: int, end: int) -> int:
    return next(
        (end - len(blank) for blank in (b"\r\n\r\n", b"\n\n") if data.endswith(blank, start, end)), end
    )


def _why_no_header(data: bytes) -> str:
    if data.startswith(b"\0\0\0\0"):
        return "zero bytes stand where a record should start"
    if not (VERSION_LINE.match(data) or b"WARC/1.0\r\n".startswith(data)):
        return "the bytes here are not a record header"
    if _BLANK_LINE.search(data):
        return "a record header has no valid Content-Length"
    if len(data) < MAX_HEADER_BYTES:
        return "the data is cut short, inside a record header"
    return f"a record header is longer than {MAX_HEADER_BYTES // 1024} KiB"


def find_flaw(record: Record) -> str | None:
    header = record.header
    kind = (header.type or b"").strip().lower()
    if kind in _WITHOUT_PAGES:
        return None
    if kind not in _WITH_PAGES:
        may_be_page = header.url or b"http" in (header.media_type or b"")
        return "a record has no known WARC-Type" if may_be_page else None
    if not header.version.startswith(b"1."):
        return None  # ClueWeb09's lengths and URLs are wrong as published, and ARC has no digests.
    if record.held and record.end - record.start != header.length:
        return f"a record is longer than the {header.length:,} bytes that it declares"
    if _CONTROLS.search(record.data, max(record.start - header.size, 0), record.start):
        return "a record header holds control characters"
    stated = record.held and header.digest and _DIGEST.match(header.digest)
    if stated and not _agrees(stated[1], stated[2], memoryview(record.data)[record.start : record.end]):
        return "a record does not match its WARC-Block-Digest: it was changed after it was written"
    return None


def _agrees(algorithm: bytes, stated: bytes, block: memoryview) -> bool:
    digest = hashlib.new(algorithm.decode().lower().replace("-", ""), block, usedforsecurity=False).digest()
    spellings = (b32encode(digest), digest.hex().encode(), b64encode(digest), urlsafe_b64encode(digest))
    return any(stated.lower() == spelling.rstrip(b"=").lower() for spelling in spellings)
