"""What a release stored must open in every later one.

`python -m tests.articles.test_stored` writes samples of the present formats. Never remove a released one.
"""

import shutil
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

import ibex
from ibex.articles import Extractor
from ibex.articles.models import FORMAT, load_models
from ibex.engine import open_result
from tests.articles.pages import TITLE, with_plea
from tests.engine.samples import sample_folder
from tests.warcs import write_warc

SAMPLES = Path(__file__).with_name("stored")
HTML, CONTENT = with_plea(100)


def each(pattern):
    return pytest.mark.parametrize("sample", sorted(SAMPLES.glob(pattern)), ids=lambda path: path.stem)


def write_result(folder):
    """A result, and the name of its format."""
    crawl = write_warc(folder / "café crawl [1].warc.gz", [("https://courier.example/pier", HTML)])
    model = shutil.copy(SAMPLES / f"model-{FORMAT}.npz", folder / "mön modèle [1].npz")
    ibex.articles.extract(crawl, model=model, out=folder / "résultat [1]")
    record = open_result(folder / "résultat [1]", "articles").record
    return folder / "résultat [1]", f"articles-{record['format']}-rows-{record['row_format']}"


def test_the_present_formats_have_a_sample(tmp_path):
    out, name = write_result(tmp_path)
    assert pd.read_parquet(out / "articles").content.tolist() == [CONTENT]
    assert (SAMPLES / f"{name}.zip").exists()


@each("model-*.npz")
def test_a_stored_model_keeps_what_it_learnt(sample):
    found = Extractor(model=sample).extract(HTML)
    assert (found["content"], found["authors"], found["date"]) == (CONTENT, ["Ann Lee"], "2024-05-05")


@each("articles-*.zip")
def test_a_stored_table_opens(sample, tmp_path):
    shutil.unpack_archive(sample, tmp_path)
    assert "1 page from 1 shard" in str(ibex.status(tmp_path))
    [row] = open_result(tmp_path, "articles").dataset("articles").to_table().to_pylist()
    assert (row["title"], row["authors"], row["content"]) == (TITLE, ["Ann Lee"], CONTENT)


def write_model():
    from ibex.articles.training import fit
    from ibex.articles.training.examples import Example
    from ibex.learning.boosting import Boosting
    from ibex.web import Page

    examples = [
        Example(
            Page.from_text(html, f"https://courier.example/{n}"), content, TITLE, "2024-05-05", ["Ann Lee"]
        )
        for n, (html, content) in enumerate(map(with_plea, range(30)))
    ]
    base = load_models()
    with patch.object(fit, "_ADAPTING", Boosting(6, 0.8, 3, 1)):
        fit.fit_models(examples, base).save(SAMPLES / f"model-{FORMAT}.npz")


if __name__ == "__main__":
    write_model()
    with sample_folder() as folder:
        out, name = write_result(folder)
        shutil.make_archive(str(SAMPLES / name), "zip", out)
