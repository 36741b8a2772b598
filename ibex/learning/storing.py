"""A model's file: plain arrays and a format number, so that loading one never runs code."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ibex.errors import UsageError
from ibex.support.format_numbers import require_format

Arrays = Mapping[str, Any]  # A model's parts are nested, and a file joins their names with dots.

MAX_BYTES = 100_000_000  # Unpacked: many times the largest shipped model.


def save_arrays(path: Path, format_number: int, arrays: Arrays) -> None:
    packed = io.BytesIO()
    np.savez_compressed(packed, format=format_number, **dict(_flat(arrays)))
    path.write_bytes(packed.getvalue())


@contextmanager
def stored_arrays(path: Path, what: str, newest: int, oldest: int | None = None) -> Iterator[Arrays]:
    """An array that the caller misses, or finds misshapen, counts as damage to the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise UsageError(f"{path}: a model may hold at most {MAX_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as flat:
            if (found := flat["format"].item()) not in range(oldest or newest, newest):
                require_format(path, found, newest, "train it again, or upgrade ibex")
            yield _nested(flat)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror or error}") from error
    except (KeyError, ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise UsageError(f"{path}: not {what}, or a damaged one") from error


def _flat(arrays: Arrays, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, part in arrays.items():
        if isinstance(part, Mapping):
            yield from _flat(part, f"{prefix}{name}.")
        else:
            yield prefix + name, part


def _nested(flat: Arrays) -> Arrays:
    top: dict[str, Any] = {}
    for key, array in flat.items():
        *outer, name = key.split(".")
        holder = top
        for each in outer:
            holder = holder.setdefault(each, {})
        holder[name] = array
    return top
