"""Waiting, drivers in processes of their own, and a job that can be held midway."""

import os
import subprocess
import sys
import textwrap
import time
from functools import partial
from pathlib import Path

import psutil
import pyarrow as pa

from ibex.engine import Job, Table

ROOT = Path(__file__).parents[3]
IBEX = str(Path(sys.executable).with_name("ibex"))
ROWS = pa.schema([("url", pa.string()), ("text", pa.string())])


def eventually(condition, session=None, seconds=90):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        if session:
            session.check()
        time.sleep(0.05)
    return answer


def result_of(session, function, *args):
    future = session.client.submit(function, *args, pure=False)
    eventually(future.done, session)
    return future.result()


def all_workers(session):
    """The process of each worker, once all have joined."""
    eventually(lambda: len(session.client.nthreads()) == session.slots, session)
    return [psutil.Process(pid) for pid in session.client.run(os.getpid).values()]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listening(process):
    return {link.laddr for link in process.net_connections() if link.status == psutil.CONN_LISTEN}


def script(folder, source):
    """The command for a plain script, with no `if __name__` guard."""
    path = folder / "driver.py"
    path.write_text(f"import sys\nsys.path.append({str(ROOT)!r})\n{textwrap.dedent(source)}")
    return [sys.executable, str(path)]


def run(command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=180, **options)


def held_job(gates):
    """After two pages it waits while `gates/hold-map` exists. `gates/hold-reduce` holds its reduction."""
    return Job("texts", partial(_extract, gates), {"rows": ROWS}, partial(_reduce, gates))


def _wait_at(gate):
    with gate.with_suffix(".reached").open("a") as note:
        print(os.environ.get("SLURM_JOB_ID"), file=note)
    while gate.exists():
        time.sleep(0.05)


def jobs_that_reached(gate):
    note = gate.with_suffix(".reached")
    return note.read_text().split() if note.exists() else []


def _extract(gates, page, counts):
    with (gates / "read").open("a") as note:
        if len((gates / "read").read_text().split()) >= 2:
            _wait_at(gates / "hold-map")
        print(page.url, file=note)
    yield "rows", (page.url, page.text.strip())


def _pass_gate(frame, gate):
    _wait_at(Path(gate))
    return frame


def _reduce(gates, parts):
    rows = parts.read("rows")
    held = rows.map_partitions(_pass_gate, str(gates / "hold-reduce"), meta=rows._meta)
    return {"texts": Table(held, ROWS, sort_by=["url"])}
