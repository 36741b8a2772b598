import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ibex import IbexError, UsageError
from ibex.engine import RunOptions, map_shards, open_result, runner
from ibex.engine.mapping import part_writer
from ibex.engine.resume import plan, spans
from tests.engine.jobs import JOB, counts, crawl, shard, tables
from tests.warcs import write_warc

REPLACE = RunOptions(replace=True)


@pytest.fixture
def inputs(tmp_path):
    return crawl(tmp_path / "crawl")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def record(out):
    return json.loads((out / "run.json").read_text())


def test_a_run_writes_tables_and_its_record(inputs, out):
    summary = map_shards(JOB, inputs, out)
    assert counts(out) == {"0": 3, "1": 3, "2": 3, "3": 3, "all": 12, "s0": 4, "s1": 4, "s2": 4}
    assert summary.rows == {"words": {"number": 12, "text": 24, "unused": 0}, "counts": {"": 8}}
    assert (summary.exit_code, summary.pages, summary.counters["words"]) == (0, 12, 36)
    assert {key: record(out)[key] for key in ("format", "complete", "pages")} == {
        "format": 1,
        "complete": True,
        "pages": 12,
    }
    assert record(out)["shards"] == [
        {"uri": str(path), "status": "ok", "pages": 4} for path in sorted(inputs.iterdir())
    ]
    assert sorted(os.listdir(out)) == [".ibex", "counts", "run.json", "words"]


def test_a_page_that_raises_costs_only_itself(tmp_path, out):
    path = shard(tmp_path / "a.warc.gz", "before", "half raise", "half refuse", "after")
    summary = map_shards(JOB, path, out)
    assert counts(out) == {"before": 1, "after": 1}
    assert (summary.exit_code, summary.pages) == (3, 4)
    assert (summary.counters["pages_raised"], summary.counters["pages_refused"]) == (1, 1)
    listed = [json.loads(line) for line in (out / "problems/words.jsonl").read_text().splitlines()]
    assert [(case["uri"], case["url"], case["kind"]) for case in listed] == [
        (str(path), "https://a.warc.gz.example/1", "raised"),
        (str(path), "https://a.warc.gz.example/2", "refused"),
    ]
    assert "ValueError" in summary.warnings()[0]
    shard(path, "mended")
    assert map_shards(JOB, path, out).exit_code == 0
    assert not list(out.glob("problems/*"))


def test_every_problem_is_listed_though_few_are_shown(tmp_path, out):
    summary = map_shards(JOB, shard(tmp_path / "a.warc.gz", *["raise"] * 200), out)
    assert len((out / "problems/words.jsonl").read_text().splitlines()) == summary.problem_count == 200
    assert summary.warnings()[-1] == "... and 197 more"


def test_problems_of_reading_and_of_pages_are_listed_in_the_order_of_the_file(tmp_path, out):
    whole = shard(tmp_path / "a.warc.gz", "raise", *["sound"] * 40, "refuse").read_bytes()
    (tmp_path / "a.warc.gz").write_bytes(whole + b"not gzip data" + whole + b"nor is this")
    map_shards(JOB, tmp_path / "a.warc.gz", out)
    listed = [json.loads(line) for line in (out / "problems/words.jsonl").read_text().splitlines()]
    assert [case["kind"] for case in listed] == ["raised", "refused", "damaged"] * 2
    assert counts(out) == {"sound": 80}


def test_other_kinds_of_document_are_counted(inputs, out):
    write_warc(inputs / "data.warc.gz", [("https://a.example/", '{"a": "<b>x</b>"}')], "application/json")
    summary = map_shards(JOB, inputs, out)
    assert (summary.pages, summary.counters["skipped_json"]) == (12, 1)


def test_a_cut_file_is_damaged_and_an_empty_one_failed(inputs, out):
    cut = inputs / "001.warc.gz"
    cut.write_bytes(cut.read_bytes()[:-100])
    (inputs / "002.warc.gz").write_bytes(b"")
    assert map_shards(JOB, inputs, out).exit_code == 3
    assert [(s["status"], s["pages"]) for s in record(out)["shards"]] == [
        ("ok", 4),
        ("damaged", 3),
        ("failed", 0),
    ]
    written = (out / "counts/part-000000.parquet").stat()
    again = map_shards(JOB, inputs, out)
    assert (again.exit_code, again.shards_read) == (3, 1)
    assert (out / "counts/part-000000.parquet").stat().st_ino == written.st_ino


