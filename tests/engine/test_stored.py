"""What a release stored must open in every later one.

`python -m tests.engine.test_stored` writes the sample of the present formats. Never remove a released one.
"""

import json
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import ibex
from ibex.engine import open_result
from tests.warcs import write_warc

SAMPLES = Path(__file__).with_name("stored")
BOOKS = {"9780306406157": "The Salt Marsh Year", "9783161484100": "Harbour Lights at Dusk"}


def book_shop(folder, isbn):
    book = {"@context": "https://schema.org", "@type": "Book", "name": BOOKS[isbn], "isbn": isbn}
    html = f'<script type="application/ld+json">{json.dumps(book)}</script><h1>{BOOKS[isbn]}</h1>ISBN {isbn}'
    return write_warc(folder / f"{isbn}.warc.gz", [(f"https://shop.example/{isbn}", html)])


def names(out):
    return dict(pd.read_parquet(out / "entities/type=isbn", columns=["id", "name"]).to_numpy())


def sample_name(out):
    record = open_result(out, "harvest").record
    return f"harvest-{record['format']}-rows-{record['row_format']}"


@pytest.fixture(params=sorted(SAMPLES.glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "stored")
    return tmp_path / "stored"


def test_the_present_formats_have_a_sample(tmp_path):
    ibex.harvest(book_shop(tmp_path, min(BOOKS)), tmp_path / "out")
    assert (SAMPLES / f"{sample_name(tmp_path / 'out')}.zip").exists()


def test_a_stored_harvest_opens(stored):
    assert "1 page from 1 shard" in str(ibex.status(stored))
    entities = open_result(stored, "harvest").dataset("entities").to_table()
    assert entities["name"].to_pylist() == [BOOKS[min(BOOKS)]]


def test_a_stored_harvest_merges_with_a_new_one(stored, tmp_path):
    ibex.harvest(book_shop(tmp_path, max(BOOKS)), tmp_path / "new")
    assert ibex.merge([stored, tmp_path / "new"], tmp_path / "both").pages == 2
    assert names(tmp_path / "both") == BOOKS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, patch("socket.gethostname", lambda: "sample"):
        out = Path(scratch, "out")
        ibex.harvest(book_shop(Path(scratch), min(BOOKS)), out)
        shutil.make_archive(str(SAMPLES / sample_name(out)), "zip", out)
