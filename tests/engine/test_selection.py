"""Runs that read only some pages, through an index or without one."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pandas as pd
import pytest
from click.testing import CliRunner

import ibex
from benchmarks.range_server import RangeServer
from ibex import UsageError
from ibex.engine import RunOptions, map_shards, merge_runs
from ibex_cli.main import main
from tests.archive.making import PACKINGS, read, response
from tests.engine.jobs import JOB, tables

GAP = bytes(2**15 + 1)  # Records this far apart get a request each.


def write_crawl(folder, files=3, records=4, packing="gzip", gap=b""):
    folder.mkdir()
    rows = ["url,warc_filename,warc_record_offset,warc_record_length"]
    for file in range(files):
        with (folder / f"{file}.warc.gz").open("wb") as archive:
            for number in range(records):
                url = f"https://{'ab'[number % 2]}.example/{file}/{number}"
                body = b"<title>Page</title><p><b>w%d-%d</b> ISBN 9780306406157</p>" % (file, number)
                stored = PACKINGS[packing]([response(body, url)])
                stored = stored.removesuffix(b"\r\n\r\n") if packing == "plain" else stored
                rows.append(f"{url},{file}.warc.gz,{archive.tell()},{len(stored)}")
                archive.write(stored + (b"\r\n\r\n" if packing == "plain" else gap))
    (index := folder.parent / "index.csv").write_text("\n".join(rows))
    return index


@pytest.fixture
def web(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with RangeServer(tmp_path / "crawl") as server:
        yield server


@pytest.fixture
def run(tmp_path):
    return lambda inputs, out="out", **options: map_shards(
        JOB, inputs, tmp_path / out, RunOptions.of(**options)
    )


def test_an_index_gives_the_tables_of_a_selection_and_a_rerun_asks_for_nothing(tmp_path, web, run):
    index = write_crawl(tmp_path / "crawl")
    whole = run(tmp_path / "crawl", "whole", domain="a.example")
    for _ in range(2):
        summary = run(index, base_url=web.url, domain="a.example")
        assert (summary.pages, summary.shards, web.requests.total()) == (6, {"ok": 3}, 3)
        assert summary.counters == whole.counters == {"skipped_unselected": 6, "words": 6}
    assert tables(tmp_path / "out") == tables(tmp_path / "whole")


@pytest.mark.parametrize("source", ["crawl", "index.csv"])
def test_a_selection_may_grow_but_shrinks_only_with_replace(tmp_path, run, source):
    write_crawl(tmp_path / "crawl")
    again = lambda **options: run(tmp_path / source, base_url=str(tmp_path / "crawl"), **options)  # noqa: E731
    assert again(domain="a.example").pages == 6
    with pytest.raises(UsageError, match="would drop pages that the last run selected"):
        again(domain="b.example")
    assert again(domain=["a.example", "b.example"]).pages == 12
    assert again().pages == 12
    with pytest.raises(UsageError, match="would drop"):
        again(exclude="/3$")
    assert again(exclude="/3$", replace=True).pages == 9


def test_an_index_that_names_fewer_pages_needs_replace(tmp_path, web, run):
    index = write_crawl(tmp_path / "crawl")
    run(index, base_url=web.url)
    index.write_text(index.read_text().rpartition("\n")[0])
    with pytest.raises(UsageError, match="fewer of its pages are now chosen"):
        run(index, base_url=web.url)


@pytest.mark.parametrize("source", ["crawl", "index.csv"])
def test_two_selections_of_one_crawl_merge_into_both(tmp_path, run, source):
    write_crawl(tmp_path / "crawl")
    for site in "ab":
        run(tmp_path / source, site, base_url=str(tmp_path / "crawl"), domain=f"{site}.example")
    assert merge_runs(JOB, [tmp_path / name for name in "aba"], tmp_path / "both").pages == 12


@pytest.mark.parametrize("packing", ["gzip", "plain", "zstd"])
def test_kept_records_serve_a_second_job_without_the_network(tmp_path, web, run, packing):
    index, kept = write_crawl(tmp_path / "crawl", packing=packing), tmp_path / "kept"
    run(index, base_url=web.url, domain="a.example")
    for domains, pages in ((["a.example"], 6), (["a.example", "b.example"], 12)):
        run(index, base_url=web.url, domains=domains, keep_records=kept)
        web.requests.clear()
        assert run(index, base_url=web.url, domains=domains, keep_records=kept).shards_read == 0
        summary = run(kept, f"second-{pages}")
        assert (summary.pages, summary.exit_code, web.requests) == (pages, 0, {})
        assert tables(tmp_path / f"second-{pages}") == tables(tmp_path / "out")
    with pytest.raises(UsageError, match="no input is an index"):
        run(kept, "third", keep_records=tmp_path / "more")


def test_runs_that_share_a_folder_keep_each_record_once(tmp_path, web, run):
    index, kept = write_crawl(tmp_path / "crawl"), tmp_path / "kept"
    for out, options, records in (
        ("first", {"include": "/[01]$"}, 6),
        ("second", {"domain": "a.example"}, 9),
        ("first", {"include": "/[01]$"}, 9),
        ("second", {"include": "/3$", "replace": True}, 12),
        ("third", {}, 12),
    ):
        run(index, out, base_url=web.url, keep_records=kept, **options)
        pages, log = read(kept)
        assert (len(pages), len({page.url for page in pages}), log.problems) == (records, records, [])
    assert len(list(kept.iterdir())) == 3


def test_a_missing_archive_costs_only_itself_and_is_tried_again(tmp_path, web, run):
    index = write_crawl(tmp_path / "crawl", records=60, gap=GAP)
    web.refuse = lambda name: name == "1.warc.gz" and 404
    summary = run(index, base_url=web.url, host_connections=2)
    assert (summary.pages, summary.shards, summary.exit_code) == (120, {"ok": 2, "failed": 1}, 3)
    assert web.requests["1.warc.gz"] <= 8
    web.refuse = lambda name: None
    summary = run(index, base_url=web.url)
    assert (summary.pages, summary.shards_read, summary.exit_code) == (180, 1, 0)


@pytest.mark.parametrize("workers", [1, 2])
def test_the_allowed_connections_are_all_used_and_no_more(tmp_path, web, run, workers):
    index, all_busy = write_crawl(tmp_path / "crawl", files=60, records=1), threading.Event()
    web.pause = lambda name: all_busy.set() if web.waiting >= 6 else all_busy.wait(20)
    assert run(index, base_url=web.url, workers=workers, host_connections=6).pages == 60
    assert web.most_waiting == 6


def test_a_run_survives_kill_403_and_503(tmp_path, web):
    index = write_crawl(tmp_path / "crawl", files=30, records=10, gap=GAP)
    command = [sys.executable, "-c", "from ibex_cli.main import main; main()", "harvest", index]
    command += ["--base-url", web.url, "--out", tmp_path / "out", "--keep-records", tmp_path / "kept"]
    command += ["--host-connections", "2"]
    process = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL)

    def kill(name):
        if web.requests.total() > 200:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    web.pause = kill
    assert process.wait(120) == -signal.SIGKILL
    web.requests.clear()
    web.pause, web.refuse = lambda name: None, lambda name: {5: 403, 40: 503}.get(web.requests.total())
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    assert 40 < web.requests.total() < 300
    mentions = pd.read_parquet(tmp_path / "out/mentions")
    assert (
        len(mentions)
        == mentions.url.nunique()
        == ibex.harvest(tmp_path / "kept", tmp_path / "2").pages
        == 300
    )


@pytest.mark.parametrize("job", ["harvest", "articles", "attributes extract", "index"])
def test_every_page_job_selects_and_has_a_dry_run(tmp_path, web, job):
    if job == "index":
        pytest.importorskip("tantivy")
    index, out = write_crawl(tmp_path / "crawl", gap=GAP), tmp_path / "out"
    (tmp_path / "sites.txt").write_text("a.example\n")
    words = [*job.split(), index, "--base-url", web.url, "--out", out, "--domains", tmp_path / "sites.txt"]
    words = [*map(str, words), "--exclude", "/2/"]
    plan = CliRunner().invoke(main, [*words, "--dry-run"])
    assert plan.stdout.startswith("Would read 4 records: 4 requests, "), plan.output
    assert ("8 unselected\nAbout " in plan.stdout, out.exists(), web.requests) == (True, False, {})
    done = CliRunner().invoke(main, words)
    assert (done.exit_code, json.loads((out / "run.json").read_text())["pages"]) == (0, 4), done.output
    estimate = ibex.estimate(index, base_url=web.url, domain="a.example", exclude="/2/")
    assert (estimate.requests, estimate.bytes) == (web.requests.total(), web.sent.total())


def test_a_dry_run_of_a_harvest_needs_no_folder(tmp_path):
    index = write_crawl(tmp_path / "crawl")
    words = ["harvest", str(index), "--base-url", str(tmp_path / "crawl"), "--dry-run"]
    assert CliRunner().invoke(main, words).stdout.startswith("Would read 12 records")


def test_the_estimate_for_a_listing_asks_for_a_few_sizes(tmp_path, web):
    write_crawl(tmp_path / "crawl", files=9)
    (tmp_path / "warc.paths").write_text("\n".join(f"{number}.warc.gz" for number in range(9)))
    estimate = ibex.estimate(tmp_path / "warc.paths", base_url=web.url)
    size = sum(path.stat().st_size for path in (tmp_path / "crawl").iterdir())
    assert (estimate.requests, estimate.bytes, web.sent.total()) == (9, pytest.approx(size, rel=0.05), 3)
    assert str(estimate).startswith("Would read all records of 9 files: 9 requests, about ")


def test_documents_are_selected_by_their_url(tmp_path):
    pytest.importorskip("tantivy")
    documents = [{"_id": site, "url": f"https://{site}.example/", "text": f"about {site}"} for site in "ab"]
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, documents)))
    assert (
        ibex.search.build_index(tmp_path / "corpus.jsonl", out=tmp_path / "index", domain="a.example").pages
        == 1
    )
    assert json.loads((tmp_path / "index/run.json").read_text())["counters"] == {"skipped_unselected": 1}
