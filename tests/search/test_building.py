import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ibex
from tests.crawl.servers import Site, page
from tests.search.making import command, found, html, index_of, write_jsonl
from tests.warcs import write_warc


def test_running_again_adds_and_replaces(tmp_path):
    before = index_of(tmp_path, {"a": "old walrus", "b": "kept otter", "copy": "old walrus"})
    after = index_of(tmp_path, {"a": "new narwhal", "c": "added seal"})
    assert [found(after, word) for word in ("walrus", "narwhal", "otter", "seal")] == [
        ["copy"],
        ["a"],
        ["b"],
        ["c"],
    ]
    assert found(before, "walrus") == ["a"]
    assert len(list((tmp_path / "index").glob("generation-*"))) == 1
    assert found(index_of(tmp_path, {"d": "only otter"}, replace=True), "otter") == ["d"]


def test_archives_add_up_and_the_latest_capture_wins(tmp_path):
    url = "https://a.example/"
    write_warc(tmp_path / "1/a.warc", [(url, html("Page", "summer"))], date="2026-06-01T00:00:00Z")
    write_warc(tmp_path / "1/b.warc", [(url, html("Page", "winter"))], date="2026-01-01T00:00:00Z")
    write_warc(
        tmp_path / "2/c.warc", [("https://b.example/", html("Other", f'<a href="{url}">sunshine</a>'))]
    )
    for folder in "12":
        assert command("index", tmp_path / folder, "--out", tmp_path / "index").exit_code == 0
    index = ibex.search.open_index(tmp_path / "index")
    assert (found(index, "summer"), found(index, "winter")) == ([url], [])
    assert url in found(index, "sunshine")


