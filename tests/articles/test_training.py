import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ibex
from ibex import UsageError
from ibex.articles import Extractor
from ibex.articles.training.alignment import from_content
from ibex.articles.training.examples import read_examples
from tests.articles.pages import PARAGRAPHS, PLEA, with_plea
from tests.warcs import write_warc

lightgbm = pytest.importorskip("lightgbm", reason="training needs the train extra")
SCRIPT = Path(__file__).parents[2] / "scripts/train_articles.py"


@pytest.fixture
def folder(tmp_path):
    pages = {f"https://courier.example/{number}": with_plea(number) for number in range(12)}
    write_warc(tmp_path / "mön site [1]/crawl/a.warc.gz", [(url, html) for url, (html, _) in pages.items()])
    lines = [json.dumps({"url": url, "content": content}) for url, (_, content) in pages.items()]
    (tmp_path / "mön site [1]/labels.jsonl").write_text("\n".join(lines))
    return tmp_path / "mön site [1]"


def train(*words):
    return subprocess.run([sys.executable, SCRIPT, *words], capture_output=True, text=True)


def test_a_dozen_labelled_pages_fit_the_model_to_a_site(folder):
    html, content = with_plea(100)
    assert PLEA in Extractor().extract(html)["content"]
    assert ibex.articles.train(folder, model=folder / "new/modèle [1].npz").pages == 12
    found = Extractor(model=folder / "new/modèle [1].npz").extract(html)
    assert (found["content"], found["authors"], found["date"]) == (content, ["Ann Lee"], "2024-05-05")


def test_the_script_writes_a_model(folder):
    assert "Trained on 12 pages" in train(folder, "--model", folder / "mine.npz").stdout
    assert PLEA not in Extractor(model=folder / "mine.npz").extract(with_plea(100)[0])["content"]


def test_labels_are_read_as_people_type_them(folder):
    line = '{"url": " https://courier.example/1 ", "title": "", "date": " 2024-05-31T10:00"}'
    (folder / "labels.jsonl").write_text(f"{line}\r\n\r\n", "utf-16")
    [example] = read_examples(folder)
    assert (example.page.url, example.title, example.date) == (
        "https://courier.example/1",
        None,
        "2024-05-31",
    )


def test_training_does_not_overwrite_another_file(folder):
    before = (folder / "labels.jsonl").read_bytes()
    result = train(folder, "--model", folder / "labels.jsonl")
    assert (result.returncode, "left alone" in result.stderr) == (2, True)
    assert (folder / "labels.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{url: 1}", "not JSON"),
        ("[]", 'an object with a "url"'),
        ('{"url": "https://courier.example/1", "authors": "Ann"}', "must be a list"),
        ('{"url": "https://courier.example/1", "date": "5 May"}', "2024-05-31"),
        ('{"url": "https://elsewhere.example/"}', "no page in crawl/"),
        ('{"url": "https://courier.example/1", "date": "2024-5-3"}', "2024-05-31"),
        ('{"url": "https://courier.example/1", "author": ["Ann"]}', 'Did you mean "authors"'),
        ('{"url": "https://courier.example/1"}\n' * 2, "two lines"),
        ('[\n{"url": "https://courier.example/1"}\n]', "one label on each line"),
        ("", "no labels"),
    ],
)
def test_bad_labels_are_named(folder, line, message):
    (folder / "labels.jsonl").write_text(line)
    with pytest.raises(UsageError, match=f"labels.jsonl.*{message}"):
        read_examples(folder)


def test_blocks_are_labelled_from_the_article_text():
    texts = ["Home", "港务局决定重建北码头。", "Costs", PARAGRAPHS[0], "Share this story with a friend"]
    assert from_content(texts, "\n".join(texts[1:4])).tolist() == [0, 1, 1, 1, 0]


def test_numpy_predicts_what_lightgbm_does(monkeypatch):
    from ibex.learning.boosting import Boosting, fit_forest

    boosters, real = [], lightgbm.train
    monkeypatch.setattr(lightgbm, "train", lambda *given: boosters.append(real(*given)) or boosters[0])
    table = np.random.default_rng(0).normal(size=(5, 700)).astype(np.float32)
    forest = fit_forest(table, 1.0 * (table[0] * table[1] > table[2]), np.ones(700), Boosting(20, 0.2, 5, 1))
    assert forest.chances(table) == pytest.approx(boosters[0].predict(table.T), abs=1e-5)
