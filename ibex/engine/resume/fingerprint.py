"""Digests of everything that decides what a job makes of a shard, and of its rows."""

import hashlib
import json
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from inspect import ismethod, isroutine, unwrap
from pathlib import Path
from sys import modules

from ibex.engine.job import Job
from ibex.engine.resume.dependencies import code_digests, is_library

_ROW_MAKER, _TABLE_MAKER = "ibex.engine.mapping.mapper", "ibex.engine.tables.writing"


def fingerprint(job: Job) -> str:
    """Of the stored rows. Depends on contents and not on paths, so that it is the same on every machine."""
    schemas = {name: [f"{field.name} {field.type}" for field in schema] for name, schema in job.parts.items()}
    code = code_digests(
        [
            *_places_of(_ROW_MAKER, *job.code),
            *_files_behind(job.extract),
            *(_files_behind(job.finish) if job.finish else ()),
        ]
    )
    return digest([dict(job.settings), job.row_format, schemas, sorted(job.kinds), sorted(job.covers), code])


def tables_fingerprint(job: Job) -> str:
    """Of the code that makes tables of the stored rows. When only that changes, no shard is read again."""
    return digest(code_digests([*_places_of(_TABLE_MAKER), *_files_behind(job.reduce)]))


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]


def _files_behind(value: object) -> Iterator[Path]:
    """Where a function or an object's class is defined, and those of the values that are bound to it."""
    if isinstance(value, partial):
        for part in (value.func, *value.args, *value.keywords.values()):
            yield from _files_behind(part)
        return
    if ismethod(value):
        value = value.__self__
    definition = unwrap(value) if isroutine(value) or isinstance(value, type) else type(value)
    file = getattr(modules.get(definition.__module__), "__file__", None)  # A notebook has none.
    if file and Path(file).is_file() and not is_library(Path(file)):
        yield Path(file)


def _places_of(*sources: str) -> Iterator[Path]:
    for source in sources:
        if Path(source).is_absolute() or Path(source).is_file():
            yield Path(source)
        elif spec := find_spec(source):
            yield from map(Path, spec.submodule_search_locations or [spec.origin or ""])
        else:
            raise ModuleNotFoundError(f"Job.code names {source!r}, which is neither a module nor a file")
