"""Checks for a record that no compression checksum covers. Without them, a changed byte would go unseen."""

import hashlib
import re
from base64 import b32encode, b64encode, urlsafe_b64encode

from ibex.archive.records import Record

_DIGEST = re.compile(rb"\s*(md5|sha-?1|sha-?256|sha-?512):([\w+/-]+)=*\s*$", re.I)
_WITHOUT_PAGES = {b"warcinfo", b"request", b"metadata", b"revisit"}
_WITH_PAGES = {b"response", b"resource", b"conversion", b"continuation"}
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1f]")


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
