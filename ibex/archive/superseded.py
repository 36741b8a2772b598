"""After `ibex crawl --refresh`, the records that hold the outdated copies of pages."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from ibex.archive.formats.detection import open_archive
from ibex.archive.formats.headers import date_text, url_text
from ibex.archive.formats.records import Record, read_records
from ibex.archive.log import Unreadable
from ibex.archive.opening import open_source
from ibex.archive.shard import Shard
from ibex.errors import UsageError
from ibex.support.format_numbers import require_format
from ibex.userfiles import replacing

FORMAT = 1
_FOLDER = "state/superseded"


def write_superseded(crawl: Path, offsets_by_archive: Mapping[str, list[int]]) -> None:
    folder = crawl / _FOLDER
    lists = {folder / f"{archive}.json": offsets for archive, offsets in offsets_by_archive.items()}
    for path in set(folder.glob("ibex-*.json")) - set(lists):
        path.unlink()
    for path, offsets in lists.items():
        folder.mkdir(exist_ok=True)
        with replacing(path, folder / ".unfinished") as draft:
            draft.write_text(json.dumps({"format": FORMAT, "offsets": offsets}))


def with_superseded(shard: Shard) -> Shard:
    """Add the list that a crawl keeps for a local archive. It counts towards the shard's version."""
    archive = Path(shard.uri)
    if shard.host or archive.parent.name != "archives":
        return shard
    path = archive.parent.parent / _FOLDER / f"{archive.name}.json"
    try:
        content = path.read_bytes()
        listed = json.loads(content)
        require_format(path, listed["format"], FORMAT)
        offsets = frozenset(listed["offsets"])
    except (FileNotFoundError, NotADirectoryError):
        return shard
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UsageError(f"{path} cannot be read; run the crawl again, which writes it anew") from error
    return replace(shard, superseded=offsets, version=f"{shard.version}-{sha256(content).hexdigest()[:16]}")


def superseded_captures(shard: Shard) -> Iterator[tuple[str, str | None]]:
    """The URL and the date of each outdated copy in the shard."""
    if not shard.superseded:
        return
    # Reading the shard reports any damage.
    with suppress(OSError, Unreadable), closing(open_source(shard.source)) as source:
        codec = open_archive(source).codec
        for offset in sorted(shard.superseded):
            if isinstance(record := next(read_records(source, codec, offset), None), Record):
                yield url_text(record.header.url or b""), date_text(record.header.date or b"")
