"""Group by name: a real name belongs to one identifier, or to a few editions. "Add to cart" does not."""

import numpy as np
import pandas as pd

from ibex.entities.elect.arrays import chances, firsts, mixed, totals


def learn_from_name(rows: pd.DataFrame) -> pd.DataFrame:
    """Add how many more things have the name on other sites. It counts against a name as far as its page is in doubt."""
    group = rows["group"].to_numpy()
    families, entities = (
        totals(group, firsts(mixed(group, rows[column]))) for column in ("family", "entity")
    )
    elsewhere = np.maximum(1, np.minimum(families, entities) / rows["families"].to_numpy())
    shared = np.log2(elsewhere) * (1 - chances(rows["score"].to_numpy()))
    return rows.assign(shared=shared).drop(columns=["group", "family", "families"])
