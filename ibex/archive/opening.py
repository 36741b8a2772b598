"""Opens a path or URL as a source. The libraries for HTTP load only when a URL needs them."""

import os
from contextlib import closing

from ibex.archive.addresses import is_remote, may_be_web_page
from ibex.archive.source import FileSource, Source


def open_by_ranges(address: str) -> Source:
    """For reads far apart: each asks a server for its own bytes and no more."""
    if not is_remote(address):
        return open_source(address)
    from ibex.archive.remote.sources import RangeSource

    return RangeSource(address)


def read_range(address: str, offset: int, size: int) -> bytes:
    with closing(open_by_ranges(address)) as source:
        return source.read(offset, size)


def open_source(address: str, etag: str | None = None, *, is_listing: bool = False) -> Source:
    if not is_remote(address):
        file = open(address, "rb", buffering=4096)  # noqa: SIM115
        return FileSource(file, os.fstat(file.fileno()).st_size)
    from ibex.archive.remote.sources import RemoteSource

    return RemoteSource(address, etag, may_be_page=not is_listing and may_be_web_page(address))
