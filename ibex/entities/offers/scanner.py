"""Many patterns at once, with Hyperscan, which is far quicker than `re` on alternatives."""

import threading
from collections.abc import Sequence

import hyperscan


class Scanner:
    def __init__(self, patterns: Sequence[tuple[str, str]], first_only: bool = True) -> None:
        """Each pattern comes with the kind of thing that it finds."""
        self._kinds = [kind for kind, _ in patterns]
        self._database, self._threads = hyperscan.Database(), threading.local()
        self._database.compile(
            [pattern.encode() for _, pattern in patterns],
            ids=list(range(len(patterns))),
            flags=hyperscan.HS_FLAG_SINGLEMATCH * first_only,
        )

    def matches(self, source: bytes) -> list[tuple[str, int]]:
        """The kind of each, and where it ends."""
        if not hasattr(self._threads, "scratch"):
            self._threads.scratch = hyperscan.Scratch(self._database)
        found: list[tuple[str, int]] = []
        self._database.scan(
            source,
            lambda number, _start, end, _flags, _context: found.append((self._kinds[number], end)),
            scratch=self._threads.scratch,
        )
        return found
