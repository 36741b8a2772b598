"""Which offers go when a harvest forgets an identifier."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

COLUMNS = ("type", "id", "name", "sku", "brand", "image")


def forgotten_offers(
    rows: pa.Table,
    are_forgotten: Callable[[str, Sequence[str]], np.ndarray],
    holds_trace: Callable[[pa.ChunkedArray], np.ndarray],
) -> np.ndarray:
    """Its own, and those that spell it out: a shop may use a barcode as its SKU."""
    is_erased = np.zeros(len(rows), bool)
    for kind in rows["type"].unique().drop_null().to_pylist():
        places = np.flatnonzero(pc.equal(rows["type"], kind).fill_null(False).to_numpy())
        is_erased[places] = are_forgotten(kind, rows["id"].take(places).to_pylist())
    for column in COLUMNS[2:]:
        is_erased |= holds_trace(rows[column])
    return is_erased
