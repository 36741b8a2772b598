"""Whether a remote file is still the one that an earlier run read."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from ibex.archive.log import Unreachable
from ibex.archive.shard import Shard
from ibex.archive.source import open_source

# More URLs than this are a listing in all but name, and asking about each would hold up the start.
MOST_ASKED = 1000


def with_versions(
    shards: list[Shard], finished: Mapping[str, str], *, resuming: bool, connections: int
) -> list[Shard]:
    """Give remote shards a version. `finished` holds those of the shards that an earlier run read.

    Only a URL that the user named costs a request, unless it is finished and the run is resumed.
    """
    named = [shard for shard in shards if shard.is_named_url and not (resuming and shard.uri in finished)]
    with ThreadPoolExecutor(connections) as threads:
        asked = {shard.uri: shard for shard in threads.map(_ask, named if len(named) <= MOST_ASKED else ())}
    return [asked.get(shard.uri) or _as_before(shard, finished) for shard in shards]


def remote_version(size: int | None, etag: str | None) -> str:
    return f"{size}-{etag}".replace('"', "")


def _ask(shard: Shard) -> Shard:
    address = shard.saved_pages[0].address if shard.saved_pages else shard.address or shard.uri
    try:
        with closing(open_source(address)) as source:
            source.read(0, 1)
    except Unreachable:
        return replace(shard, version="unreachable")  # Reading it will name the cause.
    return replace(shard, size=source.size, version=remote_version(source.size, source.etag))


def _as_before(shard: Shard, finished: Mapping[str, str]) -> Shard:
    version = shard.version or finished.get(shard.uri, "")
    return shard if version == shard.version else replace(shard, version=version)
