"""Whether a remote file is still the one that an earlier run read."""

import os
import uuid
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from ibex.archive.log import Unreachable
from ibex.archive.opening import open_by_ranges, open_source
from ibex.archive.remote.pacing import request_threads
from ibex.archive.shard import Shard


def with_versions(
    shards: list[Shard], finished: Mapping[str, str], *, resuming: bool, connections: int
) -> list[Shard]:
    """Give remote shards a version. `finished` holds those of the shards that an earlier run read.

    Only a URL that the user named costs a request, unless it is finished and the run is resumed.
    """
    turns: dict[str | None, list[Shard]] = defaultdict(list)  # A site's pages are asked for one at a time.
    for shard in shards:
        if shard.is_named_url and not (resuming and shard.uri in finished):
            turns[shard.host if shard.may_be_web_page else shard.uri].append(shard)
    with request_threads(connections) as threads:
        answers = threads.map(lambda turn: list(map(_ask, turn)), turns.values())
        asked = {shard.uri: shard for turn in answers for shard in turn}
    return [asked.get(shard.uri) or _as_before(shard, finished) for shard in shards]


def local_version(path: str, about: os.stat_result | None = None) -> str:
    try:
        about = about or os.stat(path)
    except OSError:
        return "missing"  # Reading it will name the cause.
    return f"{about.st_size}-{about.st_mtime_ns}"


def remote_version(size: int | None, etag: str | None) -> str:
    return f"{size}-{etag}".replace('"', "")


def remote_size(address: str) -> int | None:
    with closing(open_by_ranges(address)) as source:
        source.read(0, 1)
        return source.size


def _ask(shard: Shard) -> Shard:
    try:
        with closing(open_source(shard.source)) as source:
            source.read(0, 1)
    except Unreachable:
        return replace(shard, version="unreachable")  # Reading it will name the cause.
    # Without an ETag or a date, only reading the file shows what it holds now.
    version = remote_version(source.size, source.etag or uuid.uuid4().hex)
    return replace(shard, size=source.size, version=version)


def _as_before(shard: Shard, finished: Mapping[str, str]) -> Shard:
    version = shard.version or finished.get(shard.uri, "")
    return shard if version == shard.version else replace(shard, version=version)
