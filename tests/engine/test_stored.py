"""What a release stored must open in every later one. `samples.py` writes the samples."""

import json

import pandas as pd
import pytest

import ibex
from ibex.engine import map_shards, merge_runs, open_result
from ibex.engine.store import FORMAT
from tests.engine.jobs import JOB, counts, save_pages, tables
from tests.engine.samples import BOOKS, SAMPLES, book_shop, harvest_name, unpack


def each(kind):
    return pytest.mark.parametrize(
        "sample", sorted(SAMPLES.glob(f"{kind}-*.zip")), ids=lambda path: path.stem
    )


def test_the_present_formats_have_a_sample(tmp_path):
    ibex.harvest(book_shop(tmp_path, min(BOOKS)), tmp_path / "out")
    present = {harvest_name(tmp_path / "out"), f"unfinished-{FORMAT}", f"saved-pages-{FORMAT}"}
    assert present <= {path.stem for path in SAMPLES.iterdir()}


@each("harvest")
def test_a_stored_harvest_opens(sample, tmp_path):
    out = unpack(sample, tmp_path) / "out"
    assert "1 page from 1 shard" in str(ibex.status(out))
    entities = open_result(out, "harvest").dataset("entities").to_table()
    assert entities["name"].to_pylist() == [BOOKS[min(BOOKS)]]


@each("harvest")
def test_a_stored_harvest_is_explained(sample, tmp_path):
    explanation = ibex.explain(unpack(sample, tmp_path) / "out", min(BOOKS))
    assert f"1. {BOOKS[min(BOOKS)]}\n   chosen" in str(explanation)


@each("harvest")
def test_a_stored_harvest_merges_with_a_new_one(sample, tmp_path):
    out = unpack(sample, tmp_path) / "out"
    ibex.harvest(book_shop(tmp_path, max(BOOKS)), tmp_path / "new")
    assert ibex.merge([out, tmp_path / "new"], tmp_path / "both").pages == 2
    entities = pd.read_parquet(tmp_path / "both/entities/type=isbn", columns=["id", "name"])
    assert dict(entities.to_numpy()) == BOOKS


@each("unfinished")
@pytest.mark.parametrize(("same_code", "shards_read"), [(True, 1), (False, 3)])
def test_a_stored_unfinished_run_continues(sample, tmp_path, monkeypatch, same_code, shards_read):
    out = unpack(sample, tmp_path) / "out"
    status = ibex.status(out)
    assert (status.jobs["words"].state, "8 pages, 2 of 3 shards" in str(status)) == ("stopped", True)
    fingerprint = json.loads((out / "run.json").read_text())["fingerprint"] if same_code else "other"
    monkeypatch.setattr("ibex.engine.lifecycle.fingerprint", lambda job: fingerprint)
    assert map_shards(JOB, tmp_path / "crawl", out).shards_read == shards_read
    map_shards(JOB, tmp_path / "crawl", tmp_path / "fresh")
    assert tables(out) == tables(tmp_path / "fresh")


@each("saved-pages")
def test_stored_saved_pages_are_told_apart_in_a_merge(sample, tmp_path):
    pages = unpack(sample, tmp_path) / "shop.example"
    (pages / "a.html").unlink()
    map_shards(JOB, save_pages(pages, c="all c"), tmp_path / "new")
    merge_runs(JOB, [tmp_path / "out", tmp_path / "new"], tmp_path / "both")
    assert counts(tmp_path / "both") == {"all": 3, "a": 1, "b": 1, "c": 1}