def test_saved_pages_get_anchor_text(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/a.html").write_text(html("A", '<a href="b.html">lighthouse</a>'))
    (tmp_path / "site/b.html").write_text(html("B", "a tower"))
    ibex.search.build_index(tmp_path / "site", out=tmp_path / "index")
    assert {hit.title for hit in ibex.search.open_index(tmp_path / "index").search("lighthouse").hits} == {
        "A",
        "B",
    }


def test_a_killed_run_leaves_the_old_index_whole(tmp_path):
    index_of(tmp_path, {"a": "old walrus"})
    new = write_jsonl(tmp_path / "new.jsonl", [{"_id": "a", "text": "new narwhal"}])
    # Dies at the last moment: everything is written, and nothing is published.
    script = (
        "import os, sys, ibex, ibex.search.store.folder as folder\n"
        "folder.write_own_json = lambda *_: os.kill(os.getpid(), 9)\n"
        "ibex.search.build_index(sys.argv[1], out=sys.argv[2])"
    )
    assert subprocess.run([sys.executable, "-c", script, new, tmp_path / "index"]).returncode == -9
    assert found(ibex.search.open_index(tmp_path / "index"), "walrus") == ["a"]
    assert found(index_of(tmp_path, {"b": "walrus too"}), "walrus old") == ["a", "b"]
    assert len(list((tmp_path / "index").glob("generation-*"))) == 1


def test_bad_lines_cost_only_themselves(tmp_path):
    lines = [b'{"_id": 1, "text": "good"}', b"{broken", b"[]", b'{"text": "x"}', b'{"_id": "5", "text": 5}']
    lines += [b'{"_id": "6", "text": "caf\xe9"}', b'{"_id": "7", "text": "good \\ud83d", "rating": NaN}']
    (tmp_path / "d.jsonl").write_bytes(b"\n".join(lines))
    result = command("index", tmp_path / "d.jsonl", "--out", tmp_path / "index")
    assert result.exit_code == 3 and "d.jsonl: unreadable: line 6: not UTF-8" in result.stderr
    problems = (tmp_path / "index/problems/index-documents.jsonl").read_text().splitlines()
    assert [json.loads(line)["cause"][:6] for line in problems] == [f"line {n}" for n in range(2, 7)]
    assert set(found(ibex.search.open_index(tmp_path / "index"), "good")) == {"1", "7"}


@pytest.mark.parametrize(
    "save",
    [lambda s: s.encode("utf-8-sig"), lambda s: s.encode("utf-16"), lambda s: gzip.compress(s.encode())],
)
def test_documents_as_users_save_them(tmp_path, save):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/d.jsonl").write_bytes(save('{"_id": "é", "text": "café"}\r\n\r\n'))
    assert ibex.search.build_index(tmp_path / "in", out=tmp_path / "index").exit_code == 0
    assert found(ibex.search.open_index(tmp_path / "index"), "cafe") == ["é"]


def test_no_usable_input_changes_nothing(tmp_path):
    index_of(tmp_path, {"a": "walrus"})
    (tmp_path / "empty.jsonl").touch()
    for name in ("empty.jsonl", "missing.jsonl"):
        result = command("index", tmp_path / name, "--out", tmp_path / "index", "--replace")
        assert result.exit_code == 2 and name in result.stderr
    assert found(ibex.search.open_index(tmp_path / "index"), "walrus") == ["a"]


def test_foreign_newer_and_damaged_indexes_are_refused(tmp_path):
    index_of(tmp_path, {"a": "walrus"})
    manifest = tmp_path / "index/index.json"
    next(tmp_path.glob("index/generation-*/documents.json")).write_text("")
    with pytest.raises(ibex.IbexError, match="cut short"):
        ibex.search.open_index(tmp_path / "index")
    assert found(index_of(tmp_path, {"a": "walrus"}, replace=True), "walrus") == ["a"]
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(ibex.UsageError, match="format 99"):
        ibex.search.open_index(tmp_path / "index")
    manifest.write_text("mine")
    with pytest.raises(ibex.UsageError, match="ibex did not write it"):
        index_of(tmp_path, {"a": "walrus"}, replace=True)
    assert manifest.read_text() == "mine"


def test_pages_with_only_stop_words_or_no_words(tmp_path):
    index = index_of(tmp_path, {"a": "to be or not to be", "b": "", "c": "!!!"})
    (hit,) = index.search("to be", summaries=True).hits
    assert hit.id == "a" and hit.score > 0


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_indexing_and_searching_make_the_same_terms(texts):
    from ibex.search.building.analysis import Analyser
    from ibex.search.store.tokens import code_of
    from ibex.search.text.words import terms
    from ibex.web.languages import page_language

    tag = "hi" if page_language("", texts[0]) else "en"
    expected = [[term for chunk in text.split() for term in terms(chunk, tag)] for text in texts]
    analysed = Analyser(tag).analyse(texts)
    assert [text.split() for text in analysed.terms] == expected
    assert analysed.codes.tolist() == [code_of(term) for text in expected for term in text]
    assert analysed.lengths.tolist() == list(map(len, expected))


@given(st.text("aCz09 .+#_-'"))
def test_plain_letters_make_the_same_words_beside_others(text):
    from ibex.search.text.words import words

    assert words(f"{text} é") == [*words(text), "é"]


def test_pages_of_a_site_that_differ_only_in_title_are_kept(tmp_path):
    shell = "<h1>Shop</h1><p>Loading</p>"
    names = {"a": "Teapot", "b": "Kettle", "b?from=home": "Kettle"}
    pages = [(f"https://shop.example/{path}", html(f"{name} | Shop", shell)) for path, name in names.items()]
    assert ibex.search.build_index(write_warc(tmp_path / "a.warc", pages), out=tmp_path / "index").pages == 2
    assert found(ibex.search.open_index(tmp_path / "index"), "kettle") == ["https://shop.example/b"]


def test_an_index_inside_its_input_does_not_read_its_own_problems(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"_id": "1", "text": "kiln"}\nbad\n')
    assert [len(ibex.search.build_index(tmp_path, out=tmp_path / "index").problems) for _ in "ab"] == [1, 1]


def test_status_describes_the_index(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"_id": "1", "text": "kiln"}\nbad\n')
    crawl = write_warc(tmp_path / "a.warc", [("https://a.example/", html("Page", "summer"))])
    ibex.search.build_index([tmp_path / "a.jsonl", crawl], out=tmp_path / "index")
    shown = command("status", tmp_path / "index").stdout
    assert "search: complete" in shown and "2 pages to search" in shown and "line 2: not a JSON" in shown
    record = json.loads((tmp_path / "index/run.json").read_text())
    assert (record["pages"], [shard["status"] for shard in record["shards"]]) == (2, ["ok", "damaged"])


def test_one_build_at_a_time_and_none_in_a_file(tmp_path):
    from ibex.search.store.folder import holding

    with holding(tmp_path / "index"), pytest.raises(ibex.IbexError, match="another `ibex index`"):
        index_of(tmp_path, {"a": "walrus"})
    with pytest.raises(ibex.UsageError, match="is a file"):
        ibex.search.build_index(tmp_path / "documents.jsonl", out=tmp_path / "documents.jsonl")


def test_an_index_without_any_word(tmp_path):
    assert found(index_of(tmp_path, {"a": "!!!"}), "walrus") == []


def test_json_lines_may_be_named_json(tmp_path):
    documents = write_jsonl(tmp_path / "a.json", [{"_id": "1", "text": "kiln"}])
    assert ibex.search.build_index(documents, out=tmp_path / "index").pages == 1


def test_pages_that_a_refreshed_crawl_found_gone_leave_the_index(tmp_path):
    routes = {"/": page("Birds", "/owls", "/terns"), "/owls": page("Owls hunt"), "/terns": page("Terns dive")}
    with Site(routes) as site:
        for _ in range(2):
            ibex.crawl.fetch(site.url, out=tmp_path / "crawl", delay=0, refresh=True)
            summary = ibex.search.build_index(tmp_path / "crawl", out=tmp_path / "index")
            routes.pop("/owls", None)
    assert (summary.pages, summary.removed) == (2, 1)
    assert found(ibex.search.open_index(tmp_path / "index"), "hunt dive") == [f"{site.url}/terns"]


def test_top_0_gives_all_hits(tmp_path):
    index = index_of(tmp_path, {str(number): f"walrus number{number}" for number in range(12)})
    assert len(index.search("walrus", top=0).hits) == len(index.rank("walrus", top=0)) == 12


def test_a_mistyped_input_leaves_no_folder_behind(tmp_path):
    with pytest.raises(ibex.UsageError, match="missing"):
        ibex.search.build_index(tmp_path / "missing.warc", out=tmp_path / "index")
    assert not (tmp_path / "index").exists()
