"""After `ibex crawl --refresh`, the records that hold the outdated copies of pages."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from ibex.archive.formats.headers import date_text
from ibex.archive.shard import Shard
from ibex.errors import UsageError
from ibex.formats import require_format

FORMAT = 1
_FOLDER = "state/superseded"


def write_superseded(crawl: Path, offsets_by_archive: Mapping[str, list[int]]) -> None:
    folder = crawl / _FOLDER
    lists = {folder / f"{archive}.json": offsets for archive, offsets in offsets_by_archive.items()}
    for path in set(folder.glob("ibex-*.json")) - set(lists):
        path.unlink()
    for path, offsets in lists.items():
        folder.mkdir(exist_ok=True)
        unfinished = folder / ".unfinished"
        unfinished.write_text(json.dumps({"format": FORMAT, "offsets": offsets}))
        unfinished.replace(path)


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
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    for offset in sorted(shard.superseded):
        # Reading the shard reports any damage.
        with suppress(OSError, StopIteration, ArchiveLoadFailed), open(shard.uri, "rb") as file:
            file.seek(offset)
            headers = next(ArchiveIterator(file, no_record_parse=True)).rec_headers
            yield headers.get("WARC-Target-URI", ""), date_text(headers.get("WARC-Date", "").encode())
