import sys

import pytest
from click.testing import CliRunner

from ibex.engine import Progress, map_shards, progress, write_record
from ibex_cli.main import main
from tests.engine.jobs import JOB, crawl, shard


def test_status_shows_counters_and_problems(tmp_path):
    shard(crawl(tmp_path / "crawl") / "bad\x1b[2J.warc.gz", "raise")
    map_shards(JOB, tmp_path / "crawl", tmp_path / "out")
    shown = CliRunner().invoke(main, ["status", str(tmp_path / "out")], color=True)
    lines = [" ".join(line.split()) for line in shown.stdout.splitlines()]
    assert (shown.exit_code, lines[0]) == (0, "words: complete")
    assert {"13 pages from 4 shards (4 ok)", "pages_raised 1", "words 36"} <= set(lines)
    assert lines[-1].endswith("a bad page")
    assert "\x1b" not in shown.stdout


def test_status_shows_a_run_that_has_no_page_job(tmp_path):
    write_record(
        tmp_path, "crawl", complete=False, pages=5, counters={}, shards=[], summary=["5 pages fetched"]
    )
    lines = CliRunner().invoke(main, ["status", str(tmp_path)]).stdout.splitlines()
    assert (lines[0], lines[-1]) == ("crawl: running", "  5 pages fetched")


@pytest.mark.parametrize(("name", "message"), [("", "holds no run"), ("absent", "does not exist")])
def test_status_of_another_folder(tmp_path, name, message):
    shown = CliRunner().invoke(main, ["status", str(tmp_path / name)])
    assert shown.exit_code == 2
    assert message in shown.stderr


@pytest.mark.parametrize(
    ("terminal", "expected"),
    [
        (False, "Reading: 50% (2.0 GB of 4.0 GB), 600 pages, 50 pages/s, 20 s left\n"),
        (
            True,
            "\rReading: [#####-----] 50% (2.0 GB of 4.0 GB), 50 pages/s, 20 s left\x1b[K",
        ),
    ],
)
def test_progress_takes_its_speed_from_this_run_only(capsys, monkeypatch, terminal, expected):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("COLUMNS", "80")
    shown = Progress("Reading", total=4 * 10**9, unit="bytes", initial=(10**9, 100))
    clock[0] = 10
    shown.update(2 * 10**9, 600)
    shown.update(3 * 10**9, 700)  # Too soon after the last.
    assert capsys.readouterr().err == expected
