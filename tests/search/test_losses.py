"""No document or word goes missing, and no address shows."""

import json
import os
import shutil

import pytest

import ibex
from ibex.search.web.answering import Site, answer
from tests.search.making import PAGES, command, found, html, index_of, write_jsonl
from tests.search.test_stored import SAMPLES
from tests.warcs import write_warc

MANUAL = "https://a.example/manual"


@pytest.mark.parametrize("ends", [("#kilns", "#bees"), ("", "?utm_source=x"), ("", "#bees")])
def test_ids_that_differ_are_different_documents(tmp_path, ends):
    kilns, bees = (MANUAL + end for end in ends)
    index = index_of(tmp_path, {kilns: "stoneware", bees: "honey"})
    assert (found(index, "stoneware"), found(index, "honey")) == ([kilns], [bees])
    index = index_of(tmp_path, {bees: "wax"})
    assert [found(index, word) for word in ("stoneware", "honey", "wax")] == [[kilns], [], [bees]]


def test_a_link_reaches_the_section_that_it_names(tmp_path):
    documents = {f"{MANUAL}#kilns": "glaze one", f"{MANUAL}#bees": "glaze two"}
    index = index_of(tmp_path, documents | {"x": {"text": "see", "links": [f"{MANUAL}#bees"]}})
    assert found(index, "site:a.example") == [f"{MANUAL}#bees", f"{MANUAL}#kilns"]


def test_crawled_views_of_one_address_stay_apart(tmp_path):
    pages = [(f"{MANUAL}#/{word}", html(word, f"<p>{word}")) for word in ("kilns", "bees")]
    ibex.search.build_index(write_warc(tmp_path / "a.warc", pages), out=tmp_path / "index")
    assert set(found(ibex.search.open_index(tmp_path / "index"), "kilns bees")) == set(dict(pages))


def test_saved_pages_that_claim_one_address_stay_apart(tmp_path):
    (saved := tmp_path / "saved").mkdir()
    for number, word in enumerate(["stoneware", "honey"], start=1):
        page = f"<title>Stock, page {number}</title><link rel=canonical href={MANUAL}><p>{word}</p>"
        (saved / f"stock-{number}.html").write_text(page)
    for _ in range(2):
        assert ibex.search.build_index(saved, out=tmp_path / "index").pages == 2
    index = ibex.search.open_index(tmp_path / "index")
    assert (found(index, "stoneware"), found(index, "honey")) == ([MANUAL], [f"{MANUAL}#stock-2.html"])


def test_a_repeated_id_is_named_unless_nothing_is_lost(tmp_path):
    records = [{"_id": "1", "text": text} for text in ("stoneware", "honey", "honey")]
    summary = ibex.search.build_index(write_jsonl(tmp_path / "a.jsonl", records), out=tmp_path / "index")
    assert summary.exit_code == 3
    assert [each["cause"] for each in summary.problems] == [
        "line 2: it replaces an earlier document with the `_id` '1'"
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "Kilns", "body": "stoneware"},
        {"contents": "stoneware"},
        {"text": "glaze", "abstract": "stoneware"},
        {"title": "Kilns", "paragraphs": ["glaze", "stoneware"]},
    ],
)
def test_text_under_another_name_is_indexed(tmp_path, fields):
    assert found(index_of(tmp_path, {"1": fields}), "stoneware") == ["1"]


@pytest.mark.parametrize("tag", ["title", "h1"])
@pytest.mark.parametrize("kept", ["ann.lee@uni", "ann.lee@", "ann.lee"])
def test_an_address_in_which_a_title_is_cut_is_not_served(tmp_path, tag, kept):
    heading = "Kiln ".ljust(499 - len(kept), "x") + " ann.lee@uni.example"
    crawl = write_warc(tmp_path / "a.warc", [(MANUAL, f"<{tag}>{heading}</{tag}><p>kiln")])
    ibex.search.build_index(crawl, out=tmp_path / "index")
    _, body = answer(Site(str(tmp_path / "index"), None), {"q": "kiln"}, as_page=False)
    assert json.loads(body)["hits"][0]["title"].startswith("Kiln xxx")
    assert b"ann.lee" not in body


def test_a_deep_folder_is_a_site(tmp_path):
    folder = MANUAL + "/a" * 30
    index = index_of(tmp_path, {f"{folder}/in": "glaze one", f"{folder}x/out": "glaze two"})
    assert found(index, f"site:{folder}") == [f"{folder}/in"]


def test_an_index_in_which_no_lock_can_be_made(tmp_path):
    """As on a read-only disk. Permissions would not stop root."""
    index_of(tmp_path, {"1": "stoneware"})
    [postings] = tmp_path.glob("index/*/postings")
    (lock := postings / ".tantivy-meta.lock").unlink(missing_ok=True)
    lock.mkdir()
    assert found(ibex.search.open_index(tmp_path / "index"), "stoneware") == ["1"]


def test_whoever_may_read_one_file_of_an_index_may_read_all(tmp_path):
    index_of(tmp_path, {"1": "stoneware"})
    files = [file for file in tmp_path.glob("index/generation-*/**/*") if file.is_file()]
    assert {file.stat().st_mode for file in files} == {(tmp_path / "documents.jsonl").stat().st_mode}


def test_folders_whose_names_are_not_utf8(tmp_path):
    folder = tmp_path / os.fsdecode(b"b\xfccher")
    crawl = write_warc(folder / "a.warc", PAGES[:1])
    ibex.harvest(crawl, out=folder / "ids")
    ibex.search.build_index(crawl, out=folder / "index", harvest=folder / "ids")
    assert found(ibex.search.open_index(folder / "index"), "0261102362") == [PAGES[0][0]]


def test_another_stemmer_is_noticed_and_a_new_run_mends_the_index(tmp_path, monkeypatch):
    (dictionary := tmp_path / "de-en.tsv").write_text("Honig\thoney\n")
    index_of(tmp_path, {"1": "honey"}, dictionaries=[dictionary])
    monkeypatch.setattr("ibex.search.text.stemming.STEMMER_VERSION", "99.0")
    result = command("search", tmp_path / "index", "honey")
    assert (result.exit_code, "another version of PyStemmer" in result.stderr) == (1, True)
    with pytest.raises(ibex.UsageError, match="give --dictionary again"):
        index_of(tmp_path, {"2": "wax"})
    assert found(index_of(tmp_path, {"2": "wax"}, dictionaries=[dictionary]), "Honig", lang="de") == ["1"]


def test_other_stems_are_noticed_in_an_index_that_names_no_stemmer(tmp_path, monkeypatch):
    shutil.unpack_archive(SAMPLES / "index-2.tar.xz", tmp_path, filter="data")
    monkeypatch.setattr("ibex.search.text.words.stemmer_for", lambda tag: lambda word: word[:3])
    with pytest.raises(ibex.IbexError, match="another version of PyStemmer"):
        ibex.search.open_index(tmp_path)


def test_every_listed_stemmer_is_installed():
    from ibex.search.text.stemming import _SNOWBALL, stemmer_for

    assert all(stemmer_for(tag)("test") for tag in _SNOWBALL.split())
    assert stemmer_for("pl")("książkami") == stemmer_for("pl")("książka")


def test_a_page_past_a_limit_is_named_even_if_it_is_the_only_one(tmp_path):
    crawl = write_warc(tmp_path / "a.warc", [(MANUAL, "<br>" * 1_100_000)])
    with pytest.raises(ibex.UsageError, match=f"{MANUAL}.*1,000,000 elements"):
        ibex.search.build_index(crawl, out=tmp_path / "index", workers=1)
