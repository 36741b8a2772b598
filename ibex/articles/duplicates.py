"""Exact and near copies among the pages of a run, by MinHash.

A page's sketch has one byte for each of 64 groups of its text's runs of characters. Two sketches agree in
about the share of runs that their texts have in common. Pages that agree in a whole band of bytes meet in one
partition, where each is compared with the first of them.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from xxhash import xxh3_128_digest

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd

    from ibex.engine import Parts

LEAST_AGREEMENT = 0.8
_GROUPS, _BAND = 64, 6  # Bytes.
_RUN = 24  # Bytes of text: about four words.
_SHORTEST = 400  # Bytes. In a shorter text every word matters, so only its exact copies count.
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93, 0xC2B2AE3D27D4EB4F], np.uint64)
_ROW_BITS = 32


def sketch_of(content: str) -> bytes | None:
    text = content.encode(errors="replace").lower().translate(None, b" \t\n")
    if len(text) < _SHORTEST:
        return xxh3_128_digest(text) * (_GROUPS // 16) if text else None
    eights = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
    count = len(text) - _RUN + 1
    hashes = np.zeros(count, np.uint64)
    for place, mixer in enumerate(_MIXERS):
        hashes ^= eights[8 * place : 8 * place + count]
        hashes *= mixer
        hashes ^= hashes >> np.uint64(29)
    least = np.full(_GROUPS, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, (hashes & np.uint64(_GROUPS - 1)).view(np.int64), hashes)
    return (least >> np.uint64(8)).astype(np.uint8).tobytes()


def with_duplicates(parts: Parts, part: str) -> dd.DataFrame:
    """The rows in their order, with `duplicate_of` for `sketch`. Only sketches and addresses are shuffled."""
    from ibex.engine.tables.regrouping import each, regrouped

    rows = parts.read(part)
    bands = regrouped(each(_bands, parts.read(part, ["url", "sketch"])), "band", rows.npartitions)
    copies = regrouped(each(_copies, bands), "partition", rows.npartitions)
    # Kept first, or Dask would load every text while it waits for the shuffles.
    return each(_marked, rows, parts.keep(copies) if rows.npartitions > 1 else copies)


def _bytes_of(sketches: pd.Series) -> np.ndarray:
    return np.frombuffer(b"".join(sketches), np.uint8).reshape(-1, _GROUPS)


def _bands(pages: pd.DataFrame, partition_info: Mapping[str, int] | None = None) -> pd.DataFrame:
    """A row for each band of a page. One more is of the whole sketch, so that exact copies always meet."""
    import pandas as pd
    import pyarrow as pa

    rows = np.flatnonzero(pages["sketch"].notna())
    mixed = _bytes_of(pages["sketch"].iloc[rows]) * _MIXERS[0] ** np.arange(1, _GROUPS + 1, dtype=np.uint64)
    bands = np.add.reduceat(mixed, np.arange(0, _GROUPS, _BAND), axis=1)
    bands[:, -1] = mixed.sum(axis=1)
    rows = rows.repeat(bands.shape[1])
    number = partition_info["number"] if partition_info else 0
    banded = pages.astype({"sketch": pd.ArrowDtype(pa.binary())}).iloc[rows]
    return banded.assign(band=bands.ravel() >> np.uint64(8), place=rows + (number << _ROW_BITS))


def _copies(bands: pd.DataFrame) -> pd.DataFrame:
    import pandas as pd

    bands = bands[bands["band"].duplicated(keep=False)].sort_values(["band", "place"])
    numbers, places, sketches = np.arange(len(bands)), bands["place"].to_numpy(), _bytes_of(bands["sketch"])
    first = np.maximum.accumulate(numbers * ~bands["band"].duplicated().to_numpy())
    is_copy = ((sketches == sketches[first]).mean(axis=1) >= LEAST_AGREEMENT) & (places > places[first])
    copies, originals = places[is_copy], first[is_copy]
    columns = {"partition": copies >> _ROW_BITS, "row": copies & ((1 << _ROW_BITS) - 1)}
    return pd.DataFrame(columns | {"original": places[originals], "url": bands["url"].array[originals]})


def _marked(pages: pd.DataFrame, copies: pd.DataFrame) -> pd.DataFrame:
    earliest = copies.sort_values("original").drop_duplicates("row").set_index("row")["url"]
    return pages.drop(columns="sketch").assign(duplicate_of=earliest.reindex(range(len(pages))).array)
