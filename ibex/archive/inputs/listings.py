"""Files that list inputs, one a line, such as Common Crawl's warc.paths.gz."""

import os
import re
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from unicodedata import normalize

from ibex.archive.addresses import below, file_name, is_remote, public_uri
from ibex.archive.file_names import is_archive_name, is_index_name, is_page_name
from ibex.archive.formats.codings import MAX_PAGE_BYTES, decompress
from ibex.archive.formats.compression import GZIP, GZIP_MAGIC
from ibex.archive.formats.detection import HEAD_BYTES, decompressed_start
from ibex.archive.formats.media import sniff
from ibex.archive.indexes.files import kind_of
from ibex.archive.log import Unreachable, Unreadable
from ibex.archive.opening import open_source
from ibex.errors import PageRefused, UsageError
from ibex.userfiles import ListKind, parse_list

_HEADERS = ("path", "url", "uri", "file", "filename", "warc", "archive", "input", "key", "location", "link")
GIVE_BASE_URL = "give --base-url (for Common Crawl: https://data.commoncrawl.org/)"
# Signs of an index in a form that cannot be read as one: the names of its fields, or the lines of a CDX file.
_INDEX_SIGNS = re.compile(
    rb"""(?:^|[\s,;|"'{])(?:warc[ _-]?(?:file[ _-]?name|record[ _-]?offset)|offset)"""
    rb"""["']? *(?:[\t,;|:\r]|$)"""
    rb"|^ ?CDX |^\S+ \d{14} ",
    re.I | re.M,
)
_COMMON_CRAWL_FOLDER = re.compile("/(?:crawl-data|cc-index)/")


def read_listing(address: str, base_url: str | None) -> list[str] | None:
    """The addresses in a listing, or None if the file is an index of records."""
    uri = public_uri(address)
    try:
        with closing(open_source(address, is_listing=True)) as source:
            head = source.read(0, HEAD_BYTES)
            if kind_of(decompressed_start(GZIP, head) if head.startswith(GZIP_MAGIC) else head):
                return None
            stored = source.read(0, MAX_PAGE_BYTES + 1)
        content, whole = decompress(stored, b"")
        if len(stored) > MAX_PAGE_BYTES:
            raise PageRefused
    except PageRefused:
        raise UsageError(
            f"{uri}: a listing may hold {MAX_PAGE_BYTES // 2**20} MiB; split it in several"
        ) from None
    except (Unreachable, Unreadable) as error:
        raise UsageError(f"{uri}: the listing cannot be read: {error}") from None
    if not whole:
        raise UsageError(f"{uri}: the listing is cut short")
    if sniff(content) in ("html", "xml", "json"):
        raise UsageError(f"{uri}: it is a web page or an error message, not a listing")
    fit = partial(_fit, listing=address)
    entries = list(parse_list(content, uri, ListKind(_HEADERS, fit)))
    if not entries:
        raise UsageError(f"{uri}: the listing is empty")
    if not any(map(fit, entries)):
        raise UsageError(f"{uri}: it is neither a web archive, nor a saved page, nor a listing of them")
    addresses = [resolve(entry, address, base_url) for entry in entries]
    looks_like_index = _INDEX_SIGNS.search(content[:HEAD_BYTES].replace(b"\0", b""))
    if looks_like_index and not all(is_archive_name(file_name(each)) for each in addresses):
        raise UsageError(
            f"{uri}: its URLs are those of records in archives, and are not fetched from the live web; "
            "an index needs the columns warc_filename, warc_record_offset and warc_record_length"
        )
    if not base_url:
        require_some_file(uri, addresses, entries[0])
    return addresses


def require_some_file(uri: str, addresses: Iterable[str], example: str) -> None:
    if not any(is_remote(each) or os.path.exists(each) or "*" in each for each in addresses):
        raise UsageError(
            f"{uri}: none of its files is here, such as {public_uri(example)!r}; {GIVE_BASE_URL}"
        )


def _fit(entry: str, listing: str) -> int:
    if os.path.exists(resolve(entry, listing, None)):
        return 3
    name = file_name(entry)
    return is_remote(entry) + (
        is_archive_name(name) or is_page_name(name) or is_index_name(name) or "*" in name
    )


def resolve(entry: str, listing: str, base_url: str | None) -> str:
    if "://" in entry:
        return entry
    if base_url:
        return below(base_url, entry)
    if is_remote(listing):
        folder = listing.partition("?")[0].rpartition("/")[0] + "/"
        # Common Crawl's paths start at the root, and repeat the folders that the listing lies in.
        root = folder.find(f"/{entry.lstrip('/').partition('/')[0]}/", folder.index("//") + 2)
        top = _COMMON_CRAWL_FOLDER.search(folder)
        if root < 0 and top and _COMMON_CRAWL_FOLDER.match(f"/{entry}"):
            root = top.start()  # Its indexes and its archives lie in two folders side by side.
        return below(folder[:root], entry)
    # The listing may have been written on Windows, or on a Mac, which stores an accent apart from its letter.
    slashed = entry.replace("\\", "/")
    spellings = dict.fromkeys([entry, slashed, normalize("NFC", slashed), normalize("NFD", slashed)])
    # Names are UTF-8, whatever the locale.
    names = [os.path.expanduser(os.fsdecode(spelling.encode())) for spelling in spellings]
    paths = [os.path.join(folder, name) for folder in (os.path.dirname(listing), "") for name in names]
    return next(filter(os.path.exists, paths), paths[slashed != entry])
