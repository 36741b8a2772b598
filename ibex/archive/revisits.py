"""A deduplicated crawl stores an unchanged page as a revisit record, which points to the original."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import sha256

from xxhash import xxh3_64_intdigest

from ibex.archive.formats.documents import skipped_status
from ibex.archive.formats.headers import date_text, url_text
from ibex.archive.formats.media import is_sent_as_pdf, may_be_page
from ibex.archive.formats.records import Record
from ibex.archive.formats.responses import parse_response
from ibex.archive.log import Revisit
from ibex.archive.ranges import GUESSED_RECORD_BYTES, Ranges
from ibex.archive.shard import Shard

REVISITS_SUFFIX = "#revisits"  # Ends the name of a shard that reads originals once more, for their revisits.
_REFERS_TO = re.compile(rb"^warc-refers-to-(target-uri|date):(.*)", re.I | re.M)


def _payload_key(digest: bytes | None) -> int:
    return xxh3_64_intdigest(digest.strip().lower()) if digest else 0


def _capture_key(url: str, date: str | None) -> int:
    return xxh3_64_intdigest(f"{url} {date}".encode()) if date else 0


def original_of(record: Record, url: str, date: str | None) -> tuple[int, int, int]:
    return record.offset, _capture_key(url, date), _payload_key(record.header.payload_digest)


def revisit_of(record: Record, pdf: bool) -> Revisit | None:
    """None unless the record may stand for a page."""
    header = record.header
    url = url_text(header.url or b"")
    if response := parse_response(record.data, record.start, record.end):
        status = response.status or b"200"
        if status != b"304" and skipped_status(status, response.content_range):
            return None
        if not may_be_page(response.media_type, url) or (
            is_sent_as_pdf(response.media_type, url) and not pdf
        ):
            return None
    refers_to = {name.lower(): value for name, value in _REFERS_TO.findall(header.text)}
    original = url_text(refers_to.get(b"target-uri", b"")) or url, date_text(refers_to.get(b"date", b""))
    date = date_text(header.date or b"")
    return Revisit(url, date, _capture_key(*original), _payload_key(header.payload_digest)) if url else None


def revisiting(shard: Shard, revisits: Mapping[int, Iterable[Revisit]]) -> Shard:
    """The shard that gives a page for each revisit. `revisits` are by the offset of their original."""
    listed = {offset: sorted(revisits[offset], key=str) for offset in sorted(revisits)}
    ranges = shard.ranges and Ranges.of(place for place in shard.ranges if place[0] in listed)
    return replace(
        shard,
        uri=shard.uri + REVISITS_SUFFIX,
        address=shard.source,
        version=sha256(ascii([shard.version, listed]).encode()).hexdigest()[:16],
        size=ranges.size if ranges else len(listed) * GUESSED_RECORD_BYTES,
        ranges=ranges,
        revisits=listed,
        selection=None,  # It was the revisit that had to be wanted.
        index_log=None,
    )
