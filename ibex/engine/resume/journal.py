"""The list of finished work. An entry is written only after the rows that it points to."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ibex.engine.folder import JobFolder
from ibex.engine.store import FORMAT, check_format

# Every job has these parts beside its own.
PROBLEMS = "_problems"
SHARES = "_shares"  # What each saved page added to its batch.
ORIGINALS, REVISITS = "_originals", "_revisits"  # The keys by which revisit records find their pages.
SEGMENT_ENTRIES = 500


class Span(NamedTuple):
    """Rows of a part file that hold whole pages."""

    file: str
    file_size: int
    start: int
    stop: int
    memory: int  # About how many bytes the rows take once read.


@dataclass
class Done:
    """What came of reading one piece of a shard."""

    uri: str
    version: str
    piece_bytes: int  # How the shard was split, so that a resumed run can split it the same way.
    index: int
    count: int
    fingerprint: str
    saved_pages: list[str] = field(default_factory=list)  # Their addresses, if the shard is a batch of them.
    chosen: str = ""  # As in Shard. Empty if no selection or index left any page out.
    content: int = 0  # The sum of the pages' hashes, which does not depend on how the shard was split.
    first_capture: int = 0  # The hash of the first page that has a date.
    status: str = "ok"
    is_unconfirmed: bool = False  # As in ReadLog. Only a resumed run reuses such work.
    pages: int = 0
    masks_addresses: int = False
    erased: str = ""  # The digest of the eraser that its rows have been through.
    bytes_read: int = 0
    counters: dict[str, int] = field(default_factory=dict)
    problem_count: int = 0
    problems: list[dict[str, Any]] = field(default_factory=list)  # The first few. The part has them all.
    spans: dict[str, list[Span]] = field(default_factory=dict)

    @property
    def position(self) -> tuple[str, str, int]:
        return self.uri, self.version, self.index

    def all_spans(self) -> Iterator[Span]:
        for spans in self.spans.values():
            yield from spans


class Journal:
    """Kept in small files that are replaced whole, since S3 cannot append."""

    def __init__(self, folder: JobFolder) -> None:
        self._folder = folder
        self._interval = 0.1 if folder.out.is_local else 2.0
        self._flushed = 0.0
        self._begin_segment()

    def _begin_segment(self) -> None:
        self._name = f"work-{time.time_ns()}.json"
        self._entries: list[Done] = []
        self._saved = 0

    def read_all(self) -> Iterator[Done]:
        for name in sorted(self._folder.journal.files()):
            yield from self.read(name)

    def read(self, name: str) -> Iterator[Done]:
        file = self._folder.journal / name
        try:
            content = file.read_json()
        except ValueError:
            return  # Cut short by a power failure. Its shards are read again.
        if content is None:
            return
        check_format(content, file)
        for entry in content["entries"]:
            entry["spans"] = {part: [Span(*span) for span in spans] for part, spans in entry["spans"].items()}
            yield Done(**entry)

    def add(self, entries: Iterable[Done]) -> None:
        self._entries.extend(entries)
        if time.monotonic() - self._flushed >= self._interval:
            self.flush()

    def flush(self) -> None:
        if len(self._entries) > self._saved:
            self.write(self._name, self._entries)
            self._saved, self._flushed = len(self._entries), time.monotonic()
        if self._saved >= SEGMENT_ENTRIES:
            self._begin_segment()

    def write_result(self, signature: str, entries: list[Done]) -> list[str]:
        """Save the entries that a result is made of, and return the names of the files."""
        step = 20 * SEGMENT_ENTRIES
        names = [f"result-{signature}-{start:09}.json" for start in range(0, len(entries), step)]
        for number, name in enumerate(names):
            self.write(name, entries[number * step : (number + 1) * step])
        return names

    def write(self, name: str, entries: list[Done]) -> None:
        content = {"format": FORMAT, "entries": entries}
        (self._folder.journal / name).write_json(content, self._folder.scratch)


def files_of(entries: Iterable[Done]) -> set[str]:
    return {span.file for entry in entries for span in entry.all_spans()}


def is_intact(entry: Done, part_files: dict[str, int]) -> bool:
    return all(part_files.get(span.file) == span.file_size for span in entry.all_spans())
