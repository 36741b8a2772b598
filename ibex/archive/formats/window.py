"""A moving view of an archive's decompressed bytes.

They come in segments. A plain file is one segment. In a compressed file, each member that opens with a
record header begins a new one, and so does the first member after a damaged one. No record reaches beyond
its segment, so a wrong length cannot swallow the members after it.
"""

from collections.abc import Iterator

from ibex.archive.formats.compression import Chunk, Codec, Fault, read_members
from ibex.archive.formats.headers import starts_record
from ibex.archive.source import READ_BYTES, Source

# Going back in compressed data means decompressing it again. The bound keeps time linear.
_MAX_REPLAYS = 8


class Window:
    def __init__(self, source: Source, codec: Codec | None, offset: int) -> None:
        self._source, self._codec = source, codec
        self._chunks = read_members(source, codec, offset) if codec else _read_plain(source, offset)
        self._waiting: Chunk | Fault | None = None  # The first of the next segment.
        self._ended = True
        self._replays = 0
        self.segment = offset
        self.data = b""
        self.at = 0  # Bytes before it are no longer needed.
        self.base = offset  # The offset of data[0]: the segment's, plus the decompressed bytes since.
        self.sealed = False  # `data` ends where a sound member does.
        self.fault: Fault | None = None  # What ended the segment early.

    def next_segment(self) -> bool:
        chunk, self._waiting = self._waiting or next(self._chunks, None), None
        if chunk is None:
            return False
        self.at = 0
        if isinstance(chunk, Fault):
            self.base, self.data, self.sealed, self.fault, self._ended = chunk.offset, b"", False, chunk, True
        else:
            offset, self.data, self.sealed = chunk
            self.base, self.fault, self._ended = offset or 0, None, False
        self.segment, self._replays = self.base, 0
        return True

    def need(self, size: int) -> bool:
        """Hold `size` bytes from `at` on, if the segment has them. This may move `at` to 0."""
        held = len(self.data) - self.at
        if held >= size:
            return True
        parts: list[bytes | memoryview] = [memoryview(self.data)[self.at :]] if held else []
        before = held
        while held < size and (data := self._pull()) is not None:
            parts.append(data)
            held += len(data)
        if held > before:
            self.base += self.at
            self.data, self.at = b"".join(parts), 0
        return held >= size

    def skip(self, size: int) -> int:
        """Pass over `size` bytes without holding them. Returns how many of them the segment lacks."""
        target = self.base + self.at + size
        if not self._codec and size > len(self.data) - self.at:
            self.rewind(target)
        while self.base + len(self.data) < target and (data := self._pull()) is not None:
            self.base, self.data = self.base + len(self.data), data
        self.at = min(target - self.base, len(self.data))
        return target - self.base - self.at

    def rewind(self, offset: int) -> None:
        """Go to an offset in the segment. Damaged compression goes back only as far as it is held."""
        is_held = self.base <= offset <= self.base + len(self.data)
        if not is_held and not self._codec:
            self._chunks, self._ended = _read_plain(self._source, offset, first=False), False
            self.base, self.data, self.at = offset, b"", 0
        elif not is_held and self._codec and not self.fault and self._replays < _MAX_REPLAYS:
            replays = self._replays + 1
            self._chunks, self._waiting = read_members(self._source, self._codec, self.segment), None
            self.next_segment()
            self._replays = replays
            self.skip(offset - self.base)
        else:
            self.at = max(offset - self.base, 0)

    def _pull(self) -> bytes | None:
        if self._ended:
            return None
        chunk = next(self._chunks, None)
        if isinstance(chunk, Fault):
            self.fault = chunk
        elif chunk and chunk[0] is not None and starts_record(chunk[1]):
            self._waiting = chunk
        elif chunk:
            self.sealed = chunk[2]
            return chunk[1]
        self._ended = True
        return None


def _read_plain(source: Source, offset: int, first: bool = True) -> Iterator[Chunk | Fault]:
    while data := source.read(offset, READ_BYTES):
        yield offset if first else None, data, False
        offset, first = offset + len(data), False
