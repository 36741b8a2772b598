"""Undo an HTTP body's transfer and content codings."""

import re
import struct
import zlib
from collections.abc import Callable, Generator
from functools import partial

import brotli

from ibex.archive.formats.compression import ERRORS, GZIP, GZIP_MAGIC, ZSTD_MAGIC, Decoder, drain, zstd
from ibex.archive.formats.media import is_text
from ibex.archive.log import Unreadable
from ibex.errors import PageRefused

MAX_PAGE_BYTES = 64 * 2**20
TOO_LARGE = f"the page is larger than the limit of {MAX_PAGE_BYTES // 2**20} MiB"
_MAX_CODINGS = 4
_FLUSHED, _LAST_BLOCK = b"\0\0\xff\xff", b"\3\0"  # Empty deflate blocks.
_ERRORS: tuple[type[Exception], ...] = (*ERRORS, zlib.error, brotli.error)
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;.{0,1000})?\r?\n")
_CUT_CHUNK_SIZE = re.compile(rb"[0-9a-fA-F]{1,16}(?:;.{0,1000})?\r?\Z")
_CHUNK_END = re.compile(rb"\r?\n")
_LAST_CHUNK_REST = re.compile(rb"(?:[\w-]+:.*\n)*\s*\Z")

# Yields the decoded bytes, and returns whether the coded data came to its proper end.
Decoding = Generator[bytes, None, bool]


def unchunk(body: bytes) -> tuple[bytes, bool]:
    """The content, and whether it is whole. A body that is not in chunks comes back as it is."""
    content, view, at = bytearray(), memoryview(body), 0
    while line := _CHUNK_SIZE.match(body, at):
        start, end = line.end(), line.end() + int(line[1], 16)
        if start == end:
            return (bytes(content) if at or _LAST_CHUNK_REST.match(body, end) else body), True
        closing = _CHUNK_END.match(body, end) if end < len(body) else None
        if not closing and end < len(body) - 1:
            break
        if not closing and not at and not line[0].endswith(b"\r\n"):
            break  # Text that opens with a number on a line of its own.
        content += view[start:end]
        at = closing.end() if closing else len(body)
    if not at:
        return body, True
    return bytes(content if _CUT_CHUNK_SIZE.match(body, at) else content + view[at:]), False


def decompress(body: bytes, codings: bytes) -> tuple[bytes, bool]:
    """The content of a stored body, and whether it is whole. `codings` lists them as a header does.

    They are only a hint: some crawlers store a decoded body under the headers that it came with.
    """
    names, whole = _names(codings.decode("latin-1")), True
    for _ in range(_MAX_CODINGS):
        name = names.pop() if names else None
        if body.startswith((GZIP_MAGIC, ZSTD_MAGIC)):
            name = "gzip" if body.startswith(GZIP_MAGIC) else "zstd"
        elif name is None:
            break
        elif name not in ("br", "deflate"):
            if names or is_text(body) or b"<html" in body[:1024].lower():
                continue
            raise Unreadable(f"the body is not text, and cannot be decoded as {name[:20]}")
        content, ended, failed = _collect(_DECODINGS[name](body), MAX_PAGE_BYTES + 1)
        if len(content) > MAX_PAGE_BYTES:
            raise PageRefused(f"{TOO_LARGE}, after decompression")
        if not ended and is_text(body):
            continue
        if failed:
            raise Unreadable(f"the body's {name} coding is corrupt")
        body, whole = content, whole and ended
    return body, whole


def decompress_as_sent(body: bytes, codings: str, limit: int) -> bytes:
    """At most `limit` bytes of what a server sent. A `body` of that size is known to be only a beginning."""
    is_beginning = len(body) >= limit
    for name in reversed(_names(codings)[-_MAX_CODINGS:]):
        if body and name in _DECODINGS:  # Browsers pass over others too, such as "utf-8" and "none".
            content, ended, failed = _collect(_DECODINGS[name](body), limit)
            is_beginning = is_beginning or len(content) >= limit
            if failed or not (ended or is_beginning or _lacks_only_its_ending(name, body, content)):
                raise Unreadable(f"the body's {name} coding is corrupt")
            body = content
    return body[:limit]


def _lacks_only_its_ending(name: str, body: bytes, content: bytes) -> bool:
    """Some servers leave out the checksum, or flush the stream and never close it. Browsers read both."""
    if name == "gzip":
        checksum = struct.pack("<II", zlib.crc32(content), len(content) % 2**32)
    elif name == "deflate":
        checksum = struct.pack(">I", zlib.adler32(content)) if _has_zlib_wrapper(body) else b""
    else:
        return False
    endings = [checksum[sent:] for sent in range(len(checksum)) if body.endswith(checksum[:sent])]
    if body.endswith(_FLUSHED):
        endings.append(_LAST_BLOCK + checksum)
    return any(_collect(_DECODINGS[name](body + ending), len(content) + 1)[1] for ending in endings)


def _names(codings: str) -> list[str]:
    names = re.findall(r"[a-z0-9-]+", codings.lower())
    return [name.replace("x-gzip", "gzip") for name in names if name not in ("chunked", "identity")]


def _collect(decoding: Decoding, limit: int) -> tuple[bytes, bool, bool]:
    """The content until it reaches `limit`, whether it came to its proper end, and whether it is corrupt."""
    parts, size = [], 0
    try:
        while size < limit:
            parts.append(next(decoding))
            size += len(parts[-1])
    except StopIteration as stop:
        return b"".join(parts), stop.value, False
    except _ERRORS:
        return b"", False, True
    return b"".join(parts), False, False


def _members(new_decoder: Callable[[], Decoder], magic: bytes, body: bytes) -> Decoding:
    view, at = memoryview(body), 0
    while not at or body.startswith(magic, at):
        decoder = new_decoder()
        while not decoder.eof:
            if not (feed := view[at : at + 2**16]):
                return False
            at += len(feed)
            yield from drain(decoder, feed)
        at -= len(decoder.unused_data)
    return True


def _has_zlib_wrapper(body: bytes) -> bool:
    """The standard asks for one, and many servers leave it out."""
    return len(body) > 1 and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0


def _deflate(body: bytes) -> Decoding:
    wrapped = _has_zlib_wrapper(body)
    decoder = zlib.decompressobj(15 if wrapped else -15)
    while not decoder.eof and (data := decoder.decompress(body, 2**20)):
        yield data
        body = decoder.unconsumed_tail
    # Text can happen to open like a short, complete stream.
    return decoder.eof and (wrapped or not decoder.unused_data.strip())


def _brotli(body: bytes) -> Decoding:
    decoder = brotli.Decompressor()
    while (data := decoder.process(body, output_buffer_limit=2**20)) or not decoder.can_accept_more_data():
        yield data
        body = b""
        if decoder.is_finished():
            break
    return decoder.is_finished()


_DECODINGS: dict[str, Callable[[bytes], Decoding]] = {
    "gzip": partial(_members, GZIP.decoder, GZIP_MAGIC),
    "zstd": partial(_members, zstd.ZstdDecompressor, ZSTD_MAGIC),
    "deflate": _deflate,
    "br": _brotli,
}
