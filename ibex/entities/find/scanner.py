"""Many patterns over raw bytes in one pass."""

import threading
from collections.abc import Sequence

import hyperscan


class Scanner:
    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        patterns = [(pattern.encode(), number) for number, group in enumerate(groups) for pattern in group]
        expressions, numbers = zip(*patterns, strict=True)
        self._database, self._groups = hyperscan.Database(), range(len(groups))
        self._database.compile(list(expressions), ids=list(numbers))
        self._threads = threading.local()

    def scan(self, source: bytes) -> list[list[int]]:
        """For each group of patterns, where its matches end, in order."""
        if not hasattr(self._threads, "scratch"):
            self._threads.scratch = hyperscan.Scratch(self._database)
        ends: list[list[int]] = [[] for _ in self._groups]
        self._database.scan(
            source,
            lambda number, _start, end, _flags, _context: ends[number].append(end),
            scratch=self._threads.scratch,
        )
        for group in filter(None, ends):
            group.sort()
        return ends
