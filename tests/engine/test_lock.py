"""The folder's lock on a file system that has no flock."""

import errno
import json
import os
import threading
import time

import pytest

from ibex import IbexError
from ibex.engine import map_shards
from ibex.engine.resume import lock
from ibex.engine.store import Store
from tests.engine.jobs import JOB, crawl

pytestmark = pytest.mark.filterwarnings("error:.*flock")


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK], ids=errno.errorcode.get)
def lease(request, monkeypatch, tmp_path):
    def flock(*arguments):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr("fcntl.flock", flock)
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.05)
    (tmp_path / "out/.ibex/words").mkdir(parents=True)
    return tmp_path / "out/.ibex/words/lock.lease"


def hold(lease):
    return lock.locked(Store.at(lease.with_suffix("")), "words", Store.at(lease.parents[2]))


@pytest.mark.parametrize("is_written", [True, False])
def test_a_run_that_was_killed_on_another_node_is_waited_out(lease, tmp_path, is_written):
    renewed = time.time() - lock.LEASE_SECONDS + 1
    lease.write_text(json.dumps({"host": "node7", "pid": 1, "time": renewed}) if is_written else "")
    os.utime(lease, (renewed, renewed))
    with hold(lease):
        assert time.time() > renewed + lock.LEASE_SECONDS
    assert not lease.exists()
    assert map_shards(JOB, crawl(tmp_path / "crawl"), tmp_path / "out").pages == 12


def test_a_live_run_on_another_node_keeps_the_folder(lease, monkeypatch, capsys):
    main = threading.current_thread()
    with hold(lease) as check:
        # The holder's own thread goes on renewing under the real name.
        name = lock.socket.gethostname()
        monkeypatch.setattr(
            "socket.gethostname", lambda: "node7" if threading.current_thread() is main else name
        )
        with pytest.raises(IbexError, match=f"another `ibex words` .*its lock is {lease}"), hold(lease):
            pass
        check()
    assert f"a run on {name} still holds {lease}" in capsys.readouterr().err


def test_a_run_whose_lease_was_taken_does_not_publish(lease, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 60)
    with hold(lease) as check:
        lease.write_text(json.dumps({"host": "node7", "pid": 1, "time": time.time(), "owner": "other"}))
        with pytest.raises(IbexError, match="another `ibex words`"):
            check()
    assert lease.exists()
