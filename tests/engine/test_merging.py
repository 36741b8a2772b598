import shutil
from dataclasses import replace

import pytest

from ibex import IbexError, UsageError
from ibex.engine import map_shards, merge_runs
from tests.engine.jobs import JOB, counts, crawl, shard, tables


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


def test_a_shard_that_failed_in_one_run_is_taken_from_the_other(tmp_path, runs):
    (tmp_path / "crawl/002.warc.gz").write_bytes(b"")
    map_shards(JOB, tmp_path / "crawl", runs[0])
    assert merge_runs(JOB, runs, tmp_path / "merged").shards == {"ok": 3}


def test_runs_that_do_not_fit_are_refused(tmp_path, runs):
    with pytest.raises(UsageError, match=r"first was made with other settings \(depth\)"):
        merge_runs(replace(JOB, settings={"depth": 2}), runs, tmp_path / "merged")
    shutil.rmtree(runs[1] / ".ibex")
    with pytest.raises(IbexError, match=r"second/\.ibex/words is missing"):
        merge_runs(JOB, runs, tmp_path / "merged")
    assert not (tmp_path / "merged").exists()
