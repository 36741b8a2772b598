import json

import pandas as pd
import pytest
from click.testing import CliRunner

import ibex
from ibex_cli.main import main
from tests.articles.pages import PARAGRAPHS, TITLE, article, paragraphs, site, teasers
from tests.warcs import write_warc

PAGE = article(
    byline="<p>By Ann Lee and Tom Ray | March 5, 2024</p>", head='<meta name="keywords" content="piers">'
)


def run(*words):
    return CliRunner().invoke(main, ["articles", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def crawl(tmp_path):
    write_warc(tmp_path / "crawl/a.warc.gz", [("https://courier.example/pier", PAGE)])
    write_warc(
        tmp_path / "crawl/b.warc.gz", [("https://courier.example/town", site(teasers(8), title="Town"))]
    )
    return tmp_path / "crawl"


@pytest.mark.parametrize("workers", [1, 2])
def test_a_crawl_becomes_a_table(crawl, tmp_path, workers):
    result = run(crawl, "--out", tmp_path / "out", "--workers", workers)
    assert result.exit_code == 0
    assert "Articles: 1 (1 with authors, 1 with a date). Other pages: listing 1." in result.stdout
    for engine in ("pyarrow", "fastparquet"):
        table = pd.read_parquet(tmp_path / "out/articles", engine=engine).set_index("url")
        row = table.loc["https://courier.example/pier"]
        assert (row.title, row.date, row.content) == (TITLE, "2024-03-05", "\n\n".join(PARAGRAPHS))
        assert (list(row.authors), list(row.keywords)) == (["Ann Lee", "Tom Ray"], ["piers"])
        assert table.is_article.tolist() == [True, False]
        assert table.page_type.tolist() == ["article", "listing"]
        assert (row.language, row.captured[:2], row.shard.endswith("a.warc.gz")) == ("en", "20", True)
        assert table.duplicate_of.isna().all() and "markdown" not in table


def test_markdown_is_a_column_on_request(crawl, tmp_path):
    assert run(crawl, "--out", tmp_path / "out", "--markdown").exit_code == 0
    table = pd.read_parquet(tmp_path / "out/articles")
    assert table.markdown[0] == "\n\n".join(PARAGRAPHS)
    assert "## [Another story from the town, number 1](https://courier.example/story-1)" in table.markdown[1]


def test_other_settings_are_not_served_from_earlier_work(crawl, tmp_path):
    ibex.articles.extract(crawl, out=tmp_path / "out")
    ibex.articles.extract(crawl, out=tmp_path / "out", author_prob_threshold=1, replace=True)
    assert pd.read_parquet(tmp_path / "out/articles").authors.map(len).sum() == 0


def test_a_refused_page_costs_only_itself(crawl, tmp_path):
    write_warc(crawl / "c.warc.gz", [("https://deep.example/", "<div>" * 60_000)])
    assert run(crawl, "--out", tmp_path / "out").exit_code == 3
    assert len(pd.read_parquet(tmp_path / "out/articles")) == 2


def test_one_page_as_text_and_as_json(tmp_path):
    (tmp_path / "page.html").write_text(PAGE, "utf-8")
    head = f"Title: {TITLE}\nAuthors: Ann Lee; Tom Ray\nDate: 2024-03-05\nKeywords: piers"
    assert run(tmp_path / "page.html").stdout == "\n\n".join([head, *PARAGRAPHS]) + "\n"
    assert json.loads(run(tmp_path / "page.html", "--format", "json").stdout)["authors"] == [
        "Ann Lee",
        "Tom Ray",
    ]


@pytest.mark.parametrize("output", ["text", "json"])
def test_a_page_cannot_drive_the_terminal(tmp_path, output):
    page = article(title="Pier\x1b]0;owned\x07", body=paragraphs(f"\x9b2J{text}" for text in PARAGRAPHS))
    (tmp_path / "page.html").write_text(page, "utf-8")
    printed = run(tmp_path / "page.html", "--format", output).stdout
    assert PARAGRAPHS[0] in printed
    assert not set(printed) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["crawl"], "more than one page"),
        (["missing.html"], "missing.html"),
        (["crawl", "--workers", "2"], "Missing option '--out'"),
        (["crawl", "--out", "out", "--format", "json"], "--format is for printing one page"),
        (["crawl", "--out", "out", "--model", "crawl/a.warc.gz"], "not an article model"),
    ],
)
def test_wrong_usage(crawl, monkeypatch, words, message):
    monkeypatch.chdir(crawl.parent)
    result = run(*words)
    assert (result.exit_code, message in result.stderr) == (2, True)
