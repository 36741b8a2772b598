import gzip
import shutil
from dataclasses import replace

import pytest

from ibex import IbexError, UsageError
from ibex.engine import RunOptions, map_shards
from tests.archive.making import response
from tests.engine.jobs import JOB, counts, crawl, tables

REPLACE = RunOptions(replace=True)


@pytest.fixture
def saved(tmp_path):
    (folder := tmp_path / "saved/shop").mkdir(parents=True)
    for name in ("a1", "a2", "b1"):
        (folder / f"{name}.html").write_text(f"<html><body><b>{name}</b>")
    return folder


def test_dropping_saved_pages_needs_replace(saved, tmp_path):
    out = tmp_path / "out"
    map_shards(JOB, saved, out)
    with pytest.raises(UsageError, match=r"drop 2 saved pages of 3 \(first: .*a1\.html\)"):
        map_shards(JOB, saved / "b*.html", out)
    (saved / "a2.html").unlink()
    with pytest.raises(UsageError, match=r"drop 1 saved page of 3"):
        map_shards(JOB, saved, out)
    assert len(counts(out)) == 3
    assert map_shards(JOB, saved, out, REPLACE).pages == map_shards(JOB, saved, out).pages == 2


def test_saved_pages_may_be_named_in_another_way(saved, tmp_path):
    for inputs in (saved / "a1.html", saved, saved.parent, sorted(saved.iterdir())):
        summary = map_shards(JOB, inputs, tmp_path / "out")
    assert summary.pages == 3


def test_replace_also_forgets_the_work_of_a_stopped_run(tmp_path):
    first, *_ = inputs = sorted(crawl(tmp_path / "crawl").iterdir())
    map_shards(JOB, first, tmp_path / "out")
    with pytest.raises(ZeroDivisionError):
        map_shards(replace(JOB, reduce=lambda parts: 1 / 0), inputs, tmp_path / "out")
    map_shards(JOB, first, tmp_path / "out", REPLACE)
    assert map_shards(JOB, first, tmp_path / "out").shards_read == 0


@pytest.mark.parametrize("place", [slice(None), slice(40, 48)])
def test_damaged_rows_are_named_and_never_reach_a_table(tmp_path, place):
    inputs, out = crawl(tmp_path / "crawl", pages=30), tmp_path / "out"
    map_shards(JOB, inputs, out)
    before = tables(out)
    (part,) = out.glob(".ibex/words/parts/words/*")
    content = bytearray(part.read_bytes())
    content[place] = bytes(byte ^ 1 for byte in content[place])
    part.write_bytes(content)
    shutil.rmtree(out / "counts")
    with pytest.raises(IbexError, match=f"{part} is damaged"):
        map_shards(JOB, inputs, out)
    part.unlink()
    map_shards(JOB, inputs, out)
    assert tables(out) == before


SPOILED = {
    "emptied": (lambda data: b"", "the file is empty"),
    "cut": (lambda data: data[: len(data) // 2 + 20], "cut short"),
    "error-page": (lambda data: b"<html><title>Busy</title>", "an HTML page"),
    "zeroed": (lambda data: bytes(len(data)), "zero bytes"),
    "no-page": (lambda data: gzip.compress(response(b"", status="404 Not Found")), "it now holds no page"),
}


@pytest.mark.parametrize("name", SPOILED)
def test_a_spoiled_archive_does_not_delete_its_finished_rows(tmp_path, name):
    inputs, out, (spoil, cause) = crawl(tmp_path / "crawl", shards=2), tmp_path / "out", SPOILED[name]
    map_shards(JOB, inputs, out)
    before, archive = tables(out), inputs / "001.warc.gz"
    archive.write_bytes(spoil(archive.read_bytes()))
    for _ in range(2):
        with pytest.raises(UsageError, match=rf"1 finished shard of 2 \(first: {archive}: .*{cause}"):
            map_shards(JOB, inputs, out)
    assert tables(out) == before
    assert map_shards(JOB, inputs, out, REPLACE).pages == map_shards(JOB, inputs, out).pages < 8


def test_a_sound_archive_may_be_replaced_by_a_smaller_one(tmp_path):
    map_shards(JOB, crawl(tmp_path / "crawl", pages=4), tmp_path / "out")
    assert map_shards(JOB, crawl(tmp_path / "crawl", pages=1), tmp_path / "out").pages == 3


def test_an_emptied_saved_page_does_not_delete_its_rows(saved, tmp_path):
    out = tmp_path / "out"
    (saved / "always-empty.html").touch()
    map_shards(JOB, saved, out)
    (saved / "c1.html").write_text("<html><b>c1</b>")
    assert map_shards(JOB, saved, out).pages == 4
    (saved / "a2.html").write_text("")
    (saved / "c2.html").write_text("<html><b>c2</b>")
    for _ in range(2):
        with pytest.raises(UsageError, match=r"drop 1 saved page of \d \(first: .*a2\.html: it is now empty"):
            map_shards(JOB, saved, out)
    assert "a2" in counts(out)
