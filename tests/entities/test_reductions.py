"""The reductions on generated rows with heavy skew."""

from collections import defaultdict
from functools import wraps

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from benchmarks.skewed_rows import CANDIDATES_A_PAGE, HOT_ID, title_of
from benchmarks.speed.reductions import generate, reduce
from ibex.engine import Cluster
from ibex.engine import lifecycle as run
from ibex.engine.resume import spans
from ibex.engine.tables import shuffle
from ibex.engine.tables.regrouping import regrouped
from ibex.entities.elect import by_id, counts, graph

ROWS = 320_000
PAGES = ROWS // CANDIDATES_A_PAGE


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    generate(folder, ROWS)
    return folder


@pytest.fixture
def small_partitions(monkeypatch):
    monkeypatch.setattr(graph, "GROUP_ROWS", 4000)
    monkeypatch.setattr(graph, "PARTITION_ROWS", 20_000)
    monkeypatch.setattr(spans, "PARTITION_BYTES", 1)
    monkeypatch.setattr(shuffle, "MOST_PARCELS", 4)


def check_entities(out):
    entities, mentions = (pd.read_parquet(out / name) for name in ("entities", "mentions"))
    counted = mentions.groupby("id").agg(pages=("url", "nunique"), domains=("domain", "nunique"))
    pd.testing.assert_frame_equal(entities.set_index("id")[["pages", "domains"]], counted)
    assert entities["name"].tolist() == [title_of(each) for each in entities["id"]]
    assert len(mentions) == PAGES
    assert counted.at[HOT_ID, "pages"] > PAGES / 3


def test_no_step_gets_a_whole_large_site_name_or_id(rows, tmp_path, monkeypatch, small_partitions):
    sizes = defaultdict(list)

    def watch(module, name):
        function = getattr(module, name)

        @wraps(function)
        def watched(partition, *arguments, **keywords):
            sizes[name].append(len(partition))
            return function(partition, *arguments, **keywords)

        monkeypatch.setattr(module, name, watched)

    limits = {
        (graph, "learn_from_site"): ROWS / 6,  # One site has half the rows.
        (graph, "learn_from_name"): ROWS / 6,  # One name has a quarter.
        (by_id, "rank_names"): ROWS / 6,  # One ID has two fifths.
        (counts, "pages_by_site"): PAGES / 4,
        (counts, "counts_by_entity"): PAGES / 4,
        (counts, "counted_ids"): PAGES / 4,
    }
    for step in limits:
        watch(*step)
    reduce(rows, tmp_path, Cluster())
    check_entities(tmp_path)
    assert [name for (_, name), limit in limits.items() if not 0 < max(sizes[name]) < limit] == []


def test_on_real_workers(rows, tmp_path, monkeypatch, small_partitions):
    monkeypatch.setattr(run, "SMALL_REDUCTION", 0)
    monkeypatch.setattr(graph, "PARTITION_ROWS", 100_000)
    reduce(rows, tmp_path, Cluster(workers=2))
    check_entities(tmp_path)


@pytest.mark.parametrize("width", [1, 2, 3, 40])
def test_each_row_goes_to_the_partition_of_its_number(width, monkeypatch):
    monkeypatch.setattr(shuffle, "MOST_PARCELS", 4)
    numbers = np.array([0, 1, 2, 2, 39, 2**64 - 1], np.uint64)
    rows = pd.DataFrame({"to": numbers, "text": ["a", None, "ü", "", "e", "f"]})
    with dask.config.set({"dataframe.convert-string": False, "dataframe.shuffle.method": "tasks"}):
        partitions = dask.compute(*regrouped(dd.from_pandas(rows, 3), "to", width).to_delayed())
    assert len(partitions) == width
    assert all((partition["to"] % width == number).all() for number, partition in enumerate(partitions))
    moved = pd.concat(partitions).sort_values(["to", "text"], ignore_index=True)
    pd.testing.assert_frame_equal(moved, rows.sort_values(["to", "text"], ignore_index=True))
