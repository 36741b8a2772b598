"""A shard for each archive in which indexes name a wanted record."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from hashlib import sha256

from ibex.archive.addresses import file_name, is_remote, public_uri, remote_host
from ibex.archive.indexes.choosing import Choice, Index, choose_records
from ibex.archive.inputs.listings import require_some_file, resolve
from ibex.archive.inputs.versions import local_version
from ibex.archive.log import skipped_counts
from ibex.archive.ranges import Ranges
from ibex.archive.selection import Selection
from ibex.archive.shard import Shard
from ibex.archive.superseded import with_superseded
from ibex.errors import UsageError


def indexed_shards(
    indexes: Sequence[Index],
    base_url: str | None,
    selection: Selection,
    connections: int,
    read_whole: Collection[str],
) -> list[Shard]:
    """`read_whole` are the run's other inputs. An index adds nothing to an archive that is among them."""
    choice, uri = choose_records(indexes, selection, connections), public_uri(indexes[0].origin)
    if not choice.places and (choice.log.problems or not read_whole):
        raise UsageError(f"{uri}: {_why_nothing(choice)}")
    whole_names = set(map(file_name, read_whole))
    archives: dict[str, bytearray] = defaultdict(bytearray)
    while choice.places:
        (origin, name), places = choice.places.popitem()
        address = resolve(name, origin, base_url)
        address = address if is_remote(address) else os.path.realpath(address)
        # An index may give bare names, and lie in another folder than its archives.
        is_elsewhere = not is_remote(address) and not os.path.exists(address)
        if public_uri(address) not in read_whole and not (is_elsewhere and file_name(name) in whole_names):
            archives[address] += places
    if not archives:
        return []
    if not base_url:
        require_some_file(uri, archives, file_name(min(archives)))
    late = selection if choice.lacks_urls else Selection(pdf=selection.pdf)
    shards = [_shard(address, archives.pop(address), late) for address in sorted(archives, key=public_uri)]
    # The first shard also reports the rows that were passed over.
    log, first = choice.log, shards[0]
    account = _digest(ascii([sorted(log.counters.items()), log.problems]).encode())
    shards[0] = replace(first, index_log=log, version=f"{first.version}-{account}")
    return shards


def _shard(address: str, places: bytearray, selection: Selection) -> Shard:
    ranges, uri = Ranges.of(Ranges(bytes(places))), public_uri(address)
    chosen = _digest(ranges.packed + selection.digest.encode())
    shard = Shard(
        uri,
        ranges.size,
        chosen if is_remote(address) else f"{local_version(address)}-{chosen}",
        remote_host(uri),
        address=None if address == uri else address,
        selection=selection or None,
        pdf=selection.pdf,
        ranges=ranges,
        chosen=chosen,
    )
    return with_superseded(shard)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _why_nothing(choice: Choice) -> str:
    if choice.log.problems:
        return f"no record of the index can be used: {choice.log.problems[0].cause}"
    passed_over = ", ".join(
        f"{count:,} {name}" for name, count in skipped_counts(choice.log.counters).items()
    )
    return "the index names no page that is wanted" + (f" (skipped: {passed_over})" if passed_over else "")
