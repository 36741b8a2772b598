"""Small bridges between Dask frames, plain values and scratch files."""

import pickle
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa

from ibex.engine.store import Store

# Runs frames made by `collect` as one graph, and returns each one's values.
Compute = Callable[[list[dd.DataFrame]], list[list[Any]]]
_FAST = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


class Opaque:
    """A function that Dask names without hashing all that it holds."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._token = function, uuid.uuid4().hex

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    def __dask_tokenize__(self) -> str:
        return self._token


def from_items(load: Callable[[Any], pd.DataFrame], items: Sequence[Any], meta: pd.DataFrame) -> dd.DataFrame:
    """A frame with one partition for each item."""
    # As bytes, or Dask would search every item for references to other tasks.
    packed = [pickle.dumps(item) for item in items]
    return dd.from_map(Opaque(partial(_load, load)), packed, meta=meta, label="read", enforce_metadata=False)


def collect(frame: dd.DataFrame, function: Callable[[pd.DataFrame], Any]) -> dd.DataFrame:
    """A frame that holds one small value for each partition."""
    meta = pd.DataFrame({"value": pd.Series(dtype=object)})
    return frame.map_partitions(Opaque(partial(_store, function)), meta=meta, enforce_metadata=False)


def values_of(collected: pd.DataFrame) -> list[Any]:
    return [pickle.loads(value) for value in collected["value"]]


def _load(load: Callable[[Any], pd.DataFrame], item: bytes) -> pd.DataFrame:
    return load(pickle.loads(item))


def _store(function: Callable[[pd.DataFrame], Any], partition: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"value": [pickle.dumps(function(partition))]})


def to_bytes(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=_FAST) as writer:
        writer.write_table(table)
    return sink.getvalue()


def from_bytes(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


def write_arrow(file: Store, table: pa.Table) -> None:
    with file.open("wb") as sink:
        sink.write(to_bytes(table))


def read_arrow(file: Store) -> pa.Table:
    with file.open() as source:
        return from_bytes(source.read())
