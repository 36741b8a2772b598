import io
import os
import pty
import sys
import termios
from dataclasses import replace

import pytest
from click.testing import CliRunner

from ibex.engine import Progress, RunOptions, map_shards, status, write_record
from ibex.engine.reporting import progress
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
            "\rReading: |█████     | 50% (2.0 GB of 4.0 GB), 50 pages/s, 20 s left",
        ),
    ],
)
def test_progress_takes_its_speed_from_this_run_only(capsys, monkeypatch, terminal, expected):
    clock = [0.0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    shown = Progress("Reading", total=4 * 10**9, unit="bytes", initial=(10**9, 100))
    clock[0] = 10
    shown.update(2 * 10**9, 600)
    shown.update(3 * 10**9, 700)  # Too soon after the last.
    assert capsys.readouterr().err == expected


@pytest.mark.parametrize(("size", "end"), [((24, 30), "50% (2."), ((0, 0), "s left")])
def test_the_bar_fits_its_terminal_when_the_summary_goes_to_a_file(monkeypatch, size, end):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, size)
    with open(terminal, "w", encoding="utf-8") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        with Progress("Reading", total=4 * 10**9, unit="bytes") as shown:
            shown.update(2 * 10**9, 600)
        line = os.read(screen, 1000).decode().split("\r")[1].rstrip()
        assert line.startswith("Reading: |█████     | 50%") and line.endswith(end)
    os.close(screen)


def test_a_run_goes_on_when_nobody_reads_its_progress(tmp_path, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with io.TextIOWrapper(io.FileIO(writer, "w"), write_through=True) as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        assert (
            map_shards(JOB, crawl(tmp_path / "crawl"), tmp_path / "out", RunOptions(progress=True)).pages
            == 12
        )


def test_status_names_the_error_that_stopped_a_run(tmp_path):
    with pytest.raises(ZeroDivisionError):
        map_shards(replace(JOB, reduce=lambda parts: 1 / 0), crawl(tmp_path / "crawl"), tmp_path / "out")
    assert "Cause: ZeroDivisionError" in str(status(tmp_path / "out"))
