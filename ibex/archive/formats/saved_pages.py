"""Saved pages and PDFs: batches of them, and the URL that each one came from."""

import html
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ibex.archive.addresses import is_remote, is_s3, public_uri, remote_host
from ibex.archive.file_names import is_pdf_name
from ibex.archive.formats.codings import MAX_PAGE_BYTES, TOO_LARGE, decompress
from ibex.archive.formats.headers import url_text
from ibex.archive.formats.media import is_pdf
from ibex.archive.log import Unreadable
from ibex.archive.opening import open_source
from ibex.archive.shard import SavedPage, Shard
from ibex.archive.source import Source
from ibex.errors import PageRefused
from ibex.web import Kind, Page
from ibex.web.domains import has_public_suffix

_PAGES_A_BATCH = 256  # On average.
_HEAD_BYTES = 2**16
# As browsers, SingleFile and HTTrack note it.
_SAVED_FROM = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://\S+?)(?:\s|-->)"
    rb"|<!-- Mirrored from (\S+) by HTTrack"
)
_MHTML = re.compile(rb"(?:[\w\t -][^\n]{0,4000}\n){0,50}?(?i:mime-version:)")
_OWN_ADDRESS_TAG = re.compile(
    rb"""<(?:link|meta)\s[^<>]{0,2000}?(?<![\w-])(?:rel|property)=["']?(?:canonical|og:url)["'\s/>]""", re.I
)
_ADDRESS = re.compile(rb"""[^>]{0,2000}?\s(?:href|content)=["']?(https?://[^"'\s<>]+)""", re.I)
_HOST_FOLDER = re.compile(r"(?:[a-z0-9-]+\.)+([a-z][a-z0-9-]+)(?::\d+)?")


class FoundPage(NamedTuple):
    page: SavedPage
    size: int | None
    version: str


def batch_pages(folder: str, pages: Iterable[FoundPage]) -> Iterator[Shard]:
    """A batch starts at a page that its name picks. So a new page changes one batch, and renames none."""
    uri = public_uri(folder).rstrip("/") + "/"
    batch: list[FoundPage] = []
    batches: dict[str, list[FoundPage]] = {uri: batch}
    for found in sorted(pages):
        name = public_uri(found.page.site_path.partition("/")[2])
        if zlib.crc32(name.encode()) % _PAGES_A_BATCH == 0:
            batch = batches[f"{uri}#from={name}"] = []
        batch.append(found)
    for uri, batch in batches.items():
        if batch:
            yield Shard(
                uri,
                size=sum(found.size or 0 for found in batch),
                version=sha256(ascii(batch).encode()).hexdigest()[:16],
                host=remote_host(folder),
                saved_pages=tuple(found.page for found in batch),
            )


def read_page_bytes(source: Source) -> bytes:
    """All of a source that is one page. A server may not state its size, so it is checked again once read."""
    if (source.size or 0) <= MAX_PAGE_BYTES:
        stored = source.read(0, MAX_PAGE_BYTES + 1)
        if len(stored) <= MAX_PAGE_BYTES:
            return stored
    raise PageRefused(TOO_LARGE)


def read_saved_page(saved: SavedPage) -> tuple[Page, int]:
    """The page, and its stored size."""
    with closing(open_source(saved.address)) as source:
        stored = read_page_bytes(source)
    body, whole = decompress(stored, b"")
    if not whole:
        raise Unreadable("the compressed file is cut short")
    url = content_type = None
    if _MHTML.match(body):
        url, content_type, body = _unpack_mhtml(body)
    kind: Kind = "pdf" if is_pdf(body) else "html"
    if body and kind != "pdf" and is_pdf_name(saved.address):
        raise Unreadable("it is no PDF; probably the error page of a failed download")
    page = Page(url or _url_of(saved, body), body, content_type, kind, shard=public_uri(saved.address))
    return page, len(stored)


def _unpack_mhtml(stored: bytes) -> tuple[str | None, str, bytes]:
    """The URL, type and body of the page in a browser's "single file"."""
    from email import message_from_bytes

    for part in message_from_bytes(stored).walk():
        if part.get_content_type() == "text/html" and isinstance(
            body := part.get_payload(decode=True), bytes
        ):
            url = str(part["Content-Location"]).strip()
            return url if is_remote(url) else None, str(part["Content-Type"]), body
    raise Unreadable("it is an MHTML file with no HTML page in it")


def _url_of(saved: SavedPage, body: bytes) -> str:
    if is_remote(saved.address) and not is_s3(saved.address):
        return public_uri(saved.address)
    if note := _SAVED_FROM.search(body, 0, 4096):
        return url_text(note[1] or b"http://" + note[2])
    *folders, name = url_text(os.fsencode(saved.site_path)).split("/")
    for place, folder in enumerate(folders):
        if (host := _HOST_FOLDER.fullmatch(folder)) and _is_top_level_domain(host[1]):
            return "https://" + "/".join([*folders[place:], "" if name == "index.html" else name])
    for tag in _OWN_ADDRESS_TAG.finditer(body, 0, _HEAD_BYTES):
        if address := _ADDRESS.match(body, tag.start()):
            url = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), url_text(address[1]))
            # Careless sites name their home page on every page. The pages must stay apart.
            is_home = url.rstrip("/").count("/") == 2 and not name.startswith("index.")
            return f"{url}#{name}" if is_home else url
    return saved.address if is_s3(saved.address) else Path(saved.address).as_uri()


def _is_top_level_domain(label: str) -> bool:
    return label == "example" or has_public_suffix(f"a.{label}")
