"""Fetches the records that an index chose, several requests at a time."""

import io
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from isal import igzip

from ibex.archive.formats.codings import MAX_PAGE_BYTES
from ibex.archive.formats.compression import GZIP, read_members
from ibex.archive.formats.detection import Archive, open_archive
from ibex.archive.formats.records import Record, Stop, read_records
from ibex.archive.log import Unreadable
from ibex.archive.opening import read_range
from ibex.archive.ranges import Request
from ibex.archive.remote.pacing import request_threads
from ibex.archive.shard import Fetched, Shard
from ibex.archive.source import FileSource

_AHEAD_FOR_EACH_CONNECTION = 4  # So that one slow answer leaves no connection idle.


def fetch_records(shard: Shard) -> Iterator[Fetched]:
    """Raises OSError or Unreachable."""
    assert shard.ranges
    if shard.fetch:
        return shard.fetch()
    return (record for request in shard.ranges.requests() for record in _fetch(shard.source, request))


@contextmanager
def fetching_ahead(shards: Sequence[Shard], connections: int) -> Iterator[Sequence[Shard]]:
    """The same shards, to be read in this order. A crawl's archive often holds only one chosen record."""
    if connections == 1:
        yield shards
        return
    with request_threads(connections) as threads:
        ahead = _Ahead(shards, threads, connections * _AHEAD_FOR_EACH_CONNECTION)
        yield [replace(shard, fetch=partial(ahead.records, number)) for number, shard in enumerate(shards)]


class _Ahead:
    def __init__(self, shards: Sequence[Shard], threads: Executor, count: int) -> None:
        self._count, self._current = count, 0
        self._asked: deque[tuple[int, Future[list[Fetched]]]] = deque()  # With the number of their shard.
        self._unasked = (
            (number, threads.submit(_fetch, shard.source, request))
            for number, shard in enumerate(shards)
            if shard.ranges
            for request in shard.ranges.requests()
            if number >= self._current
        )

    def records(self, number: int) -> Iterator[Fetched]:
        self._current = number
        while self._asked and self._asked[0][0] < number:  # Left over from a shard that failed.
            self._asked.popleft()[1].cancel()
        while True:
            self._asked += islice(self._unasked, self._count - len(self._asked))
            if not self._asked or self._asked[0][0] != number:
                return
            yield from self._asked.popleft()[1].result()


def _fetch(address: str, request: Request) -> list[Fetched]:
    start, size, places = request
    if not places[0][1]:
        return [Fetched(start, _fetch_unmeasured(address, start, size))]
    data = read_range(address, start, size)
    return [Fetched(offset, data[offset - start : offset - start + length]) for offset, length in places]


def _fetch_unmeasured(address: str, offset: int, size: int) -> bytes:
    """Reads on until the next record shows where this one ends."""
    data = read_range(address, offset, size)
    with suppress(Unreadable):
        while True:
            archive = archive_of(data)
            for event in read_records(archive.source, archive.codec, 0, stop=lambda at: at > 0):
                if isinstance(event, Stop):
                    return data[: event.offset]
            if not size <= len(data) <= MAX_PAGE_BYTES:
                break
            data += read_range(address, offset + size, size)
            size *= 2
    return data


def archive_of(stored: bytes) -> Archive:
    return open_archive(FileSource(io.BytesIO(stored), len(stored)))


def as_gzip_member(stored: bytes, archive: Archive) -> bytes:
    """A sound fetched record, ready to stand in a .warc.gz."""
    if archive.codec is GZIP:
        return stored
    record = stored
    if archive.codec:
        chunks = read_members(archive.source, archive.codec, 0)
        record = b"".join(chunk[1] for chunk in chunks if isinstance(chunk[1], bytes))
    # Indexes leave the blank lines after a plain record out of its length.
    return igzip.compress(record if record.endswith(b"\r\n\r\n") else record + b"\r\n\r\n", mtime=0)


def gzip_members(stored: bytes) -> list[bytes]:
    """Of a .warc.gz that was made of such members. Raises Unreadable if it is no longer whole."""
    archive = archive_of(stored)
    events = list(read_records(archive.source, archive.codec, 0))
    offsets = [event.offset for event in events if isinstance(event, Record)]
    if archive.codec is not GZIP or len(offsets) < len(events):
        raise Unreadable("it is damaged")
    return [stored[start:end] for start, end in pairwise([*offsets, len(stored)])]
