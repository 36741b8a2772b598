"""ibex's shuffle and sort beside Dask's own, and a shuffle as wide as a whole crawl's. All on two workers."""

import resource
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.dataframe.utils import make_meta

from benchmarks.measure import Check, call, run
from benchmarks.speed.bench import Bench
from benchmarks.speed.reductions import generate, reduce
from ibex.engine import Cluster, Parts, Table
from ibex.engine.cluster import connect
from ibex.engine.tables.regrouping import Join, Keep, _arrow, _unpacked, each, regrouped
from ibex.engine.tables.shuffle import wrapped
from ibex.entities.elect import graph
from ibex.entities.harvesting import harvest_job
from ibex.entities.schemas import CANDIDATE_ROWS

# Enough for either to finish.
CLUSTER = Cluster(workers=2, worker_memory="8GB")
CRAWL_PARTITIONS = 2300  # Of a million rows each.
COUNTS = pa.schema([("rows", pa.int64())])


def _count(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"rows": [len(rows)]})


def _dask_regrouped(rows: dd.DataFrame, column: str, width: int) -> dd.DataFrame:
    if width == 1:
        return rows.repartition(npartitions=1)
    if column == "origin":  # These rows must go back to the partition of that number.
        return each(
            pd.DataFrame.reset_index,
            rows.set_index(column, divisions=list(range(width + 1))).clear_divisions(),
        )
    return rows.shuffle(column, npartitions=width, ignore_index=True)


def _join_and_wrap(*frames: pd.DataFrame, join: Join) -> pd.DataFrame:
    results = {tag: _arrow(rows) for tag, rows in enumerate(join(*frames)) if len(rows)}
    return pd.DataFrame({"tag": np.array(list(results), int), "rows": wrapped(list(results.values()))})


def _dask_joined(
    join: Join, frames: list[dd.DataFrame], column: str, width: int, keep: Keep
) -> list[dd.DataFrame]:
    results = keep(
        each(_join_and_wrap, *(_dask_regrouped(rows, column, width) for rows in frames), join=join)
    )
    empties = enumerate(join(*map(make_meta, frames)))
    *others, last = (each(_unpacked, results, schema=_arrow(empty).schema, tag=tag) for tag, empty in empties)
    return [*map(keep, others), last]


def _reductions(whose: str, folder: str, out: str) -> None:
    if whose == "Dask":
        graph.regrouped, graph.joined = _dask_regrouped, _dask_joined
    reduce(Path(folder), Path(out), Cluster(workers=2, worker_memory="2GB"))


def _sort(whose: str, folder: str, out: str) -> None:
    def tables(parts: Parts) -> dict[str, Table]:
        rows = parts.read("candidates")
        if whose == "ibex":
            return {"rows": Table(rows, CANDIDATE_ROWS, ["entity"])}
        rows.sort_values(CANDIDATE_ROWS.names).to_parquet(
            f"{out}/sorted", compression="zstd", write_index=False
        )
        return {"rows": Table(dd.from_pandas(COUNTS.empty_table().to_pandas()), COUNTS)}

    reduce(Path(folder), Path(out), CLUSTER, replace(harvest_job("isbn"), reduce=tables, tables=["rows"]))


def beside_dask(bench: Bench) -> Iterator[Check]:
    rows = bench.scaled(10_000_000)
    folder = bench.kept(f"rows-{rows}", partial(generate, rows=rows))
    for (label, step), whose in product(
        [("Reductions, {}'s shuffle", _reductions), ("{}'s sort", _sort)], ("ibex", "Dask")
    ):
        measured = run(call(step, whose, folder, bench.out()))
        yield Check(f"{label.format(whose)}: CPU seconds", measured.cpu_seconds)
        yield Check(f"{label.format(whose)}: largest process, MB", measured.peak_process_mb)


def _row_for_each(number: int, width: int) -> pd.DataFrame:
    return pd.DataFrame({"to": np.arange(width), "from": number})


def _shuffle_widely(width: int) -> None:
    with (
        connect(CLUSTER, "", ["ibex.engine.tables.writing"]),
        dask.config.set({"dataframe.convert-string": False}),
    ):
        rows = dd.from_map(_row_for_each, range(width), width=width)
        counts = each(_count, regrouped(rows, "to", width)).compute()["rows"]
    print(counts.sum(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)


def as_wide_as_a_crawl(bench: Bench) -> Iterator[Check]:
    """Every partition has a row for every other, so this is the cost of the pieces alone."""
    for width in bench.scaled(CRAWL_PARTITIONS // 4), bench.scaled(CRAWL_PARTITIONS):
        measured, label = run(call(_shuffle_widely, width)), f"{width:,} partitions"
        rows, driver_mb = map(float, measured.stdout.split())
        yield Check(f"{label}: rows miscounted", abs(rows - width**2), 0, at_least=False)
        yield Check(f"{label}: CPU seconds", measured.cpu_seconds)
        yield Check(f"{label}: driver and scheduler, MB", driver_mb, 8000, at_least=False)
