import shutil
from dataclasses import replace

import pytest

from ibex import IbexError, UsageError
from ibex.engine import RunOptions, map_shards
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
