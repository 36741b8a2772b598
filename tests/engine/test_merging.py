import gzip
import os
import shutil
from dataclasses import replace

import pytest

from ibex import IbexError, UsageError
from ibex.engine import map_shards, merge_runs, open_result
from ibex.engine.mapping import mapper as mapping
from ibex.engine.mapping import part_writer
from ibex.engine.resume import plan
from tests.engine.jobs import JOB, counts, crawl, save_pages, shard, tables
from tests.warcs import write_warc


@pytest.fixture
def runs(tmp_path):
    """Two runs that share one of three shards."""
    shards = sorted(crawl(tmp_path / "crawl").iterdir())
    shard(shards[1], "all", "raise")
    map_shards(JOB, shards[:2], tmp_path / "first")
    map_shards(JOB, shards[1:], tmp_path / "second")
    return [tmp_path / "first", tmp_path / "second"]


def test_a_merge_equals_one_run_and_reads_no_archive(tmp_path, runs):
    whole = map_shards(JOB, tmp_path / "crawl", tmp_path / "whole")
    shutil.rmtree(tmp_path / "crawl")
    merged = merge_runs(JOB, runs, tmp_path / "merged")
    assert tables(tmp_path / "merged") == tables(tmp_path / "whole")
    assert (merged.pages, merged.counters, merged.problems) == (10, whole.counters, whole.problems)
    assert merged.exit_code == 3
    assert "already read" not in str(merged)


def test_a_merge_stands_on_its_own(tmp_path, runs):
    merge_runs(JOB, runs, tmp_path / "merged")
    for run in runs:
        shutil.rmtree(run)
    assert merge_runs(JOB, [tmp_path / "merged"] * 2, tmp_path / "again").pages == 10
    assert map_shards(JOB, tmp_path / "crawl", tmp_path / "again").shards_read == 0


def test_a_merge_may_extend_one_of_its_inputs_but_not_replace_another_run(tmp_path, runs):
    with pytest.raises(UsageError, match="would drop 1 finished shard"):
        merge_runs(JOB, runs[1:], runs[0])
    merge_runs(JOB, runs, runs[0])
    assert counts(runs[0])["all"] == 9


def test_a_file_name_that_was_used_for_two_crawls_counts_for_both(tmp_path):
    for month in ("may", "june"):
        map_shards(JOB, shard(tmp_path / "monthly.warc.gz", month), tmp_path / month)
    merge_runs(JOB, [tmp_path / "may", tmp_path / "june"], tmp_path / "both")
    assert counts(tmp_path / "both") == {"june": 1, "may": 1}
    with pytest.raises(UsageError, match="would drop 1 merged shard of the same name"):
        map_shards(JOB, tmp_path / "monthly.warc.gz", tmp_path / "both")
    assert merge_runs(JOB, [tmp_path / "both", tmp_path / "may"], tmp_path / "both").pages == 2


def test_a_shard_that_failed_in_one_run_is_taken_from_the_other(tmp_path, runs):
    (tmp_path / "crawl/002.warc.gz").write_bytes(b"")
    map_shards(JOB, tmp_path / "crawl", runs[0])
    assert merge_runs(JOB, runs, tmp_path / "merged").shards == {"ok": 3}


def test_runs_that_do_not_fit_are_refused(tmp_path, runs):
    with pytest.raises(UsageError, match=r"was made with other settings \(depth: null, not 2\)"):
        merge_runs(replace(JOB, settings={"depth": 2}), runs, tmp_path / "merged")
    with pytest.raises(
        UsageError, match=r"words/parts has format 1, and this version of ibex reads format 2"
    ):
        merge_runs(replace(JOB, row_format=2), runs, tmp_path / "merged")
    shutil.rmtree(runs[1] / ".ibex")
    with pytest.raises(IbexError, match=r"second/\.ibex/words is missing"):
        merge_runs(JOB, runs, tmp_path / "merged")
    assert not (tmp_path / "merged").exists()


def test_rows_from_other_code_are_merged_but_never_reused_by_a_run(tmp_path, runs):
    (tmp_path / "rules.py").write_text("A = 2")
    later = replace(JOB, code=[str(tmp_path / "rules.py")])
    map_shards(later, tmp_path / "crawl/002.warc.gz", tmp_path / "third")
    assert merge_runs(later, [runs[0], tmp_path / "third"], tmp_path / "merged").pages == 10
    assert [map_shards(later, tmp_path / "crawl", tmp_path / "merged").shards_read for _ in range(2)] == [
        2,
        0,
    ]


