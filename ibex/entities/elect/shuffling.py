"""Steps of the graph: work on each partition, and move rows between partitions."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa

from ibex.engine.frames import from_bytes, to_bytes

Keep = Callable[[dd.DataFrame], dd.DataFrame]


def each(function: Callable[..., pd.DataFrame], *frames: dd.DataFrame, **keywords: Any) -> dd.DataFrame:
    """Apply a function to the matching partitions of the frames. A frame of one partition matches all."""
    meta = function(*(frame._meta for frame in frames), **keywords)
    return dd.map_partitions(function, *frames, meta=meta, enforce_metadata=False, **keywords)


def regrouped(frame: dd.DataFrame, column: str, width: int) -> dd.DataFrame:
    """Move each row to the partition numbered `column` modulo `width`."""
    return regrouped_together([frame], column, width)[0]


def regrouped_together(frames: Sequence[dd.DataFrame], column: str, width: int) -> list[dd.DataFrame]:
    """One shuffle for all the frames, so that none waits in memory for another.

    Dask's shuffle copies every column several times. So what it moves are parcels, each with the compressed
    rows that one partition has for another.
    """
    if width == 1:
        return [frame.repartition(npartitions=1) if frame.npartitions > 1 else frame for frame in frames]
    parcels = [each(_packed, frame, column=column, width=width, tag=tag) for tag, frame in enumerate(frames)]
    moved = dd.concat(parcels).set_index("number", divisions=list(range(width + 1))).clear_divisions()
    return _contents(moved, frames)


def computed_together(frames: Sequence[dd.DataFrame], keep: Keep) -> list[dd.DataFrame]:
    """Compute frames that share their work. Dask would finish one first, and hold that work for the next."""
    *others, last = _contents(keep(each(_bundled, *frames)), frames)
    return [*map(keep, others), last]


def _contents(parcels: dd.DataFrame, frames: Sequence[dd.DataFrame]) -> list[dd.DataFrame]:
    schemas = [_arrow(frame._meta).schema for frame in frames]
    return [each(_unpacked, parcels, schema=schema, tag=tag) for tag, schema in enumerate(schemas)]


def _bundled(*partitions: pd.DataFrame) -> pd.DataFrame:
    parcels = {tag: to_bytes(_arrow(rows)).to_pybytes() for tag, rows in enumerate(partitions) if len(rows)}
    return pd.DataFrame(
        {"tag": np.array(list(parcels), int), "rows": pd.Series(parcels.values(), dtype=object)}
    )


def _packed(rows: pd.DataFrame, column: str, width: int, tag: int) -> pd.DataFrame:
    numbers = (rows[column].to_numpy() % width).astype(np.min_scalar_type(width))
    counts = np.bincount(numbers, minlength=width)
    table = _arrow(rows).take(np.argsort(numbers, kind="stable"))
    bounds = pairwise([0, *counts[counts > 0].cumsum()])
    parcels = [to_bytes(table.slice(start, stop - start)).to_pybytes() for start, stop in bounds]
    return pd.DataFrame(
        {"number": np.flatnonzero(counts), "tag": tag, "rows": pd.Series(parcels, dtype=object)}
    )


def _unpacked(parcels: pd.DataFrame, schema: pa.Schema, tag: int) -> pd.DataFrame:
    tables = [from_bytes(parcel) for parcel in parcels.loc[parcels["tag"] == tag, "rows"]]
    return pa.concat_tables(tables or [schema.empty_table()]).combine_chunks().to_pandas(use_threads=False)


def _arrow(rows: pd.DataFrame) -> pa.Table:
    return pa.table({column: pa.array(rows[column]) for column in rows})
