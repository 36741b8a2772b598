"""Decides which work can be reused, what is left to read, and whether anything would be lost."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ibex.archive import Shard, public_uri, request_threads, split_shard
from ibex.engine.resume.journal import Done

MB = 1 << 20
# Many pieces a worker, so that all of them end at nearly the same time.
PIECES_PER_WORKER = 64
# What would be each worker's last few pieces is cut finer still.
LAST_PIECES_PER_WORKER = 4
LAST_PIECE_DIVISOR = 4
SMALLEST_PIECE = 4 * MB
SMALLEST_REMOTE_PIECE = 32 * MB
LARGEST_PIECE = 2048 * MB
# A listing gives no sizes, and its shards are usually this large.
USUAL_REMOTE_SIZE = 1024 * MB


class Piece(NamedTuple):
    shard: Shard
    piece_bytes: int = 0  # 0 for a shard that was not split.
    number: int = 0
    of: int = 1
    connections: int = 1  # That its task may open.

    def entry(self, fingerprint: str) -> Done:
        uri, version, pages = self.shard.uri, self.shard.version, saved_pages_of(self.shard)
        return Done(
            uri, version, self.piece_bytes, self.number, self.of, fingerprint, pages, self.shard.chosen
        )


def saved_pages_of(shard: Shard) -> list[str]:
    return [public_uri(page.address) for page in shard.saved_pages]


@dataclass
class Plan:
    reused: list[Done] = field(default_factory=list)
    begun: list[Piece] = field(default_factory=list)  # What is left of shards that were partly read.
    new: list[Shard] = field(default_factory=list)

    @property
    def unread(self) -> list[Shard]:
        return [piece.shard for piece in self.begun] + self.new

    def pieces(self, workers: int, host_connections: int) -> list[Piece]:
        hosts = {shard.host for shard in self.new}
        if hosts and None not in hosts:
            workers = min(workers, host_connections * len(hosts))
        total = sum(map(_size, self.new))
        share = min(total // (workers * PIECES_PER_WORKER), LARGEST_PIECE)
        pieces, large, piece_sizes = list(self.begun), [], []
        for shard in sorted(self.new, key=_size, reverse=True):
            is_last = total <= LAST_PIECES_PER_WORKER * workers * share
            total -= _size(shard)
            smallest = SMALLEST_REMOTE_PIECE if shard.host else SMALLEST_PIECE
            piece_bytes = max(share // LAST_PIECE_DIVISOR if is_last else share, smallest)
            # Splitting a shard of unknown size costs a request, which pays only when shards are few.
            is_worth_asking = len(self.new) < 4 * workers and not shard.may_be_web_page
            if shard.ranges:  # Many small requests also make a large shard.
                pieces += _split(shard, SMALLEST_REMOTE_PIECE)
            elif is_worth_asking if shard.size is None else shard.size > 2 * piece_bytes:
                large.append(shard)
                piece_sizes.append(piece_bytes)
            else:
                pieces.append(Piece(shard))
        with request_threads(min(host_connections, 16) if any(hosts) else 1) as threads:
            return pieces + [piece for split in threads.map(_split, large, piece_sizes) for piece in split]


def make_plan(shards: Iterable[Shard], usable: Iterable[Done]) -> Plan:
    attempts: dict[tuple[str, str, str], dict[tuple[int, int], dict[int, Done]]] = defaultdict(dict)
    for entry in usable:
        splits = attempts[entry.uri, entry.version, entry.chosen]
        splits.setdefault((entry.piece_bytes, entry.count), {})[entry.index] = entry
    plan = Plan()
    for shard in shards:
        splits = attempts.pop((shard.uri, shard.version, shard.chosen), {})
        if not splits:
            plan.new.append(shard)
            continue
        (piece_bytes, count), finished = max(splits.items(), key=lambda split: len(split[1]) / split[0][1])
        if len(finished) < count:
            pieces = _split(shard, piece_bytes)
            if len(pieces) != count:
                plan.new.append(shard)
                continue
            plan.begun += [piece for piece in pieces if piece.number not in finished]
        plan.reused += finished.values()
    return plan


def _size(shard: Shard) -> int:
    return USUAL_REMOTE_SIZE if shard.size is None else shard.size


def _split(shard: Shard, piece_bytes: int) -> list[Piece]:
    shards = split_shard(shard, piece_bytes)
    return [Piece(piece, piece_bytes, number, len(shards)) for number, piece in enumerate(shards)]