@pytest.mark.parametrize("change", ["touched", "moved"])
def test_the_same_archive_counts_once_however_it_was_split(tmp_path, monkeypatch, change):
    inputs = crawl(tmp_path / "crawl", shards=2, pages=60)
    map_shards(JOB, inputs, tmp_path / "before")
    if change == "touched":
        os.utime(inputs / "000.warc.gz", (1, 1))
    else:
        inputs = inputs.rename(tmp_path / "elsewhere")
    monkeypatch.setattr(plan, "SMALLEST_PIECE", 5000)
    map_shards(JOB, inputs, tmp_path / "after")
    merged = merge_runs(JOB, [tmp_path / "before", tmp_path / "after"], tmp_path / "merged")
    assert (merged.pages, tables(tmp_path / "merged")) == (120, tables(tmp_path / "after"))
    assert map_shards(JOB, inputs, tmp_path / "merged").shards_read == 0


def test_an_archive_that_was_read_half_written_counts_once(tmp_path):
    path = shard(tmp_path / "a.warc.gz", "one", "two", "three")
    map_shards(JOB, path, tmp_path / "whole")
    path.write_bytes(path.read_bytes()[:-100])
    map_shards(JOB, path, tmp_path / "half")
    assert merge_runs(JOB, [tmp_path / "half", tmp_path / "whole"], tmp_path / "merged").exit_code == 0
    assert counts(tmp_path / "merged") == {"one": 1, "two": 1, "three": 1}


def test_the_same_pages_captured_at_another_time_count_again(tmp_path):
    for month in ("05", "06"):
        path = write_warc(
            tmp_path / "a.warc.gz", [("https://a.example/", "<b>x</b>")], date=f"2026-{month}-01T00:00:00Z"
        )
        map_shards(JOB, path, tmp_path / month)
    assert merge_runs(JOB, [tmp_path / "05", tmp_path / "06"], tmp_path / "merged").pages == 2


def test_a_merge_extends_a_run_whose_files_were_moved(tmp_path, runs):
    map_shards(JOB, (tmp_path / "crawl").rename(tmp_path / "moved"), tmp_path / "third")
    assert merge_runs(JOB, [runs[0], tmp_path / "third"], runs[0]).pages == 10
    assert all("/moved/" in each["uri"] for each in open_result(runs[0], "words").record["shards"])


@pytest.mark.parametrize("rows_a_group", [1, 7, 1000])
def test_saved_pages_count_once_though_their_batch_changed(tmp_path, monkeypatch, rows_a_group):
    monkeypatch.setattr(mapping, "WAITING_ROWS", rows_a_group)
    monkeypatch.setattr(part_writer, "GROUP_BYTES", 1)
    pages = save_pages(tmp_path / "pages", a="all a", b="", c="raise", d="all old", e="all e", f="refuse")
    save_pages(pages, g="all g", h="all gone gone")
    may, june, both = tmp_path / "may", tmp_path / "june", tmp_path / "both"
    map_shards(JOB, pages, may)
    (pages / "f.html").unlink()
    (pages / "h.html").unlink()
    map_shards(JOB, save_pages(pages, d="all new", i="all i"), june)

    expected = {"all": 7, "a": 1, "old": 1, "new": 1, "e": 1, "g": 1, "gone": 2, "i": 1}
    for folders in ([may, june], [both, may], [june, both]):
        merged = merge_runs(JOB, folders, both)
        assert (merged.pages, counts(both)) == (10, expected)
        assert merged.counters == {"words": 15, "pages_raised": 1, "pages_refused": 1}
        assert sorted(problem["kind"] for problem in merged.problems) == ["raised", "refused"]
        assert len((both / "problems/words.jsonl").read_text().splitlines()) == 2


def test_a_merge_of_a_grown_folder_of_saved_pages_equals_its_later_run(tmp_path):
    pages = save_pages(tmp_path / "pages", **{f"p{number}": f"all {number}" for number in range(600)})
    (pages / "cut.html.gz").write_bytes(gzip.compress(b"<html><b>cut</b>")[:-9])
    assert map_shards(JOB, pages, tmp_path / "may").exit_code == 3
    (pages / "cut.html.gz").write_bytes(gzip.compress(b"<html><b>cut</b>"))
    os.utime(pages / "p7.html", (1, 1))
    map_shards(JOB, save_pages(pages, added="all", q="all"), tmp_path / "june")
    merged = merge_runs(JOB, [tmp_path / "may", tmp_path / "june"], tmp_path / "both")
    assert (merged.pages, merged.exit_code, tables(tmp_path / "both")) == (603, 0, tables(tmp_path / "june"))
    assert map_shards(JOB, pages, tmp_path / "both").shards_read == 0