def test_no_readable_input_is_wrong_usage(tmp_path, out):
    (tmp_path / "empty.warc.gz").write_bytes(b"")
    with pytest.raises(UsageError, match=r"empty\.warc\.gz"):
        map_shards(JOB, tmp_path / "empty.warc.gz", out)
    assert not (out / "counts").exists()


def test_a_rerun_reads_only_what_is_new_and_equals_a_fresh_run(inputs, out, tmp_path):
    map_shards(JOB, inputs, out)
    shard(inputs / "001.warc.gz", "changed")
    shard(inputs / "new.warc.gz", "added")
    (inputs / "000.warc.gz").unlink()
    assert map_shards(JOB, inputs, out, REPLACE).shards_read == 2
    map_shards(JOB, inputs, tmp_path / "fresh")
    assert tables(out) == tables(tmp_path / "fresh")
    assert counts(out).keys() == {"0", "1", "2", "3", "all", "s2", "changed", "added"}
    for key in ("pages", "counters", "shards", "rows"):
        assert record(out)[key] == record(tmp_path / "fresh")[key]


def test_a_rerun_with_nothing_new_loads_neither_dask_nor_pandas(inputs, out):
    map_shards(JOB, inputs, out)
    script = f"""if True:
        import sys
        from ibex.engine import RunOptions, map_shards
        from tests.engine.jobs import JOB
        summary = map_shards(JOB, {str(inputs)!r}, {str(out)!r}, RunOptions.of(workers=2))
        print(summary.pages, summary.shards_read, {{"dask", "distributed", "pandas"}} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "12 0 set()\n"


def test_a_small_run_does_not_load_the_cluster_library(inputs, out):
    script = f"""if True:
        import sys
        from ibex.engine import map_shards
        from tests.engine.jobs import JOB
        print(map_shards(JOB, {str(inputs)!r}, {str(out)!r}).pages, "distributed" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "12 False\n"


def test_dropping_shards_or_types_needs_replace(inputs, out):
    both = replace(JOB, covers=("number", "text"))
    map_shards(both, inputs, out)
    before = tables(out)
    with pytest.raises(UsageError, match=r"drop 2 finished shards of 3 .*--replace"):
        map_shards(both, inputs, out, RunOptions(limit=1))
    with pytest.raises(UsageError, match=r"drop 1 type \(text\)"):
        map_shards(replace(JOB, covers=("number",)), inputs, out)
    assert tables(out) == before
    assert map_shards(both, inputs, out, RunOptions(limit=1, replace=True)).pages == 4
    assert counts(out)["all"] == 4


def test_a_listed_file_that_vanished_is_not_dropped_in_silence(inputs, out, tmp_path):
    listing = tmp_path / "warc.paths"
    listing.write_text("\n".join(map(str, inputs.iterdir())))
    map_shards(JOB, listing, out)
    (inputs / "001.warc.gz").rename(tmp_path / "unmounted")
    with pytest.raises(UsageError, match=r"drop 1 finished shard of 3 .*001\.warc\.gz: no such file"):
        map_shards(JOB, listing, out)
    assert counts(out)["all"] == 12
    assert map_shards(JOB, listing, out, REPLACE).shards == {"ok": 2, "failed": 1}
    (tmp_path / "unmounted").rename(inputs / "001.warc.gz")
    assert map_shards(JOB, listing, out).shards == {"ok": 3}


def test_changed_settings_or_code_never_reuse_work(inputs, out, tmp_path):
    rules = tmp_path / "rules.py"
    rules.write_text("A = 1")
    job = replace(JOB, code=[str(rules)], settings={"depth": 1})
    assert [map_shards(job, inputs, out).shards_read for _ in range(2)] == [3, 0]
    rules.write_text("A = 2")
    assert map_shards(job, inputs, out).shards_read == 3
    assert map_shards(replace(job, settings={"depth": 2}), inputs, out).shards_read == 3
    assert len(list(out.glob(".ibex/words/parts/words/*"))) == 1


@pytest.mark.parametrize(
    ("lost", "read_again"), [("counts", 0), ("run.json", 0), (".ibex/words/parts", 3), (".ibex", 3)]
)
def test_what_was_deleted_is_made_again(inputs, out, lost, read_again):
    map_shards(JOB, inputs, out)
    before = tables(out)
    shutil.move(out / lost, out.parent / "trash")
    assert map_shards(JOB, inputs, out).shards_read == read_again
    assert tables(out) == before
    assert record(out)["complete"]


def test_a_cut_journal_or_a_stray_part_does_no_harm(inputs, out):
    map_shards(JOB, inputs, out)
    before, stray = tables(out), out / ".ibex/words/parts/words/stray.parquet"
    stray.write_text("half")
    assert map_shards(JOB, inputs, out).shards_read == 0
    assert not stray.exists()
    (journal,) = out.glob(".ibex/words/journal/*")
    journal.write_text(journal.read_text()[:50])
    assert map_shards(JOB, inputs, out).shards_read == 3
    assert tables(out) == before


@pytest.mark.parametrize("name", ["run.json", "counts", "words/type=text/mine.parquet", "problems"])
def test_a_strangers_file_is_never_touched(inputs, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("{}")
    with pytest.raises(UsageError, match=f"{out / name} is"):
        map_shards(JOB, inputs, out, REPLACE)
    assert [path for path in out.rglob("*") if path.is_file()] == [out / name]
    assert (out / name).read_text() == "{}"


@pytest.mark.parametrize("name", ["counts", "words/linked"])
def test_a_strangers_link_is_never_removed(inputs, out, tmp_path, name):
    (tmp_path / "elsewhere").mkdir()
    (out / name).parent.mkdir(parents=True)
    (out / name).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match=f"{name} is in the way"):
        map_shards(JOB, inputs, out)


def test_files_added_to_a_result_are_kept(inputs, out):
    map_shards(JOB, inputs, out)
    for name in ("notes.txt", "counts/.DS_Store", "counts/mine.csv"):
        (out / name).write_text("mine")
    shard(inputs / "new.warc.gz", "added")
    with pytest.raises(UsageError, match=r"mine\.csv is in the way"):
        map_shards(JOB, inputs, out)
    (out / "counts/mine.csv").unlink()
    map_shards(JOB, inputs, out)
    assert (out / "notes.txt").read_text() == (out / "counts/.DS_Store").read_text() == "mine"


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_an_unwritable_folder_gets_one_line(inputs, tmp_path, name):
    (tmp_path / "file").write_text("")
    with pytest.raises(UsageError, match=str(tmp_path / name)):
        map_shards(JOB, inputs, tmp_path / name)


def test_the_folder_may_lie_inside_the_input(inputs):
    shard(inputs / "bad.warc.gz", "raise")
    first, second = (map_shards(JOB, inputs, inputs / "out") for _ in range(2))
    assert (first.pages, first.shards) == (second.pages, second.shards) == (13, {"ok": 4})


def test_two_jobs_share_a_folder(inputs, out):
    map_shards(JOB, inputs, out)
    other = replace(JOB, name="other", tables=(), reduce=lambda parts: {"other": JOB.reduce(parts)["counts"]})
    map_shards(other, inputs / "000.warc.gz", out)
    assert record(out)["job"] == "other"
    assert [open_result(out, name).record["pages"] for name in ("words", "other")] == [12, 4]
    assert map_shards(JOB, inputs, out).shards_read == 0
    assert record(out)["job"] == "words"


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "format 2"), ({"complete": False}, "not complete")]
)
def test_readers_refuse_a_newer_or_unfinished_result(inputs, out, change, message):
    map_shards(JOB, inputs, out)
    (out / "run.json").write_text(json.dumps(record(out) | change))
    with pytest.raises(IbexError, match=message):
        open_result(out, "words")


