"""Which documents are pages, and of what kind."""

import re
from functools import lru_cache

from ibex.web import Kind

_KINDS: dict[str, Kind] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/vnd.wap.xhtml+xml": "html",
    "application/json": "json",
    "application/x-json": "json",
    "application/jsonl": "json",
    "application/x-ndjson": "json",
    "text/json": "json",
    "text/x-json": "json",
    "application/xml": "xml",
    "text/xml": "xml",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "application/acrobat": "pdf",
    "text/pdf": "pdf",
    "text/plain": "text",
    "text/csv": "text",
    "text/markdown": "text",
    "text/tab-separated-values": "text",
}
_MEDIA_TYPE = re.compile(r"""[\s"']*([\w.+-]+/[\w.+-]+)""")
_UNKNOWN = {"unknown/unknown", "application/unknown"}
_DOCUMENT_URL = re.compile(r"[^?#]*\.(?:html?|json|xml|rss|csv|tsv)(?:[?#]|$)", re.I)
_DOWNLOAD = re.compile(r"/(?:octet-stream|(?:force-|x-)?download)", re.I)
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf|\s)*+%PDF-")
_PDF_URL = re.compile(r"\.pdf\b", re.I)
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# From the WHATWG MIME Sniffing standard: bytes that text does not hold, and tags that open HTML.
_BINARY = re.compile(rb"[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_HTML = re.compile(
    rb"(?:<\?xml[^>]*>\s*(?:<!--.*?-->\s*)?<(?:!doctype html|html)|<!--"
    rb"|<(?:!doctype html|html|head|meta|script|iframe|h1|div|font|table|a|style|title|b|body|br|p)[\s>])",
    re.I | re.S,
)
# Servers send these as text/html often enough.
OTHER_MEDIA_STARTS = (b"\xff\xd8\xff", b"\x89PNG\r\n", b"GIF87a", b"GIF89a", b"PK\x03\x04")


@lru_cache(maxsize=1024)
def declared(content_type: bytes | None) -> tuple[str | None, bool, Kind | None]:
    """The header as text, whether it names a media type, and the kind of page that this is."""
    text = " ".join(content_type.decode("latin-1").split()) if content_type else None
    match = _MEDIA_TYPE.match(text or "")
    if not match or (media_type := match[1].lower()) in _UNKNOWN:
        return text or None, False, None
    if media_type in _KINDS or not media_type.startswith(("application/", "text/")):
        return text, True, _KINDS.get(media_type)
    return (
        text,
        True,
        "json" if media_type.endswith("+json") else "xml" if media_type.endswith("+xml") else None,
    )


def is_unlabelled_document(content_type: str | None, url: str) -> bool:
    """An object store calls a feed an octet stream, unless it was told better at the upload."""
    return "/octet-stream" in (content_type or "").lower() and _DOCUMENT_URL.match(url) is not None


def may_be_page(content_type: bytes | None, url: str) -> bool:
    """False if the declared type rules it out."""
    text, is_known, kind = declared(content_type)
    return (
        not is_known
        or kind is not None
        or is_unlabelled_document(text, url)
        or is_sent_as_pdf(content_type, url)
    )


def is_sent_as_pdf(content_type: bytes | None, url: str) -> bool:
    text, _, kind = declared(content_type)
    return kind == "pdf" or bool(kind is None and _DOWNLOAD.search(text or "") and _PDF_URL.search(url))


def is_pdf(data: bytes) -> bool:
    """The script that sends one may print a byte order mark or blank lines first."""
    return _PDF_START.match(data, 0, 1024) is not None


def is_text(data: bytes) -> bool:
    return data.startswith(_UTF16_MARKS) or not _BINARY.search(data, 0, 512)


def sniff(data: bytes) -> Kind | None:
    """The kind of a document that declares none."""
    if is_pdf(start := data[:1024]):
        return "pdf"
    if start.startswith(_UTF16_MARKS):
        start = start.decode("utf-16", "ignore").encode()
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if _HTML.match(start):
        return "html"
    if start.startswith(b"<?xml"):
        return "xml"
    if not is_text(start) or start.startswith(OTHER_MEDIA_STARTS):
        return None
    return "json" if re.match(rb'\[?\s*\{\s*"', start) else "text"
