import os
import subprocess

import pytest


@pytest.fixture
def start():
    """Start processes that do not outlive the test."""
    started = []

    def popen(command, **options):
        started.append(subprocess.Popen(list(map(str, command)), text=True, **options))
        return started[-1]

    yield popen
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture(autouse=True)
def outside_any_job(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith("SLURM_") and name != "SLURM_CONF":
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    # dask-jobqueue writes a sample of its configuration here.
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "dask"))
