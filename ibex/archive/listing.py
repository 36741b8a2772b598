import os
from collections.abc import Iterable
from pathlib import Path

from ibex.archive.shard import Shard
from ibex.errors import UsageError


def list_shards(
    inputs: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    base_url: str | None = None,
    limit: int | None = None,
) -> list[Shard]:
    files = set()
    for name in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        path = Path(name).resolve()
        if not path.exists():
            raise UsageError(f"{name}: no such file or folder")
        files |= set(path.rglob("*.warc*")) if path.is_dir() else {path}
    if not files:
        raise UsageError("no archives or saved pages in the input")
    return [
        Shard(str(p), p.stat().st_size, f"{p.stat().st_size}-{p.stat().st_mtime_ns}") for p in sorted(files)
    ][:limit]
