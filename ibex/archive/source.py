"""Stored bytes, read at any offset."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any, Protocol

READ_BYTES = 2**19  # Larger reads fall out of the processor's cache before they are used.


class Source(Protocol):
    size: int | None  # A remote file's is known after the first read, if the server tells it.
    etag: str | None
    seekable: bool
    reached: int  # Where the last read ended.

    def read(self, offset: int, size: int) -> bytes:
        """Fewer than `size` bytes only at the end of the file."""

    def close(self) -> None: ...


class FileSource:
    etag: str | None = None
    seekable = True

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size = file, size
        self.size: int | None = size
        self.reached = 0

    def read(self, offset: int, size: int) -> bytes:
        if offset >= self._size:
            return b""
        self._file.seek(offset)
        data = self._file.read(min(size, self._size - offset))
        self.reached = offset + len(data)
        return data

    def close(self) -> None:
        self._file.close()


class Prefix:
    """A source that ends early. Offsets stay those of the whole."""

    def __init__(self, whole: Source, end: int) -> None:
        self._whole, self._end = whole, end
        self.size: int | None = end
        self.etag, self.seekable, self.reached = whole.etag, whole.seekable, 0

    def read(self, offset: int, size: int) -> bytes:
        return self._whole.read(offset, min(size, self._end - offset)) if offset < self._end else b""

    def close(self) -> None:
        """The whole is closed by whoever opened it."""


class SourceFile(io.RawIOBase):
    """A source as the file object that libraries ask for."""

    def __init__(self, source: Source, start: int = 0) -> None:
        self._source, self._start, self._at = source, start, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = max(offset + (0, self._at, (self._source.size or 0) - self._start)[whence], 0)
        return self._at

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return self.readall()
        data = self._source.read(self._start + self._at, size)
        self._at += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def find_all(source: Source, pattern: re.Pattern[bytes], start: int, end: int | None = None) -> Iterator[int]:
    """The offsets from `start` to before `end` at which a pattern of under 16 KiB matches."""
    overlap, step = 2**14, 2**16
    while end is None or start < end:
        # One byte of context, so that the start of a read is not taken for the start of a line.
        context = min(start, 1)
        data = source.read(start - context, context + step + overlap)
        for match in pattern.finditer(data, context):
            offset = start + match.start() - context
            if offset >= start + step or (end is not None and offset >= end):
                break
            yield offset
        if len(data) <= context + step:
            return
        start, step = start + step, min(2 * step, READ_BYTES)
