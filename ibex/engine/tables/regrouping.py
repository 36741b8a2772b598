"""Steps of the graph: work on each partition, and move rows between partitions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.dataframe.utils import make_meta

from ibex.engine.tables.shuffle import Route, unwrapped, wrapped

Join = Callable[..., Sequence[pd.DataFrame]]
Keep = Callable[[dd.DataFrame], dd.DataFrame]


def each(function: Callable[..., pd.DataFrame], *frames: dd.DataFrame, **keywords: Any) -> dd.DataFrame:
    """Apply a function to the matching partitions of the frames. A frame of one partition matches all."""
    meta = function(*map(make_meta, frames), **keywords)
    return dd.map_partitions(function, *frames, meta=meta, enforce_metadata=False, **keywords)


def regrouped(frame: dd.DataFrame, column: str, width: int) -> dd.DataFrame:
    """Move each row to the partition numbered `column` modulo `width`."""
    if width == 1:
        return frame.repartition(npartitions=1)
    return each(_unpacked, _moved([frame], column, width), schema=_arrow(make_meta(frame)).schema, tag=0)


def joined(
    join: Join, frames: Sequence[dd.DataFrame], column: str, width: int, keep: Keep
) -> list[dd.DataFrame]:
    """Regroup the frames, and make several new ones of their matching partitions.

    It is one shuffle and one task a partition, and its results are kept on disk. Were they separate
    branches, Dask would finish one first, and hold all that it shares with the next.
    """
    schemas = [_arrow(make_meta(frame)).schema for frame in frames]
    results = keep(each(_join_parcels, _moved(frames, column, width), join=join, schemas=schemas))
    *others, last = (
        each(_unpacked, results, schema=_arrow(empty).schema, tag=tag)
        for tag, empty in enumerate(join(*map(make_meta, frames)))
    )
    return [*map(keep, others), last]


def _moved(frames: Sequence[dd.DataFrame], column: str, width: int) -> dd.DataFrame:
    # Fewer senders make fewer parcels.
    frames = [frame.repartition(npartitions=min(frame.npartitions, width)) for frame in frames]
    route = Route.to(width)
    parcels = [each(_packed, frame, column=column, route=route, tag=tag) for tag, frame in enumerate(frames)]
    return route.deliver(dd.concat(parcels))


def _packed(
    rows: pd.DataFrame, column: str, route: Route, tag: int, partition_info: Mapping[str, int] | None = None
) -> pd.DataFrame:
    sender = partition_info["number"] if partition_info else 0
    return route.pack(_arrow(rows), rows[column].to_numpy() % route.width, sender, tag)


def _join_parcels(parcels: pd.DataFrame, join: Join, schemas: Sequence[pa.Schema]) -> pd.DataFrame:
    results = join(*(_unpacked(parcels, schema, tag) for tag, schema in enumerate(schemas)))
    tags = np.flatnonzero([len(rows) for rows in results])
    return pd.DataFrame({"tag": tags, "rows": wrapped([_arrow(results[tag]) for tag in tags.tolist()])})


def _unpacked(parcels: pd.DataFrame, schema: pa.Schema, tag: int) -> pd.DataFrame:
    tables = unwrapped(parcels, tag) or [schema.empty_table()]
    return pa.concat_tables(tables).combine_chunks().to_pandas(use_threads=False)


def _arrow(rows: pd.DataFrame) -> pa.Table:
    return pa.table({column: pa.array(rows[column]) for column in rows})
