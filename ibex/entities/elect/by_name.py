"""Group by name: a real name belongs to one identifier, or to a few editions. "Add to cart" does not."""

import numpy as np
import pandas as pd

from ibex.entities.elect.arrays import chances, firsts, mixed, totals


def learn_from_name(rows: pd.DataFrame) -> pd.DataFrame:
    """Add how many things on other sites have the name. It counts as far as the name's page is in doubt."""
    group = rows["group"].to_numpy()
    families, entities = (
        totals(group, firsts(mixed(group, rows[column]))) for column in ("family", "entity")
    )
    elsewhere = np.maximum(1, np.minimum(families, entities) / rows["families"].to_numpy())
    shared = np.log2(elsewhere) * (1 - chances(rows["score"].to_numpy()))
    return rows.assign(shared=shared).drop(columns=["group", "family", "families"])
