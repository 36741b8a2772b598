import random
from dataclasses import replace

import dask.dataframe as dd
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ibex.engine import Job, RunOptions, Table, map_shards, write_table
from ibex.engine.store import Store
from ibex.engine.tables.writing import Layout, _save
from tests.engine.jobs import JOB, WORDS, shard

pytestmark = pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")  # About fastparquet.

SCHEMA = pa.schema(
    {
        "url": pa.string(),
        "tags": pa.list_(pa.string()),
        "size": pa.int64(),
        "score": pa.float64(),
        "ok": pa.bool_(),
    }
)
ROWS = [("a", ["x", "y\ud83d"], 1, 0.5, True), ("b\udcff", [], None, None, None), ("c", None, 3, 1.0, False)]
READERS = {
    "pyarrow": lambda path: pd.read_parquet(path, engine="pyarrow"),
    "fastparquet": lambda path: pd.read_parquet(path, engine="fastparquet"),
    "dask": lambda path: dd.read_parquet(path).compute(),
    "duckdb": lambda path: duckdb.sql(f"select * from '{path}/**/*.parquet'").df(),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    def reduce(parts):
        rows, none = parts.read("rows"), parts.read("none")
        return {
            "rows": Table(parts.keep(rows), SCHEMA, ["url"]),
            "none": Table(parts.keep(none), SCHEMA, ["url"]),
            "typed": Table(rows.assign(type="b"), SCHEMA, ["url"], "type", ["a", "b"]),
            "typed_none": Table(none.assign(type="b"), SCHEMA, ["url"], "type", ["a", "b"]),
        }

    def extract(page, counters):
        return [("rows", row) for row in ROWS]

    folder = tmp_path_factory.mktemp("tables")
    job = Job(
        "rows",
        extract,
        {"rows": SCHEMA, "none": SCHEMA},
        reduce,
        tables=("rows", "none", "typed", "typed_none"),
    )
    map_shards(job, shard(folder / "a.warc.gz", "page"), folder / "out")
    write_table(folder / "out/direct", [ROWS[:1], [], ROWS[1:]], SCHEMA)
    write_table(folder / "out/direct_none", [], SCHEMA)
    return folder / "out"


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("table", ["rows", "typed", "direct"])
def test_every_reader_opens_a_table(out, reader, table):
    frame = READERS[reader](str(out / table))
    assert list(frame["url"]) == ["a", "b\ufffd", "c"]
    assert list(frame["size"].dropna()) == [1, 3]
    if reader != "dask":  # Which makes text of lists unless it is told otherwise.
        assert [list(tags) for tags in frame["tags"][:2]] == [["x", "y\ufffd"], []]
    if table == "typed":
        assert list(frame["type"]) == ["b"] * 3


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("table", ["none", "typed_none", "typed/type=a", "direct_none"])
def test_every_reader_opens_an_empty_table(out, reader, table):
    frame = READERS[reader](str(out / table))
    assert len(frame) == 0
    assert set(SCHEMA.names) <= set(frame.columns)


def test_fastparquet_reads_lists_that_fill_many_data_pages(tmp_path):
    tags = [[f"tag number {n} of row {row}" * 4 for n in range(row % 7)] for row in range(40_000)]
    write_table(tmp_path, [[("a", some, 1, 0.5, True) for some in tags]], SCHEMA)
    assert list(READERS["fastparquet"](tmp_path)["tags"]) == tags


@pytest.mark.parametrize("workers", [1, 2])
def test_a_skewed_table_is_sorted_across_files_of_even_size(tmp_path, monkeypatch, workers):
    monkeypatch.setattr("ibex.engine.tables.writing.FILE_BYTES", 100_000)
    monkeypatch.setattr("ibex.engine.tables.shuffle.MOST_PARCELS", 4)
    monkeypatch.setattr("ibex.engine.lifecycle.SMALL_REDUCTION", 0 if workers > 1 else 1 << 30)
    draw = random.Random(1)
    rows = [("text", "common", f"https://{draw.random():.12f}") for _ in range(10_000)]
    rows += [("text", "same", "https://a.example/page")] * 10_000
    rows += [("number", str(draw.random()), None) for _ in range(3000)]
    draw.shuffle(rows)

    def reduce(parts):
        frame = dd.from_pandas(pd.DataFrame(rows, columns=WORDS.names), npartitions=7)
        return {"words": Table(frame, WORDS, ["word"], "type")}

    job = replace(JOB, reduce=reduce, tables=())
    map_shards(job, shard(tmp_path / "a.warc.gz", "page"), tmp_path / "out", RunOptions.of(workers=workers))
    files = sorted((tmp_path / "out/words").glob("*/*"))
    written = [
        (file.parent.name[5:], *row.values()) for file in files for row in pq.read_table(file).to_pylist()
    ]
    assert written == sorted(rows)
    assert len(files) >= 10
    assert max(pq.read_metadata(file).num_rows for file in files) < 4000


@pytest.mark.parametrize("partitions", [1, 9])
def test_a_table_that_asks_for_no_order_keeps_that_of_its_frame(tmp_path, monkeypatch, partitions):
    monkeypatch.setattr("ibex.engine.tables.writing.FILE_BYTES", 10_000)
    rows = [("text", str(n * 7919 % 1000), "https://a.example/") for n in range(1000)]

    def reduce(parts):
        frame = dd.from_pandas(pd.DataFrame(rows, columns=WORDS.names), npartitions=partitions)
        return {"words": Table(frame, WORDS)}

    map_shards(
        replace(JOB, reduce=reduce, tables=()), shard(tmp_path / "a.warc.gz", "page"), tmp_path / "out"
    )
    assert list(pd.read_parquet(tmp_path / "out/words").itertuples(index=False, name=None)) == rows


def test_a_long_row_is_sampled_by_its_start(tmp_path):
    layout = Layout(Store.at(tmp_path), WORDS, WORDS.names, None, 100_000)
    partition = pd.DataFrame([("text", "long " * 20_000, "https://a.example/")], columns=WORDS.names)
    words = _save(layout, Store.at(tmp_path), partition).sample["word"].to_pylist()
    assert set(words) == {("long " * 20_000)[:1024]}
