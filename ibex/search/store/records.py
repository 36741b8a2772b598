"""JSON records by number: one file of them, and one of where each ends."""

import mmap
import re
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import orjson

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_SECOND_STRING = re.compile(rb"\[%b,(%b)" % (_STRING, _STRING))


class RecordWriter:
    def __init__(self, path: Path) -> None:
        self._path, self._file = path, path.open("wb", buffering=1 << 20)
        self._ends = array("q", [0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._file:
            self._file.write(b"\n")  # An empty file cannot be mapped.
        np.save(self._path.with_suffix(".npy"), np.asarray(self._ends))

    def add(self, record: object) -> None:
        """An empty record takes no room, and is read back as an empty list."""
        self._ends.append(self._ends[-1] + (self._file.write(orjson.dumps(record)) if record else 0))


class Records:
    def __init__(self, path: Path) -> None:
        self._ends = memoryview(load_array(path.with_suffix(".npy")))
        self._data = map_file(path)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> Any:
        data = self._data[self._ends[number] : self._ends[number + 1]]
        return orjson.loads(data) if data else []

    def second_strings(self, numbers: Iterable[int]) -> list[str]:
        """Of records that start with two strings. The rest of each, which may be long, is not read."""
        data, ends, match = self._data, self._ends, _SECOND_STRING.match
        return orjson.loads(b"[%b]" % b",".join([match(data, ends[n])[1] for n in numbers]))  # type: ignore[index]

    def filled(self) -> list[int]:
        return np.flatnonzero(np.diff(self._ends)).tolist()

    def release(self) -> None:
        """Let go of the pages that were read, so that a pass over a large file holds little of it."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self._data.madvise(mmap.MADV_DONTNEED)


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def load_array(path: Path) -> Any:
    return np.asarray(np.load(path, mmap_mode="r"))
