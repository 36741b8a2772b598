"""Split one archive among workers, so that the pieces give exactly what the whole file gives.

A piece starts at the first anchor in its range, and reads on to the first anchor past its range. An anchor
is a place where a record of the file surely starts. Looks are not enough, since a payload can be an archive
itself. But compression keeps a payload's bytes intact only for the length of one block, so a run of sound
members that is longer than a block, or that reaches the end of the file, is not in a payload.

A plain file has no such bound. A local one is therefore cut at records that are found by following the
lengths from its start. A remote one would need a request for each record, so it stays whole.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from ibex.archive.formats.compression import Fault, read_members
from ibex.archive.formats.detection import ZIP_MAGIC, Archive, open_archive
from ibex.archive.formats.headers import LINE_ENDS, parse_header, spliced_at, starts_record
from ibex.archive.formats.records import Damage, Record, read_records
from ibex.archive.log import Unreachable, Unreadable
from ibex.archive.opening import open_source
from ibex.archive.shard import Shard
from ibex.archive.source import Prefix, find_all

# A first member that is longer is taken for a file compressed as a whole, which only one worker can read.
_FIRST_MEMBER_BYTES = 16 * 2**20


def split_shard(shard: Shard, piece_bytes: int) -> list[Shard]:
    """Pieces of about `piece_bytes`, or `[shard]` where the file does not allow it or cannot be read."""
    if shard.revisits:
        return [shard]
    if shard.ranges:
        return [
            replace(shard, ranges=ranges, size=ranges.size, index_log=None if number else shard.index_log)
            for number, ranges in enumerate(shard.ranges.split(piece_bytes))
        ]
    is_piece = shard.start or shard.end is not None
    if shard.saved_pages or is_piece or (shard.size is not None and shard.size <= piece_bytes):
        return [shard]
    try:
        with closing(open_source(shard.source)) as source:
            is_zip = source.read(0, 4) == ZIP_MAGIC
            size = source.size
            if not source.seekable or size is None or size <= piece_bytes:
                return [replace(shard, size=size)]
            count = -(-size // piece_bytes)
            borders = [size * number // count for number in range(1, count)]
            if not is_zip:
                archive = open_archive(source)
                if (
                    _is_one_member(archive, min(size - 1, _FIRST_MEMBER_BYTES))
                    if archive.codec
                    else shard.host
                ):
                    return [replace(shard, size=size)]
                if not archive.codec:
                    borders = list(_exact_borders(archive, borders))
    except (OSError, Unreachable, Unreadable):
        return [shard]  # Reading it will name the cause.
    return [
        replace(shard, start=start, end=end, size=(end or size) - start, etag=source.etag)
        for start, end in zip([0, *borders], [*borders, None], strict=True)
    ]


def first_anchor(archive: Archive, start: int, end: int | None) -> int | None:
    assert archive.codec
    members = find_all(archive.source, archive.codec.magic, start, end)
    return next((offset for offset in members if is_anchor(archive, offset)), None)


def is_anchor(archive: Archive, offset: int) -> bool:
    assert archive.codec
    far = offset + archive.codec.verbatim_bytes
    events = read_records(archive.source, archive.codec, offset, stop=lambda at: at > far)
    first = next(events, None)
    starts_here = isinstance(first, Record) and first.offset == offset
    return starts_here and not any(isinstance(event, Damage) for event in events)


def _is_one_member(archive: Archive, limit: int) -> bool:
    assert archive.codec
    for chunk in read_members(Prefix(archive.source, limit), archive.codec, 0):
        if isinstance(chunk, Fault):
            return not chunk.corrupt
        if chunk[2] and (chunk[1] or chunk[0] is None):
            return False
    return True


def _exact_borders(archive: Archive, borders: list[int]) -> Iterator[int]:
    """For each border the first whole record at or after it, each once."""
    remaining = borders[::-1]
    for offset in _plain_record_offsets(archive):
        if offset >= remaining[-1]:
            yield offset
            while remaining and remaining[-1] <= offset:
                remaining.pop()
            if not remaining:
                return


def _plain_record_offsets(archive: Archive) -> Iterator[int]:
    """Hop from header to header. Wherever that does not work out, the full reader finds the way on."""
    source, offset = archive.source, 0
    data, at = source.read(0, 2048), 0
    while True:
        header = parse_header(data, at)
        if header and not spliced_at(data, at, header):
            end = offset + header.size + header.length
            data = source.read(end, 2048)
            at = LINE_ENDS.match(data).end()  # type: ignore[union-attr]
            if starts_record(data, at):
                yield offset
                offset = end + at
                continue
        later = (
            e.offset
            for e in read_records(source, None, offset)
            if isinstance(e, Record) and e.offset > offset
        )
        if (following := next(later, None)) is None:
            return
        offset, data, at = following, source.read(following, 2048), 0
