import numpy as np
import pyarrow as pa
import pytest

from ibex.engine.tables.shuffle import MOST_PARCELS, Route, unwrapped


@pytest.mark.parametrize("width", [2, MOST_PARCELS, MOST_PARCELS + 1, 2300, 10_000, 70_001])
def test_a_partition_makes_few_parcels_however_wide_the_shuffle(width):
    """Follows the fullest parcel of a partition that has a row for every other."""
    route, sender = Route.to(width), width - 1
    rows = pa.table({"to": np.arange(width)})
    for hop in range(len(route.blocks)):
        parcels = Route(width, route.blocks[hop:]).pack(rows.select(["to"]), rows["to"].to_numpy(), sender)
        assert len(parcels) <= MOST_PARCELS and parcels["number"].max() < width
        sender, rows = max(zip(parcels["number"], unwrapped(parcels), strict=True), key=lambda to: len(to[1]))
    assert rows.to_pydict() == {"to": [sender]}


def test_the_first_hop_spreads_rows_over_all_partitions():
    width = 300
    route, rows = Route.to(width), pa.table({"to": np.arange(width)})
    received = np.zeros(width)
    for sender in range(width):
        parcels = route.pack(rows, np.arange(width), sender)
        received[parcels["number"]] += [len(table) for table in unwrapped(parcels)]
    assert 0.9 * width < received.min() <= received.max() < 1.1 * width
