"""The order of a table's rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def sort_order(rows: pa.Table, keys: Sequence[str]) -> np.ndarray:
    """Row numbers in ascending order of the keys. Text is ordered by its UTF-8 bytes, and nulls come last."""
    return pc.sort_indices(rows, [(key, "ascending") for key in keys]).to_numpy()
