"""The WARC files inside a WACZ, which is a ZIP file. They are read in place."""

import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ibex.archive.file_names import is_archive_name
from ibex.archive.formats.detection import ZIP_MAGIC
from ibex.archive.log import Unreadable
from ibex.archive.source import FileSource, Prefix, Source, SourceFile, find_all

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError)
_LOCAL_HEADER = struct.Struct("<4s4xH16xHH")  # Magic, method, and the lengths of name and extra field.


class Member(NamedTuple):
    name: str
    offset: int  # In the ZIP file.
    source: Source
    start: int  # In `source`. It is `offset`, unless the ZIP file itself compresses the member.


def list_members(source: Source, start: int = 0) -> tuple[list[Member], str | None]:
    """The members, and what is wrong with the ZIP file around them, if anything."""
    if source.size is None:
        raise Unreadable("a WACZ is read from its end, and the server does not tell its size")
    try:
        members = list(_listed(source, start))
    except (*ZIP_ERRORS, NotImplementedError, ValueError, struct.error, OverflowError):
        damage = "the ZIP file is cut short or corrupt: its table of contents cannot be used"
        if not (members := list(_found(source, start))):
            raise Unreadable(damage) from None
        return members, damage
    if not members:
        raise Unreadable("it is a ZIP file with no WARC file in it")
    return members, None


def _listed(source: Source, start: int) -> Iterator[Member]:
    package = zipfile.ZipFile(SourceFile(source, start))
    for entry in sorted(package.infolist(), key=lambda entry: entry.header_offset):
        name, _, offset = _local_header(source, start + entry.header_offset)
        if name != entry.orig_filename.encode() and entry.orig_filename.isascii():
            raise zipfile.BadZipFile
        if not _is_archive(name):
            continue
        if entry.flag_bits & 1:
            raise Unreadable("it is an encrypted ZIP file")
        if entry.compress_type == zipfile.ZIP_STORED:
            if entry.compress_size != entry.file_size:
                raise zipfile.BadZipFile
            yield Member(entry.filename, offset, Prefix(source, offset + entry.file_size), offset)
        else:
            yield Member(entry.filename, offset, FileSource(package.open(entry), entry.file_size), 0)


def _found(source: Source, start: int) -> Iterator[Member]:
    """Without the table of contents: each stored member runs from its own header to the next."""
    headers = []
    for at in find_all(
        source, re.compile(ZIP_MAGIC + rb"(?s:.{26})(?:archive|indexes|pages|logs|datapackage)"), start
    ):
        headers.append((at, *_local_header(source, at)))
    ends = [at for at, *_ in headers[1:]] + [source.size or 0]
    for (_, name, method, offset), end in zip(headers, ends, strict=False):
        if _is_archive(name) and method == zipfile.ZIP_STORED and offset < end:
            yield Member(name.decode(errors="replace"), offset, Prefix(source, end), offset)


def _local_header(source: Source, offset: int) -> tuple[bytes, int, int]:
    """A member's name, its method of compression, and where its data starts."""
    if offset < 0:
        raise zipfile.BadZipFile
    magic, method, name_size, extra_size = _LOCAL_HEADER.unpack(source.read(offset, _LOCAL_HEADER.size))
    if magic != ZIP_MAGIC:
        raise zipfile.BadZipFile
    offset += _LOCAL_HEADER.size
    return source.read(offset, name_size), method, offset + name_size + extra_size


def _is_archive(name: bytes) -> bool:
    return is_archive_name(name.decode("latin-1")) and not name.rpartition(b"/")[2].startswith(b".")
