"""Real processes, stopped in every way."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest

from ibex import IbexError
from ibex.engine import RunOptions, map_shards, open_result, status
from ibex.engine.resume import plan
from tests.engine.jobs import JOB, counts, crawl, shard, tables

COMMAND = """
import click
from ibex.engine import RunOptions, map_shards
from ibex.engine.mapping import batching
from ibex_cli.main import Commands
from ibex_cli.output import finish
from ibex_cli.run_options import out_option, page_job_options
from tests.engine.jobs import JOB

batching.SMALLEST_TASK = batching.FIRST_TASK = batching.LARGEST_TASK = 0  # A task for each shard.

@click.command()
@out_option()
@page_job_options
def words(inputs, out, options):
    finish(map_shards(JOB, inputs, out, RunOptions.of(**options)))

Commands.get_command = lambda *_: words
Commands.list_commands = lambda *_: ["words"]
Commands()()
"""
CLUSTER = """
import threading
from distributed import LocalCluster

loopback = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
cluster = LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback)
print(cluster.scheduler_address, flush=True)
threading.Event().wait()
"""


@pytest.fixture
def start(tmp_path):
    """Starts the job from a script that has no `if __name__` guard."""
    script, started = tmp_path / "script.py", []
    script.write_text(COMMAND)

    def start(*arguments, **keywords):
        command = [sys.executable, script, "words", tmp_path / "crawl", "--out", tmp_path / "out", *arguments]
        environment = os.environ | {"PYTHONPATH": os.getcwd()}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(
            psutil.Popen(command, env=environment, text=True, process_group=0, **pipes, **keywords)
        )
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.communicate()


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def gate(tmp_path):
    """A crawl whose smallest shard, which is read last, waits until this file exists."""
    crawl(tmp_path / "crawl")
    shard(tmp_path / "crawl/last.warc.gz", f"wait:{tmp_path / 'gate'}")
    return tmp_path / "gate"


def wait_until_held(gate):
    eventually(gate.with_suffix(".reached").exists)
    eventually(lambda: status(gate.parent / "out").jobs["words"].progress["shards_done"] >= 3)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_a_stopped_run_continues_where_it_was(tmp_path, start, gate, how):
    inputs, out = tmp_path / "crawl", tmp_path / "out"
    driver = start("--workers", "2")
    wait_until_held(gate)
    assert str(status(out)).startswith("words: running")
    with pytest.raises(IbexError, match="another `ibex words` is writing"):
        map_shards(JOB, inputs, out)
    with pytest.raises(IbexError, match="not complete"):
        open_result(out, "words")
    children = driver.children(recursive=True)
    assert len(children) >= 2
    # A terminal sends Ctrl-C to the whole group.
    (os.killpg if how == signal.SIGINT else os.kill)(driver.pid, how)
    _, errors = driver.communicate(timeout=60)
    eventually(lambda: all(map(is_gone, children)))
    if how != signal.SIGKILL:
        assert driver.returncode == 1
        (message,) = [line for line in errors.splitlines() if not line.startswith("Reading: ")]
        assert "the same command continues" in message
    assert "words: stopped" in str(status(out))
    assert "12 pages, 3 of 4 shards" in str(status(out))
    gate.touch()
    assert map_shards(JOB, inputs, out).shards_read == 1
    map_shards(JOB, inputs, tmp_path / "unbroken")
    assert tables(out) == tables(tmp_path / "unbroken")


def test_a_killed_worker_costs_nothing(tmp_path, start, gate):
    driver = start("--workers", "2")
    wait_until_held(gate)
    os.kill(int(gate.with_suffix(".reached").read_text()), signal.SIGKILL)
    gate.touch()
    output, errors = driver.communicate(timeout=90)
    assert (driver.returncode, output[:22]) == (0, "13 pages from 4 shards")
    assert all(line.startswith(("Reading: ", "Building the tables: ")) for line in errors.splitlines())
    assert counts(tmp_path / "out")["all"] == 12


def test_a_shard_that_keeps_killing_its_worker_fails_alone(tmp_path):
    inputs = crawl(tmp_path / "crawl", shards=8)
    killer = shard(inputs / "004x.warc.gz", "crash")
    summary = map_shards(JOB, inputs, tmp_path / "out", RunOptions.of(workers=2))
    assert (summary.exit_code, summary.shards) == (3, {"ok": 8, "failed": 1})
    assert [(problem["uri"], problem["kind"]) for problem in summary.problems] == [(str(killer), "crashed")]
    assert counts(tmp_path / "out")["all"] == 32


def test_a_full_disk_leaves_the_earlier_result(tmp_path, start):
    import resource

    inputs, out = crawl(tmp_path / "crawl"), tmp_path / "out"
    map_shards(JOB, inputs, out)
    before = tables(out)
    shard(inputs / "large.warc.gz", " ".join(os.urandom(8).hex() for _ in range(5000)))
    # Writing past this limit fails as it does on a full disk.
    driver = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    _, errors = driver.communicate(timeout=90)
    assert (driver.returncode, errors.splitlines()[-1]) == (
        1,
        f"Error: cannot write to {out}: File too large",
    )
    assert "Traceback" not in errors
    assert tables(out) == before
    assert "The earlier result is still whole" in str(status(out))
    assert map_shards(JOB, inputs, out).rows["counts"] == {"": 5008}


def test_a_lost_scheduler_gets_one_line(tmp_path, start, gate):
    with subprocess.Popen([sys.executable, "-c", CLUSTER], stdout=subprocess.PIPE, text=True) as cluster:
        try:
            driver = start("--scheduler", cluster.stdout.readline().strip())
            wait_until_held(gate)
        finally:
            cluster.kill()
    _, errors = driver.communicate(timeout=90)
    gate.touch()
    (message,) = [line for line in errors.splitlines() if not line.startswith("Reading: ")]
    assert (driver.returncode, message[:6]) == (1, "Error:")
    assert map_shards(JOB, tmp_path / "crawl", tmp_path / "out").shards_read == 1


def test_a_split_shard_resumes_at_its_unread_pieces(tmp_path, monkeypatch):
    inputs, out = crawl(tmp_path / "crawl", shards=1, pages=200), tmp_path / "out"
    monkeypatch.setattr(plan, "SMALLEST_PIECE", 5000)
    monkeypatch.setattr("ibex.engine.mapping.batching.SMALLEST_TASK", 0)
    seen = []

    def extract(page, counters):
        seen.append(page.url)
        if len(seen) == 150:
            raise KeyboardInterrupt
        return JOB.extract(page, counters)

    with pytest.raises(KeyboardInterrupt):
        map_shards(replace(JOB, extract=extract), inputs, out)
    monkeypatch.setattr(plan, "SMALLEST_PIECE", 7000)  # As with another number of workers.
    assert map_shards(replace(JOB, extract=extract), inputs, out).pages == counts(out)["all"] == 200
    assert len(seen) < 250


def test_a_crash_at_any_step_of_the_swap_is_mended(tmp_path, monkeypatch):
    inputs, move = crawl(tmp_path / "crawl", shards=2), os.replace
    map_shards(JOB, inputs, tmp_path / "unbroken")
    refusals = 0
    for step in range(1, 100):
        out, moves = tmp_path / f"out{step}", []
        map_shards(JOB, inputs / "000.warc.gz", out)

        def crashing_move(source, target, moves=moves, step=step):
            if "progress" not in str(target):
                moves.append(target)
            if len(moves) >= step:
                raise OSError("power cut")
            move(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", crashing_move)
            try:
                map_shards(JOB, inputs, out)
                break
            except IbexError:
                pass
        if json.loads((out / "run.json").read_text())["complete"]:
            assert counts(out)["all"] == open_result(out, "words").record["pages"]
        else:
            refusals += 1
        map_shards(JOB, inputs, out)
        assert tables(out) == tables(tmp_path / "unbroken")
    assert refusals >= 4
