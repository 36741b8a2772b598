"""Many patterns over raw bytes in one pass."""

import threading
from collections.abc import Sequence

import hyperscan


class Scanner:
    def __init__(self, patterns: Sequence[str]) -> None:
        self._database = hyperscan.Database()
        self._database.compile([pattern.encode() for pattern in patterns], ids=list(range(len(patterns))))
        self._threads = threading.local()

    def scan(self, source: bytes) -> list[tuple[int, int]]:
        """Where each match ends, and the number of its pattern, in order."""
        if not hasattr(self._threads, "scratch"):
            self._threads.scratch = hyperscan.Scratch(self._database)
        hits: list[tuple[int, int]] = []
        add = hits.append
        self._database.scan(
            source,
            lambda number, _start, end, _flags, _context: add((end, number)),
            scratch=self._threads.scratch,
        )
        hits.sort()
        return hits
