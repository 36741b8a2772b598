"""A URL that turns out to be a page, and no archive."""

from ibex.archive.formats.codings import decompress
from ibex.archive.formats.compression import GZIP, GZIP_MAGIC
from ibex.archive.formats.detection import HEAD_BYTES, decompressed_start
from ibex.archive.formats.headers import starts_record
from ibex.archive.formats.media import declared, sniff
from ibex.archive.formats.saved_pages import read_page_bytes
from ibex.archive.log import Unreadable
from ibex.archive.remote.sources import RemoteSource
from ibex.web import Page


def read_web_page(source: RemoteSource, uri: str) -> Page | None:
    """None if the content is no page."""
    head = source.read(0, HEAD_BYTES)
    if head.startswith(GZIP_MAGIC):  # Some servers compress without being asked.
        head = decompressed_start(GZIP, head)
    content_type, _, kind = declared(source.content_type)
    # Servers call an archive text/plain or text/html often enough.
    if not head or starts_record(head.lstrip()) or not (sniffed := sniff(head)):
        return None
    body, whole = decompress(read_page_bytes(source), b"")
    if not whole:
        raise Unreadable("the compressed page is cut short")
    # Only the content tells a PDF from the page that a server sends in its place.
    return Page(uri, body, content_type, sniffed if "pdf" in (kind, sniffed) else kind or sniffed, shard=uri)
