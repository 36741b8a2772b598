"""A digest of everything that decides what a job makes of a shard."""

import hashlib
import json
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from ibex.engine.job import Job

READERS = ("ibex.web", "ibex.archive", "ibex.engine.mapping")


def fingerprint(job: Job) -> str:
    """Depends on contents and not on paths, so that it is the same on every machine."""
    schemas = {name: [f"{field.name} {field.type}" for field in schema] for name, schema in job.parts.items()}
    code = [
        hashlib.sha256(file.read_bytes()).hexdigest()
        for source in (*READERS, *job.code)
        for file in _files_of(source)
    ]
    return digest([dict(job.settings), job.row_format, schemas, sorted(job.kinds), sorted(job.covers), code])


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]


def _files_of(source: str) -> Iterator[Path]:
    for place in map(Path, _places_of(source)):
        for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
            if file.is_file() and file.parent.name != "__pycache__":
                yield file


def _places_of(source: str) -> list[str]:
    if Path(source).is_absolute() or Path(source).is_file():
        return [source]
    spec = find_spec(source)
    if spec is None:
        raise ModuleNotFoundError(f"Job.code names {source!r}, which is neither a module nor a file")
    return list(spec.submodule_search_locations or [spec.origin or ""])
