"""Groups pieces into tasks: large ones while much is left, small ones at the end."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from ibex.engine.resume.journal import Done
from ibex.engine.resume.plan import MB, USUAL_REMOTE_SIZE, Piece

# Opening a file costs about as much as reading this many bytes of it.
OPENING_BYTES = 16 << 10
REMOTE_OPENING_BYTES = 512 << 10
RANGE_REQUEST_BYTES = 128 << 10  # Less, since several are under way at once.
SMALLEST_TASK = 1 * MB
FIRST_TASK = 16 * MB
LARGEST_TASK = 256 * MB
# About this much work is lost on each worker when a run is killed.
TASK_SECONDS = 10


class TaskQueue:
    """A task reads from one host, and holds one connection to it, or several to fetch ranges."""

    def __init__(self, pieces: Iterable[Piece], workers: int, host_connections: int) -> None:
        self._workers = workers
        self._host_connections = host_connections
        self._waiting: dict[str | None, deque[Piece]] = defaultdict(deque)
        self._running: Counter[str | None] = Counter()
        self._known_left = self._unknown_left = 0
        self._measured: Counter[str] = Counter()
        # Largest first: one that cannot be split must not start last.
        for piece in sorted(pieces, key=lambda piece: -(piece.shard.size or USUAL_REMOTE_SIZE)):
            self._waiting[piece.shard.host].append(piece)
            self._count(piece, 1)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, *, singly: bool = False) -> list[Piece]:
        """The next task, or an empty list if no host has a connection to spare."""
        for host, waiting in self._waiting.items():
            connections = 1 if waiting[0].shard.may_be_web_page else self._host_connections
            if host is not None and self._running[host] >= connections:
                continue
            by_range = bool(waiting[0].shard.ranges)
            share = -(-connections // self._workers) if host and by_range else 1
            held = min(share, connections - self._running[host]) if host else 1
            room = 0 if singly else self._task_bytes()
            task: list[Piece] = []
            while waiting and (not task or self._weight(waiting[0]) <= room):
                if host and bool(waiting[0].shard.ranges) != by_range:
                    break
                task.append(waiting.popleft()._replace(connections=held))
                room -= self._weight(task[-1])
                self._count(task[-1], -1)
            self._running[host] += held
            del self._waiting[host]
            if waiting:
                self._waiting[host] = waiting  # At the back, so that hosts take turns.
            return task
        return []

    def finish(self, task: list[Piece], entries: list[Done], seconds: float) -> None:
        self._running[task[0].shard.host] -= task[0].connections
        for piece, entry in zip(task, entries, strict=False):
            self._measured["bytes"] += entry.bytes_read + _opening_bytes(piece)
            if piece.shard.size is None and entry.status != "failed":
                self._measured.update(unknown_bytes=entry.bytes_read, unknown_pieces=1)
        self._measured["milliseconds"] += round(seconds * 1000)

    def _task_bytes(self) -> float:
        left = self._known_left + self._unknown_left * self._usual_size()
        largest: float = FIRST_TASK
        if milliseconds := self._measured["milliseconds"]:
            largest = min(LARGEST_TASK, self._measured["bytes"] / milliseconds * 1000 * TASK_SECONDS)
        return min(largest, max(SMALLEST_TASK, left / (6 * self._workers)))

    def _usual_size(self) -> float:
        pieces = self._measured["unknown_pieces"]
        return self._measured["unknown_bytes"] / pieces if pieces else USUAL_REMOTE_SIZE

    def _weight(self, piece: Piece) -> float:
        return (self._usual_size() if piece.shard.size is None else piece.shard.size) + _opening_bytes(piece)

    def _count(self, piece: Piece, sign: int) -> None:
        self._known_left += sign * ((piece.shard.size or 0) + _opening_bytes(piece))
        self._unknown_left += sign * (piece.shard.size is None)


def _opening_bytes(piece: Piece) -> int:
    if piece.shard.ranges and piece.shard.host:
        return piece.shard.ranges.request_count * RANGE_REQUEST_BYTES
    return REMOTE_OPENING_BYTES if piece.shard.host else OPENING_BYTES
