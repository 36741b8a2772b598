"""gzip members and zstd frames, decompressed one after another, and past any that is damaged."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from gzip import BadGzipFile
from typing import NamedTuple, Protocol

from isal import igzip_lib

from ibex.archive.log import Unreadable
from ibex.archive.source import READ_BYTES, Source, find_all

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MAGIC, ZSTD_MAGIC, ZSTD_DICTIONARY_MAGIC = b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18"
ERRORS: tuple[type[Exception], ...] = (igzip_lib.IsalError, zstd.ZstdError)  # type: ignore[assignment]
GZIP_FAULTS: tuple[type[Exception], ...] = (*ERRORS, EOFError, BadGzipFile)
_FEED_BYTES, _CHUNK_BYTES, _SALVAGE_FEED_BYTES = 2**16, 2**19, 128
_MAX_DICTIONARY_BYTES = 2**25


class Decoder(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes | memoryview, max_length: int, /) -> bytes: ...


@dataclass(frozen=True)
class Codec:
    name: str
    magic: re.Pattern[bytes]
    decoder: Callable[[], Decoder]
    checksummed: bool
    # Data that does not compress is kept as it is, in blocks of at most this size.
    verbatim_bytes: int


GZIP = Codec(
    "gzip", re.compile(GZIP_MAGIC), partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP), True, 2**16
)


def zstd_codec(source: Source, start: int) -> Codec:
    """A .warc.zst may open with a skippable frame that holds the dictionary of all the others."""
    head, dictionary = source.read(start, 8), None
    if head.startswith(ZSTD_DICTIONARY_MAGIC):
        size = int.from_bytes(head[4:], "little")
        try:
            content = source.read(start + 8, min(size, _MAX_DICTIONARY_BYTES))
            if content.startswith(ZSTD_MAGIC):
                content = zstd.ZstdDecompressor().decompress(content, _MAX_DICTIONARY_BYTES)
            dictionary = zstd.ZstdDict(content)
            zstd.ZstdDecompressor(dictionary)
        except (zstd.ZstdError, ValueError):
            raise Unreadable("the zstd dictionary at its start is cut short or corrupt") from None
        head = source.read(start + 8 + size, 8)
    checksummed = len(head) > 4 and bool(head[4] & 4)
    decoder = partial(zstd.ZstdDecompressor, dictionary)
    return Codec("zstd", re.compile(re.escape(ZSTD_MAGIC)), decoder, checksummed, 2**17)


class Fault(NamedTuple):
    offset: int  # Of the member.
    cause: str
    corrupt: bool  # What the member gave may be wrong. Otherwise it is only cut short.


# The member's offset on its first chunk, else None; the bytes; whether the member ends soundly with them.
Chunk = tuple[int | None, bytes, bool]


def read_members(source: Source, codec: Codec, offset: int) -> Iterator[Chunk | Fault]:
    buffer, buffer_at, refill_at = memoryview(b""), offset, offset

    def feed_at(position: int) -> memoryview:
        nonlocal buffer, buffer_at, refill_at
        if not buffer_at <= position < refill_at:
            buffer, buffer_at = memoryview(source.read(position, READ_BYTES)), position
            refill_at = position + len(buffer) - (_FEED_BYTES if len(buffer) == READ_BYTES else 0)
        return buffer[position - buffer_at : position - buffer_at + _FEED_BYTES]

    searching, sound = False, None
    while feed := feed_at(offset):
        start, given, decoder = offset, 0, codec.decoder()
        try:
            while True:
                offset += len(feed)
                data = decoder.decompress(feed, _CHUNK_BYTES)
                if data or decoder.eof:
                    yield None if given else start, data, decoder.eof
                    given += len(data)
                if decoder.eof:
                    break
                feed = feed_at(offset) if decoder.needs_input else feed[:0]
                if not feed and not data and decoder.needs_input:
                    break
        except ERRORS as error:
            if given or not searching:
                yield from _salvage(source, codec, start, given, offset)
            fault = Fault(start, _corruption(codec, source.read(start, 8), error), True)
        else:
            if decoder.eof:
                offset -= len(decoder.unused_data)
                searching, sound = False, start
                continue
            fault = Fault(
                start, f"the file is cut short: it ends at byte {offset:,}, inside {codec.name} data", False
            )
        if not codec.checksummed and sound is not None and not codec.magic.match(source.read(start, 4)):
            start = sound  # That frame only seemed sound, and may have run on over the next ones.
        following = next(find_all(source, codec.magic, start + 1), None)
        yield fault
        if following is None:
            return
        offset, searching, sound = following, True, None


def _corruption(codec: Codec, head: bytes, error: Exception) -> str:
    if not head.strip(b"\0"):
        return f"zero bytes stand where {codec.name} data should be"
    if not codec.magic.match(head):
        return f"the bytes here are not {codec.name} data"
    return f"the {codec.name} data is corrupt ({re.sub(r'^Error -?[0-9]+ |^.*: ', '', str(error)).lower()})"


def _salvage(source: Source, codec: Codec, start: int, given: int, failed_at: int) -> Iterator[Chunk]:
    """A call that fails drops its output, which may hold whole records. Near the spot in small steps."""
    decoder, offset, seen = codec.decoder(), start, 0
    with suppress(*ERRORS):
        while offset < failed_at and not decoder.eof:
            stored = memoryview(source.read(offset, min(_FEED_BYTES, failed_at - offset)))
            if not stored:
                return
            offset += len(stored)
            step = _SALVAGE_FEED_BYTES if offset > failed_at - _FEED_BYTES else _FEED_BYTES
            for at in range(0, len(stored), step):
                for data in drain(decoder, stored[at : at + step]):
                    if fresh := data[max(given - seen, 0) :]:
                        yield None if given or seen else start, fresh, False
                    seen += len(data)


def drain(decoder: Decoder, stored: bytes | memoryview) -> Iterator[bytes]:
    """All that `stored` decompresses to, in chunks of a bounded size."""
    while not decoder.eof and (data := decoder.decompress(stored, _CHUNK_BYTES)):
        yield data
        stored = b""
