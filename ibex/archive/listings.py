"""Files that list inputs, one a line, such as Common Crawl's warc.paths.gz."""

import os
from contextlib import closing

from ibex.archive.addresses import below, file_name, is_remote, public_uri
from ibex.archive.codings import MAX_PAGE_BYTES, decompress
from ibex.archive.log import Unreachable, Unreadable
from ibex.archive.media import sniff
from ibex.archive.names import is_archive_name, is_page_name
from ibex.archive.source import open_source
from ibex.errors import PageRefused, UsageError
from ibex.userfiles import parse_lines


def read_listing(address: str, base_url: str | None) -> list[str]:
    """The addresses in a listing."""
    uri = public_uri(address)
    try:
        with closing(open_source(address)) as source:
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
    # Windows' "Copy as path" and spreadsheets put quotes around an entry.
    entries = [line.strip('"') for line in parse_lines(content, uri)]
    if not entries:
        raise UsageError(f"{uri}: the listing is empty")
    if not any(_is_input(entry, address) for entry in entries):
        raise UsageError(f"{uri}: it is neither a web archive, nor a saved page, nor a listing of them")
    addresses = [_resolve(entry, address, base_url) for entry in entries]
    if not base_url and not any(is_remote(each) or os.path.exists(each) or "*" in each for each in addresses):
        raise UsageError(
            f"{uri}: none of its files is here, such as {public_uri(entries[0])!r}; give --base-url "
            "(for Common Crawl: https://data.commoncrawl.org/)"
        )
    return addresses


def _is_input(entry: str, listing: str) -> bool:
    name = file_name(entry)
    if is_remote(entry) or is_archive_name(name) or is_page_name(name) or "*" in name:
        return True
    return os.path.exists(_resolve(entry, listing, None))


def _resolve(entry: str, listing: str, base_url: str | None) -> str:
    if "://" in entry:
        return entry
    if base_url:
        return below(base_url, entry)
    if is_remote(listing):
        folder = listing.partition("?")[0].rpartition("/")[0] + "/"
        # Common Crawl's paths start at the root, and repeat the folders that the listing lies in.
        root = folder.find(f"/{entry.lstrip('/').partition('/')[0]}/", folder.index("//") + 2)
        return below(folder[:root], entry)
    entry = os.path.expanduser(os.fsdecode(entry.encode()))  # Names are UTF-8, whatever the locale.
    beside = os.path.join(os.path.dirname(listing), entry)
    return entry if os.path.exists(entry) and not os.path.exists(beside) else beside
