import io
import os
import signal
import threading

import pytest

import ibex
from ibex.stats import REPORTS, tables
from ibex.stats.harvest import open_harvest
from tests.engine.test_remote import s3  # noqa: F401
from tests.stats.known import TOWERS


def test_a_harvest_in_s3_reads_like_a_local_one(harvest, s3, tmp_path):  # noqa: F811
    for path in harvest.rglob("*"):
        if path.is_file():
            s3.pipe_file(f"bucket/stats/{path.relative_to(harvest)}", path.read_bytes())
    assert tables("s3://bucket/stats", list(REPORTS)) == tables(harvest, list(REPORTS))
    assert ibex.lookup("s3://bucket/stats", TOWERS) == ibex.lookup(harvest, TOWERS)
    remote, local = io.StringIO(), io.StringIO()
    for folder, file in (("s3://bucket/stats", remote), (harvest, local)):
        ibex.export(folder, file, table="mentions", country="Norway")
    assert remote.getvalue() == local.getvalue()
    ibex.stats.write_html("s3://bucket/stats", tmp_path / "report.html")
    assert "ibex export s3://bucket/stats " in (tmp_path / "report.html").read_text()


def test_ctrl_c_in_a_query_is_an_interrupt(harvest):
    with pytest.raises(KeyboardInterrupt), open_harvest(harvest) as opened:
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        opened.rows("SELECT max(hash(range)) FROM range(20_000_000_000)")


def test_no_query_can_fetch_an_extension(harvest):
    with open_harvest(harvest) as opened:
        settings = opened.mapping("SELECT name, value FROM duckdb_settings()")
        needed = opened.mapping("SELECT extension_name, install_mode FROM duckdb_extensions() WHERE loaded")
    assert settings["autoinstall_known_extensions"] == settings["autoload_known_extensions"] == "false"
    assert needed["json"] == needed["parquet"] == "STATICALLY_LINKED"
