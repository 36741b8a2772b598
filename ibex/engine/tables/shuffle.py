"""Moves rows between the partitions of a frame, by way of Dask's shuffle.

That copies every column several times. So what it is given to move are parcels, each with the compressed rows
that one partition has for another. A parcel's tag says which table they belong to.

With a parcel for each pair of partitions, their number would grow with the square of the rows. So in a wide
shuffle a row travels in hops: first to a block of partitions, and then within that block.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa

from ibex.engine.tables.frames import from_bytes, to_bytes

MOST_PARCELS = 256  # That a partition makes of one table, in one hop.
PARCELS = pd.DataFrame({"number": 0, "tag": 0, "rows": pd.Series(dtype=object)})
_DESTINATION = "_destination"


@dataclass(frozen=True)
class Route:
    """The hops that are left on the way to one of `width` partitions."""

    width: int
    blocks: tuple[int, ...]  # After each hop, a row is in the block of this size that holds its destination.

    @classmethod
    def to(cls, width: int) -> "Route":
        hops = next(hops for hops in count(1) if MOST_PARCELS**hops >= width)
        parcels = next(parcels for parcels in count(1) if parcels**hops >= width)
        return cls(width, tuple(parcels**hop for hop in reversed(range(hops))))

    def pack(self, rows: pa.Table, destinations: np.ndarray, sender: int, tag: int = 0) -> pd.DataFrame:
        """The parcels of partition number `sender` for the next hop."""
        numbers, block = destinations.astype(np.int64), self.blocks[0]
        if block > 1:
            rows = rows.append_column(_DESTINATION, pa.array(numbers, pa.int32()))
            starts = numbers - numbers % block
            numbers = starts + sender % np.minimum(block, self.width - starts)
        counts = np.bincount(numbers)
        # numpy sorts narrow integers in linear time.
        rows = rows.take(np.argsort(numbers.astype(np.min_scalar_type(self.width)), kind="stable"))
        bounds = pairwise([0, *counts[counts > 0].cumsum()])
        tables = [rows.slice(start, stop - start) for start, stop in bounds]
        return pd.DataFrame({"number": np.flatnonzero(counts), "tag": tag, "rows": wrapped(tables)})

    def deliver(self, parcels: dd.DataFrame) -> dd.DataFrame:
        """Take what `pack` made to its destinations."""
        if self.width == 1:
            return parcels.repartition(npartitions=1)
        moved = parcels.set_index("number", divisions=list(range(self.width + 1))).clear_divisions()
        if len(self.blocks) == 1:
            return moved
        onward = Route(self.width, self.blocks[1:])
        return onward.deliver(moved.map_partitions(_repacked, onward, meta=PARCELS, enforce_metadata=False))


def wrapped(tables: Sequence[pa.Table]) -> pd.Series:
    return pd.Series([to_bytes(table).to_pybytes() for table in tables], dtype=object)


def unwrapped(parcels: pd.DataFrame, tag: int = 0) -> list[pa.Table]:
    return [from_bytes(parcel) for parcel in parcels.loc[parcels["tag"] == tag, "rows"]]


def _repacked(parcels: pd.DataFrame, route: Route) -> pd.DataFrame:
    repacked = [PARCELS]
    for tag in parcels["tag"].unique():
        rows = pa.concat_tables(unwrapped(parcels, tag)).combine_chunks()
        destinations, sender = rows[_DESTINATION].to_numpy(), int(parcels.index[0])
        repacked.append(route.pack(rows.drop_columns(_DESTINATION), destinations, sender, tag))
    return pd.concat(repacked, ignore_index=True)
