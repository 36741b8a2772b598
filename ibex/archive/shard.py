"""The unit of work: a file, a piece of a large file, or a batch of saved pages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shard:
    uri: str  # Safe to log and store.
    size: int | None = None  # Stored bytes; for a piece, those of the piece.
    version: str = ""
    host: str | None = None
    start: int = 0
    end: int | None = None


def split_shard(shard: Shard, piece_bytes: int) -> list[Shard]:
    return [shard]
