"""What a local file holds, where its name does not tell. Only its start is looked at."""

import os
import re
from collections import defaultdict
from contextlib import suppress

from ibex.archive.file_names import is_archive_name, is_page_name
from ibex.archive.formats.compression import GZIP, GZIP_MAGIC, ZSTD_DICTIONARY_MAGIC, ZSTD_MAGIC
from ibex.archive.formats.detection import HEAD_BYTES, ZIP_MAGIC, decompressed_start
from ibex.archive.formats.headers import starts_record
from ibex.archive.formats.media import sniff
from ibex.archive.indexes.files import kind_of

_PACKED_ARCHIVE = re.compile(rb"[\w./+-]{1,255}\.(?:warc|arc|wet|wacz)(?:\.gz|\.zst)?(?![a-z])")
_NO_ENTRY = re.compile(r"#|[0-9a-fA-F]{32,}\s")  # A comment, or a checksum.


def content_of(path: str) -> str | None:
    """Either "archive", or a kind of page, or None."""
    try:
        head = _head(path)
    except OSError:
        return "archive"  # It may be one, and reading it will name the cause.
    if head.startswith((ZSTD_MAGIC, ZSTD_DICTIONARY_MAGIC)):
        return "archive" if "warc" in os.path.basename(path).lower() else None
    if head.startswith(ZIP_MAGIC) or head.startswith(b"ustar", 257):
        return "archive" if _packs_archives(path, head) else None
    return "archive" if starts_record(head) else sniff(head) if head else None


def is_index(path: str) -> bool:
    with suppress(OSError):
        return kind_of(_head(path)) is not None
    return False


def without_side_files(names: list[str]) -> list[str]:
    """A shell's `crawl/*` also names notes and seeds. Taken for a listing, the seeds would be fetched."""
    folders = defaultdict(set)
    for name in names:
        folders[os.path.dirname(name)].add(name)
    passed_over: set[str] = set()
    for folder, named in folders.items():
        others = {
            name for name in named if not (is_archive_name(name) or is_page_name(name) or os.path.isdir(name))
        }
        with suppress(OSError):
            if others and others != named and _is_all_of(folder, named):
                passed_over.update(filter(_is_side_file, others))
    return [name for name in names if name not in passed_over]


def _is_all_of(folder: str, named: set[str]) -> bool:
    return named == {os.path.join(folder, name) for name in os.listdir(folder or ".") if name[0] != "."}


def _is_side_file(path: str) -> bool:
    if not os.path.isfile(path) or is_index(path):
        return True
    return not (content_of(path) in ("archive", "html", "pdf") or _is_listing(path))


def _is_listing(path: str) -> bool:
    # Without its zero bytes, UTF-16 shows the same endings.
    lines = _head(path).replace(b"\0", b"").decode(errors="ignore").splitlines()
    entries = [entry for line in lines if (entry := line.strip('" \t')) and not _NO_ENTRY.match(entry)]
    folder = os.path.dirname(path)
    return bool(entries) and (
        any(is_archive_name(entry.partition("?")[0]) for entry in entries)
        or is_page_name(entries[0])
        or os.path.isdir(os.path.join(folder, entries[0]))
    )


def _packs_archives(path: str, head: bytes) -> bool:
    """Whether a ZIP or tar file holds an archive that has not been unpacked beside it."""
    if not (member := _PACKED_ARCHIVE.search(head)):
        return False
    folder, name = os.path.split(path)
    places = (folder, os.path.join(folder, name.partition(".")[0]))
    return not any(os.path.exists(os.path.join(place, member[0].decode())) for place in places)


def _head(path: str) -> bytes:
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    return decompressed_start(GZIP, head) if head.startswith(GZIP_MAGIC) else head
