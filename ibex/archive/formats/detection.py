"""What a file is, by its content. Names are often wrong: many a .warc is gzipped."""

import re
from contextlib import suppress
from dataclasses import dataclass

from ibex.archive.formats.compression import (
    ERRORS,
    GZIP,
    GZIP_MAGIC,
    ZSTD_DICTIONARY_MAGIC,
    ZSTD_MAGIC,
    Codec,
    zstd_codec,
)
from ibex.archive.formats.headers import RECORD_START, parse_header, starts_record
from ibex.archive.formats.media import sniff
from ibex.archive.formats.records import Damage, read_records
from ibex.archive.log import Unreadable
from ibex.archive.source import Source, find_all

HEAD_BYTES = 2**14
ZIP_MAGIC = b"PK\x03\x04"
_ANY_START = re.compile(b"|".join([GZIP_MAGIC, re.escape(ZSTD_MAGIC), RECORD_START.pattern]))
_OTHER_FORMATS = {
    rb"BZh[1-9]1AY": "compressed with bzip2; unpack it first",
    rb"\xfd7zXZ\0": "compressed with xz; unpack it first",
    rb"\x04\x22\x4d\x18": "compressed with LZ4; unpack it first",
    rb"7z\xbc\xaf": "a 7-Zip archive; unpack it first",
    rb"(?s).{257}ustar[ \0]": "a tar archive; unpack it first",
    rb"%PDF-": "a PDF document, not a web archive",
    rb"PAR1": "a Parquet table, not a web archive",
    rb"version https://git-lfs": "a Git LFS pointer, not the file itself; run `git lfs pull`",
    rb" CDX |!meta ": "a CDX index, not the archive that it describes",
}
_DOCUMENTS = {"html": "an HTML page", "xml": "an XML document", "json": "a JSON document", "text": "text"}
_GIST = re.compile(rb"<(?:title|code|h1)>\s*([^<]{1,80})", re.I)


@dataclass(frozen=True)
class Archive:
    """A run of records in a source, which ends where the source does."""

    source: Source
    codec: Codec | None
    start: int


def open_archive(source: Source, start: int = 0) -> Archive:
    """Raises Unreadable, with what the bytes are instead."""
    head = source.read(start, HEAD_BYTES)
    if not head:
        raise Unreadable("the file is empty")
    if codec := _codec_of(source, start, head):
        archive, content = Archive(source, codec, start), decompressed_start(codec, head)
        if starts_record(content):
            return archive
        if content.startswith((GZIP_MAGIC, ZSTD_MAGIC, ZIP_MAGIC)):
            raise Unreadable("it is compressed twice; unpack it once")
        if other := _other_format(content) or _other_content(archive, content):
            raise Unreadable(f"inside its {codec.name} compression, it is {other}")
        return archive
    if starts_record(head.lstrip()):
        return Archive(source, None, start)
    if other := _other_format(head):
        raise Unreadable(f"it is {other}")
    return _damaged_at_start(source, start, head)


def decompressed_start(codec: Codec, head: bytes) -> bytes:
    with suppress(*ERRORS):
        return codec.decoder().decompress(head, 2048)
    return b""


def _codec_of(source: Source, start: int, head: bytes) -> Codec | None:
    if head.startswith((ZSTD_MAGIC, ZSTD_DICTIONARY_MAGIC)) or re.match(rb"[\x50-\x5f]\x2a\x4d\x18", head):
        return zstd_codec(source, start)
    return GZIP if head.startswith(GZIP_MAGIC) else None


def _other_content(archive: Archive, content: bytes) -> str | None:
    """Corrupt data can look like anything. It is something else only if it is sound, and holds no record."""
    for event in read_records(archive.source, archive.codec, archive.start):
        if not isinstance(event, Damage) or event.in_compression:
            return None
    return _document(content)


def _damaged_at_start(source: Source, start: int, head: bytes) -> Archive:
    """The first record that can be found tells the format."""
    for offset in find_all(source, _ANY_START, start):
        found = source.read(offset, 2**18)
        codec = _codec_of(source, offset, found)
        if starts_record(decompressed_start(codec, found)) if codec else parse_header(found, 0):
            return Archive(source, codec, start)
    if any(magic.startswith(head) for magic in (GZIP_MAGIC, ZSTD_MAGIC, ZIP_MAGIC, b"WARC/1.0\r\n")):
        raise Unreadable("the file is cut short: it ends before its first record")
    if not head.strip(b"\0"):
        raise Unreadable("it holds zero bytes and no record, as an unfinished download does")
    raise Unreadable(f"it is {_document(head)}")


def _other_format(head: bytes) -> str | None:
    return next((name for magic, name in _OTHER_FORMATS.items() if re.match(magic, head)), None)


def _document(head: bytes) -> str:
    kind, gist = sniff(head), _GIST.search(head)
    if not head.strip():
        return "empty"
    if kind is None or kind == "pdf":
        return "not a web archive: it holds no record"
    if kind == "text" and head.lstrip().startswith(b"<"):
        kind = "xml"
    words = " ".join(gist[1].decode(errors="replace").split()) if gist else ""
    name = f"{_DOCUMENTS[kind]} ({words!r})" if words and "@" not in words else _DOCUMENTS[kind]
    return f"{name}, not a web archive" + (
        "" if kind == "text" else "; probably the error page of a failed download"
    )
