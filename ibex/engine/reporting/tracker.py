"""Keeps the journal, the progress line and the file behind `ibex status` up to date during a run."""

import time
from collections import Counter
from contextlib import suppress
from typing import Any

from ibex.engine.folder import JobFolder, now
from ibex.engine.reporting.progress import Progress
from ibex.engine.reporting.summary import Tally
from ibex.engine.resume.journal import Done, Journal
from ibex.engine.resume.lock import sign_of_life
from ibex.engine.resume.plan import Piece
from ibex.engine.store import FORMAT


class Tracker:
    def __init__(self, folder: JobFolder, entries: list[Done], shard_count: int, shown: bool) -> None:
        self.entries: list[Done] = []
        self.live: dict[str, tuple[int, int]] = {}  # Bytes and pages of the tasks that are running.
        self._folder, self._shard_count, self._shown = folder, 0, shown
        self._journal = Journal(folder)
        self._tally = Tally()
        self._pieces_done: Counter[tuple[str, str]] = Counter()
        self._shards_done = self._bytes_done = 0
        self.add_shards(shard_count, entries)
        self._progress = Progress("Starting", enabled=False)
        self._reading = False
        self._started = now()
        self._save_at = 0.0

    def add_shards(self, count: int, reused: list[Done]) -> None:
        self._shard_count += count
        self.entries += reused
        for entry in reused:
            self._count(entry, entry.bytes_read)

    def begin_reading(self, sizes: list[int | None]) -> None:
        self._progress.close()
        known = [size for size in sizes if size is not None]
        by_bytes = len(known) == len(sizes)
        self._reading = True
        self._progress = Progress(
            "Reading",
            enabled=self._shown,
            total=self._bytes_done + sum(known) if by_bytes else self._shard_count,
            unit="bytes" if by_bytes else "shards",
            initial=(self._bytes_done if by_bytes else self._shards_done, self._tally.pages),
        )
        self.tick()

    def begin_tables(self) -> None:
        self.tick()
        self._journal.flush()
        self._progress.close()
        self._reading = False
        self._progress = Progress("Building the tables", enabled=self._shown)
        self._save_at = 0.0
        self.tick()

    def finish(self, key: str, task: list[Piece], entries: list[Done]) -> None:
        self.live.pop(key, None)
        self._journal.add(entries)
        self.entries += entries
        for piece, entry in zip(task, entries, strict=True):
            self._count(entry, piece.shard.size or entry.bytes_read)

    def _count(self, entry: Done, size: int) -> None:
        self._tally.add(entry)
        self._bytes_done += size
        self._pieces_done[entry.uri, entry.version] += 1
        self._shards_done += self._pieces_done[entry.uri, entry.version] == entry.count

    def tick(self, note: str = "") -> None:
        self._journal.add(())
        if self._reading:
            bytes_done = self._bytes_done + sum(size for size, _ in self.live.values())
            done = bytes_done if self._progress.unit == "bytes" else self._shards_done
            self._progress.update(done, self._pages(), note)
        else:
            self._progress.update(0, 0, note)
        if time.monotonic() >= self._save_at:
            self._save(None)

    def _pages(self) -> int:
        return self._tally.pages + sum(pages for _, pages in self.live.values())

    def _save(self, stopped: str | None) -> None:
        snapshot: dict[str, Any] = {
            "format": FORMAT,
            "process": sign_of_life(),
            "started": self._started,
            "stopped": stopped,
            "line": self._progress.line(),
            "shards_done": self._shards_done,
            "shard_count": self._shard_count,
            **self._tally.as_record(),
            "pages": self._pages(),
        }
        self._folder.progress.write_json(snapshot, self._folder.scratch)
        self._save_at = time.monotonic() + (1 if self._folder.out.is_local else 10)

    def close(self) -> None:
        self._progress.close()
        self._folder.progress.remove_all()

    def abandon(self, cause: str) -> None:
        """Save what can be saved. A second failure here must not hide the first."""
        self.live.clear()
        with suppress(Exception):
            self._journal.flush()
            self._save(cause)
        self._progress.close()
