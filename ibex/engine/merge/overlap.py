"""Decides which shards of several runs are the same, so that a merge counts each once."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from ibex.archive import OPEN_SUFFIX
from ibex.engine.resume.journal import Done

Pieces = list[Done]  # Of one shard, in order.
Reading = tuple[int, Pieces]  # With the number of the run that read it.


def distinct_shards(runs: Sequence[list[Done]]) -> list[Reading]:
    """Each shard's best reading. Of equally good ones, the first run's."""
    readings = [(number, pieces) for number, entries in enumerate(runs) for pieces in _shards(entries)]
    readings.sort(key=lambda reading: _worth(reading[1]), reverse=True)
    chosen: list[Reading] = []
    owners: dict[Hashable, int] = {}
    versions: dict[str, set[str]] = defaultdict(set)
    for number, pieces in readings:
        uri, version, marks = pieces[0].uri, pieces[0].version, list(_marks(pieces))
        if any(owners.get(mark, number) != number for mark in marks) or (
            versions[uri] and not _pages(pieces)
        ):
            continue
        if version in versions[uri]:  # It gave two selections or, as a URL with no version, two crawls.
            version = f"{_content(pieces):x}"
            pieces = [replace(entry, version=version) for entry in pieces]
        owners |= dict.fromkeys(marks, number)
        versions[uri].add(version)
        chosen.append((number, pieces))
    return chosen


def _shards(entries: list[Done]) -> list[Pieces]:
    shards: dict[tuple[str, str], Pieces] = defaultdict(list)
    for entry in entries:
        shards[entry.uri, entry.version].append(entry)
    return list(shards.values())


def _marks(pieces: Pieces) -> Iterator[Hashable]:
    """Two readings that share any of these are of one shard."""
    uri, version, chosen = pieces[0].uri, pieces[0].version, pieces[0].chosen
    if version:
        yield uri, version, chosen
    if _pages(pieces):
        yield _content(pieces)  # It was touched, copied or moved.
    if first := next((entry.first_capture for entry in pieces if entry.first_capture), None):
        # It was read while it was still being written or fetched.
        yield uri.removesuffix(OPEN_SUFFIX), first, chosen


def _content(pieces: Pieces) -> int:
    return sum(entry.content for entry in pieces)


def _pages(pieces: Pieces) -> int:
    return sum(entry.pages for entry in pieces)


def _worth(pieces: Pieces) -> tuple[int, int]:
    return _pages(pieces), min(entry.status != "failed" for entry in pieces)