def test_readers_name_what_is_missing(inputs, out):
    with pytest.raises(UsageError, match="does not exist"):
        open_result(out, "words")
    map_shards(JOB, inputs, out)
    with pytest.raises(UsageError, match="no result of `ibex articles`"):
        open_result(out, "articles")
    assert open_result(out, "words").dataset("words").count_rows() == 36
    (out / "words/type=text/part-000000.parquet").unlink()
    with pytest.raises(IbexError, match=r"type=text/part-000000\.parquet is missing"):
        open_result(out, "words").dataset("words")


def test_a_failed_reduction_leaves_the_earlier_result_and_keeps_the_new_work(inputs, out):
    map_shards(JOB, inputs, out)
    before = tables(out)
    shard(inputs / "new.warc.gz", "added")
    with pytest.raises(ZeroDivisionError):
        map_shards(replace(JOB, reduce=lambda parts: 1 / 0), inputs, out)
    assert tables(out) == before
    assert open_result(out, "words").record["pages"] == 12
    assert map_shards(JOB, inputs, out).shards_read == 0
    assert counts(out)["added"] == 1


def test_workers_splitting_and_partitions_do_not_change_the_tables(tmp_path, monkeypatch):
    inputs = crawl(tmp_path / "crawl", shards=3, pages=150)
    map_shards(JOB, inputs, tmp_path / "plain")
    monkeypatch.setattr(plan, "SMALLEST_PIECE", 5000)
    monkeypatch.setattr(spans, "PARTITION_BYTES", 10_000)
    map_shards(JOB, sorted(inputs.iterdir(), reverse=True), tmp_path / "split", RunOptions.of(workers=2))
    assert tables(tmp_path / "split") == tables(tmp_path / "plain")
    assert record(tmp_path / "split")["shards"] == record(tmp_path / "plain")["shards"]
    (journal,) = tmp_path.glob("split/.ibex/words/journal/*")
    assert len(json.loads(journal.read_text())["entries"]) > 20


