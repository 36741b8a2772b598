"""Steps of the graph: work on each partition, and move rows between partitions.

Dask's shuffle copies every column several times. So what it moves are parcels, each with the compressed rows
that one partition has for another. A parcel's tag says which frame they belong to.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa

from ibex.engine.frames import from_bytes, to_bytes

Join = Callable[..., Sequence[pd.DataFrame]]
Keep = Callable[[dd.DataFrame], dd.DataFrame]


def each(function: Callable[..., pd.DataFrame], *frames: dd.DataFrame, **keywords: Any) -> dd.DataFrame:
    """Apply a function to the matching partitions of the frames. A frame of one partition matches all."""
    meta = function(*(frame._meta for frame in frames), **keywords)
    return dd.map_partitions(function, *frames, meta=meta, enforce_metadata=False, **keywords)


def regrouped(frame: dd.DataFrame, column: str, width: int) -> dd.DataFrame:
    """Move each row to the partition numbered `column` modulo `width`."""
    if width == 1:
        return frame.repartition(npartitions=1)
    return each(_unpacked, _moved([frame], column, width), schema=_arrow(frame._meta).schema, tag=0)


def joined(
    join: Join, frames: Sequence[dd.DataFrame], column: str, width: int, keep: Keep
) -> list[dd.DataFrame]:
    """Regroup the frames, and make several new ones of their matching partitions.

    It is one shuffle and one task a partition, and its results are kept on disk. Were they separate
    branches, Dask would finish one first, and hold all that it shares with the next.
    """
    schemas = [_arrow(frame._meta).schema for frame in frames]
    results = keep(each(_join_parcels, _moved(frames, column, width), join=join, schemas=schemas))
    *others, last = (
        each(_unpacked, results, schema=_arrow(empty).schema, tag=tag)
        for tag, empty in enumerate(join(*(frame._meta for frame in frames)))
    )
    return [*map(keep, others), last]


def _moved(frames: Sequence[dd.DataFrame], column: str, width: int) -> dd.DataFrame:
    # Fewer senders make fewer parcels.
    frames = [frame.repartition(npartitions=min(frame.npartitions, width)) for frame in frames]
    parcels = dd.concat(
        [each(_packed, frame, column=column, width=width, tag=tag) for tag, frame in enumerate(frames)]
    )
    if width == 1:
        return parcels.repartition(npartitions=1)
    return parcels.set_index("number", divisions=list(range(width + 1))).clear_divisions()


def _packed(rows: pd.DataFrame, column: str, width: int, tag: int) -> pd.DataFrame:
    numbers = (rows[column].to_numpy() % width).astype(np.min_scalar_type(width))
    counts = np.bincount(numbers, minlength=width)
    table = _arrow(rows).take(np.argsort(numbers, kind="stable"))
    bounds = pairwise([0, *counts[counts > 0].cumsum()])
    parcels = _parcels([table.slice(start, stop - start) for start, stop in bounds])
    return pd.DataFrame({"number": np.flatnonzero(counts), "tag": tag, "rows": parcels})


def _join_parcels(parcels: pd.DataFrame, join: Join, schemas: Sequence[pa.Schema]) -> pd.DataFrame:
    results = join(*(_unpacked(parcels, schema, tag) for tag, schema in enumerate(schemas)))
    tags = np.flatnonzero([len(rows) for rows in results])
    return pd.DataFrame({"tag": tags, "rows": _parcels([_arrow(results[tag]) for tag in tags.tolist()])})


def _parcels(tables: Sequence[pa.Table]) -> pd.Series:
    return pd.Series([to_bytes(table).to_pybytes() for table in tables], dtype=object)


def _unpacked(parcels: pd.DataFrame, schema: pa.Schema, tag: int) -> pd.DataFrame:
    tables = [from_bytes(parcel) for parcel in parcels.loc[parcels["tag"] == tag, "rows"]]
    return pa.concat_tables(tables or [schema.empty_table()]).combine_chunks().to_pandas(use_threads=False)


def _arrow(rows: pd.DataFrame) -> pa.Table:
    return pa.table({column: pa.array(rows[column]) for column in rows})
