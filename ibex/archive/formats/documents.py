"""From a record to a page, or to the name of the counter that it is skipped under."""

import re
from collections import Counter

from ibex.archive.formats.codings import MAX_PAGE_BYTES, TOO_LARGE, decompress, unchunk
from ibex.archive.formats.compression import GZIP_MAGIC, ZSTD_MAGIC
from ibex.archive.formats.headers import MAX_HEADER_BYTES, date_text, url_text
from ibex.archive.formats.media import (
    OTHER_MEDIA_STARTS,
    declared,
    is_pdf,
    is_sent_as_pdf,
    is_text,
    may_be_page,
    sniff,
)
from ibex.archive.formats.records import Record
from ibex.archive.formats.responses import parse_response
from ibex.archive.log import SKIPPED_PDF, SKIPPED_REVISITS, Unreadable
from ibex.errors import CUT_OFF, PageRefused, PdfWithoutText
from ibex.web import Page

_SKIPPED_TYPES = {
    b"request": "skipped_requests",
    b"warcinfo": "skipped_metadata",
    b"metadata": "skipped_metadata",
    b"revisit": SKIPPED_REVISITS,
    b"continuation": "skipped_continuations",
}
# Crawlers file their own logs, look-ups and screenshots under these.
OWN_SCHEMES = ("dns:", "metadata:", "urn:", "whois:", "screenshot:", "thumbnail:")
_COMPRESSED = (GZIP_MAGIC, ZSTD_MAGIC)


def is_wanted(first_part: Record, pdf: bool) -> bool:
    """Whether a long record is worth holding in memory."""
    if first_part.header.length > MAX_PAGE_BYTES + MAX_HEADER_BYTES:
        return False
    try:
        page_of(first_part, "", Counter(), pdf)
    except (PageRefused, Unreadable):
        return True  # It is not skipped, and the first part is too little to make a page of.
    return False


def page_of(record: Record, shard: str, counters: Counter[str], pdf: bool) -> Page | str:
    """Raises PageRefused or Unreadable for a page that cannot be had."""
    offset, header, data, start, end, held, _ = record
    _, record_type, url, date, _, truncated, media_type, _, _, _, _ = header
    record_type = record_type.strip().lower() if record_type else b""
    if record_type not in (b"response", b"resource", b"conversion"):
        return _SKIPPED_TYPES.get(record_type, "skipped_other_records")
    if not (address := url_text(url or b"")):
        raise Unreadable("the record has no WARC-Target-URI")
    if address.startswith(OWN_SCHEMES):
        return "skipped_metadata"

    content_coding = transfer_coding = None
    wraps_http = media_type is not None and b"application/http" in media_type.lower()
    if wraps_http or (record_type == b"response" and address[:4].lower() == "http"):
        response = parse_response(data, start, end)
        if response and (response.status or wraps_http):
            status, media_type, content_coding, content_range, transfer_coding, start = response
            if status != b"200" and status and (skipped := skipped_status(status, content_range)):
                return skipped
        elif wraps_http:
            media_type = None

    content_type, _, kind = declared(media_type)
    if kind != "html":
        if not may_be_page(media_type, address):
            return "skipped_other_media"
        if not pdf and is_sent_as_pdf(media_type, address):
            return SKIPPED_PDF
    body, whole = data[start:end], True
    if transfer_coding and b"chunked" in transfer_coding.lower():
        body, whole = unchunk(body)
    if content_coding or transfer_coding or body.startswith(_COMPRESSED):
        body, ended = decompress(body, b"%b,%b" % (content_coding or b"", transfer_coding or b""))
        whole = whole and ended
    if not (body or whole or truncated):
        raise Unreadable("the body is cut short before any of it can be decoded")
    if not body:
        return "skipped_empty"
    if is_pdf(body):
        if not pdf:
            return SKIPPED_PDF
        kind = "pdf"
    elif kind != "html" and is_sent_as_pdf(media_type, address):
        return "skipped_other_media"  # Such as the form to log in with.
    kind = kind or sniff(body)
    if (
        not kind
        or body.startswith(OTHER_MEDIA_STARTS)
        or (kind == "text" and not _is_plain_text(body, content_type))
    ):
        return "skipped_other_media"
    if not held or len(body) > MAX_PAGE_BYTES:
        raise PageRefused(TOO_LARGE)
    page = Page(address, body, content_type, kind, date_text(date) if date else None, shard, offset)
    if kind == "pdf":
        return _with_text_layer(page, is_cut=bool(truncated) or not whole)
    if truncated or not whole:
        counters["truncated"] += 1
    return page


def _with_text_layer(pdf: Page, is_cut: bool) -> Page | str:
    """A PDF is read before any job gets it, so that no job has to deal with one that cannot be."""
    if is_cut:
        return PdfWithoutText(CUT_OFF).counter
    try:
        _ = pdf.text
    except PdfWithoutText as error:
        return error.counter
    return pdf


def skipped_status(status: bytes, content_range: bytes | None) -> str | None:
    if status == b"206":
        return None if re.match(rb"\s*bytes[ =]0-", content_range or b"") else "skipped_partial"
    return {b"2": None, b"3": "skipped_redirects"}.get(status[:1], "skipped_errors")


def _is_plain_text(body: bytes, content_type: str | None) -> bool:
    """text/plain is what some servers call any file that they do not know."""
    return b"\0" not in body[:1024] or is_text(body) or "utf-16" in (content_type or "").lower()
