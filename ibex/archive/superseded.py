"""After `ibex crawl --refresh`, the records that hold the outdated copies of pages."""

import json
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from ibex.archive.shard import Shard
from ibex.errors import UsageError

FORMAT = 1


def with_superseded(shard: Shard) -> Shard:
    """Add the list that a crawl keeps for a local archive. It counts towards the shard's version."""
    archive = Path(shard.uri)
    if shard.host or archive.parent.name != "archives":
        return shard
    path = archive.parent.parent / "state" / "superseded" / f"{archive.name}.json"
    try:
        content = path.read_bytes()
        listed = json.loads(content)
        if listed["format"] != FORMAT:
            raise UsageError(f"{path} has format {listed['format']}, and this ibex reads {FORMAT}; upgrade")
        offsets = frozenset(listed["offsets"])
    except (FileNotFoundError, NotADirectoryError):
        return shard
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UsageError(f"{path} cannot be read; run the crawl again, which writes it anew") from error
    return replace(shard, superseded=offsets, version=f"{shard.version}-{sha256(content).hexdigest()[:16]}")