def test_a_page_is_never_split_between_partitions(tmp_path, out, monkeypatch):
    monkeypatch.setattr("ibex.engine.mapping.mapper.WAITING_ROWS", 10)
    monkeypatch.setattr(part_writer, "GROUP_BYTES", 1000)
    monkeypatch.setattr(spans, "PARTITION_BYTES", 2000)
    seen = []

    def reduce(parts):
        kept = parts.keep(parts.read("words", ["url"]))
        seen.extend(partition.compute()["url"].value_counts() for partition in kept.partitions)
        assert parts.rows("words") == 180
        return JOB.reduce(parts)

    map_shards(replace(JOB, reduce=reduce), crawl(tmp_path / "crawl", pages=20), out)
    assert len(seen) > 3
    assert [count for partition in seen for count in partition] == [3] * 60


def test_parts_are_read_in_the_order_of_the_input(tmp_path, out):
    pages = {"a": ["1"], "b": ["2 3 4", "5", "6"], "c": [""], "d": ["gone"], "e": ["7 8", "9"]}
    paths = [shard(tmp_path / f"{name}.warc.gz", *texts) for name, texts in pages.items()]
    seen = []

    def reduce(parts):
        seen.append("".join(parts.read("words").compute()["word"]))
        return JOB.reduce(parts)

    map_shards(replace(JOB, reduce=reduce), paths, out)
    map_shards(replace(JOB, reduce=reduce), paths[:3] + paths[4:], out, REPLACE)
    assert seen == ["123456gone789", "123456789"]


def test_many_small_shards_make_few_files(tmp_path, out):
    summary = map_shards(JOB, crawl(tmp_path / "crawl", shards=runner.FEW_SHARDS + 100, pages=1), out)
    assert counts(out)["all"] == summary.shards["ok"] == 600
    assert sum(path.is_file() for path in out.rglob("*")) < 30


@pytest.mark.parametrize("in_notebook", [False, True])
def test_the_manuals_job_runs_on_workers(tmp_path, in_notebook):
    manual = (Path(__file__).parents[2] / "docs/runs.md").read_text()
    (tmp_path / "titles.py").write_text(manual.split("```python")[1].split("```")[0])
    cell = "async def cell(): runpy.run_path('titles.py', run_name='__main__')"
    arguments = (
        ["titles.py"] if not in_notebook else ["-c", f"import asyncio, runpy\n{cell}\nasyncio.run(cell())"]
    )
    write_warc(tmp_path / "crawl/a.warc.gz", [("https://a.example/", "<title>A</title>")])
    ran = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert open_result(tmp_path / "out", "titles").dataset("titles").to_table()["title"].to_pylist() == ["A"]


def test_file_names_need_not_be_utf8(inputs, tmp_path):
    shard(inputs / "a.warc.gz", "latin", "raise").rename(inputs / "caf\udce9.warc.gz")
    out = tmp_path / "out"
    assert [map_shards(JOB, inputs, out).shards_read for _ in range(2)] == [4, 0]
    assert counts(out)["latin"] == 1


@pytest.mark.parametrize("workers", [None, 2])
def test_any_name_will_do_for_the_inputs_and_the_output(tmp_path, workers):
    folder = tmp_path / "été [2026] 100%20 #1"
    inputs, out = crawl(folder / "crawl [a]"), folder / "out [b]"
    assert map_shards(JOB, f"{inputs}/*.gz", out, RunOptions.of(workers=workers)).pages == 12
    assert map_shards(JOB, inputs.as_uri(), out.as_uri()).shards_read == 0
    assert open_result(out, "words").dataset("words").count_rows() == 36
    assert list(tmp_path.iterdir()) == [folder]
