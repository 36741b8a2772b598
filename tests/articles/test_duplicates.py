from random import Random

import pandas as pd
import pytest

import ibex
from tests.articles.pages import PARAGRAPHS, article, paragraphs
from tests.warcs import write_warc

WORDS = " ".join(PARAGRAPHS).split()


def story(seed, changes=0):
    random = Random(seed)
    words = random.choices(WORDS, k=600)
    for _ in range(changes):
        words[random.randrange(len(words))] = "herring"
    return article(body=paragraphs(" ".join(words[start : start + 60]) + "." for start in range(0, 600, 60)))


@pytest.mark.parametrize(("workers", "is_split"), [(1, False), (1, True), (2, True)])
def test_copies_name_the_first_page_with_their_text(tmp_path, monkeypatch, workers, is_split):
    if is_split:
        monkeypatch.setattr("ibex.engine.resume.spans.PARTITION_BYTES", 1)
    shards = [
        {"first": story(1), "second": story(2), "empty": "<p>", "short": f"<p>{PARAGRAPHS[0]}"},
        {"exact": story(1), "rewritten": story(2, 150), "also-empty": "<p>"},
        {"near": story(2, 3), "short-too": f"<p>{PARAGRAPHS[0]}", "shorter": f"<p>{PARAGRAPHS[0][:-9]}"},
        {"exact-again": story(1)},
    ]
    for number, pages in enumerate(shards):
        write_warc(
            tmp_path / f"crawl/{number}.warc.gz",
            [(f"https://a.example/{n}", html) for n, html in pages.items()],
        )
    ibex.articles.extract(tmp_path / "crawl", out=tmp_path / "out", workers=workers)
    table = pd.read_parquet(tmp_path / "out/articles", columns=["url", "duplicate_of"])
    table = table.replace("https://a.example/", "", regex=True)
    assert table.url.tolist() == [name for pages in shards for name in pages]
    copies = {"exact": "first", "near": "second", "short-too": "short", "exact-again": "first"}
    assert dict(table.dropna().values) == copies
