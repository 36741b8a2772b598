import errno
import json
import signal
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

import ibex
from tests.crawl.servers import Answer, page, records

IBEX = Path(sys.executable).with_name("ibex")
TREE = {
    f"/{n}": page(f"page {n}", *(f"/{child}" for child in (2 * n, 2 * n + 1) if child < 40))
    for n in range(1, 40)
}


@contextmanager
def crawl_held_at(site, out, path, *options):
    """A crawl in a process of its own, while it waits for the answer to `path`."""
    asked, released, answer = threading.Event(), threading.Event(), site.routes[path]
    site.routes[path] = lambda request: (asked.set(), released.wait(60)) and answer
    command = [IBEX, "crawl", site.url + "/1", "--out", out, "--delay", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert asked.wait(60)
            yield process
        finally:
            process.kill()
            process.wait()
            released.set()


def repeated(site):
    return [path for path, count in Counter(site.paths).items() if count > 1]


def test_after_a_kill_only_the_request_in_flight_is_repeated(serve, crawl):
    site = serve(dict(TREE))
    with crawl_held_at(site, crawl.out, "/20"), pytest.raises(ibex.IbexError, match="another `ibex crawl`"):
        crawl(site.url + "/1")
    [unfinished] = crawl.out.glob("archives/*.open")
    with unfinished.open("ab") as file:
        file.write(b"\x1f\x8b half a record")
    assert crawl(site.url + "/1").pages == len(TREE)
    assert crawl.stored() == sorted(TREE)
    assert repeated(site) == ["/20"]
    assert not unfinished.exists()


def test_ctrl_c_leaves_whole_archives_and_says_how_to_go_on(serve, crawl):
    site = serve(dict(TREE))
    with crawl_held_at(site, crawl.out, "/20") as process:
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert "same command" in errors and "Traceback" not in errors
    record = json.loads((crawl.out / "run.json").read_text())
    assert (record["complete"], record["pages"]) == (False, len(crawl.stored()))
    assert "crawl: stopped\n  Cause: interrupted" in str(ibex.status(crawl.out))
    crawl()
    assert (crawl.stored(), repeated(site)) == (sorted(TREE), ["/20"])


def test_records_lost_in_a_power_cut_are_fetched_again(serve, crawl):
    site = serve(dict(TREE))
    with crawl_held_at(site, crawl.out, "/20"):
        pass
    [unfinished] = crawl.out.glob("archives/*.open")
    unfinished.write_bytes(unfinished.read_bytes()[: unfinished.stat().st_size // 2])
    assert crawl().pages == len(TREE)
    assert crawl.stored() == sorted(TREE)


def test_a_killed_refresh_goes_on_where_it_was(serve, crawl):
    site = serve(dict(TREE))
    crawl(site.url + "/1")
    site.log.clear()
    with crawl_held_at(site, crawl.out, "/20", "--refresh"):
        pass
    crawl(refresh=True)
    assert sum(record.type == "revisit" for record in records(crawl.out)) == len(TREE)
    assert repeated(site) == ["/20"]


def test_the_pause_holds_across_a_kill(serve, crawl):
    site = serve({"/robots.txt": Answer("User-agent: *\nCrawl-delay: 1"), "/1": "one"})
    with crawl_held_at(site, crawl.out, "/1", "--no-sitemaps"):
        pass
    crawl(sitemaps=False)
    assert site.paths == ["/robots.txt", "/1", "/1"]
    assert site.log[2].start - site.log[1].start >= 1


def test_a_full_disk_gives_a_message_and_loses_nothing(serve, crawl, monkeypatch):
    from ibex.crawl.storage.warc import Archives

    append, calls = Archives._append, []

    def fail_once(self, file, written):
        calls.append(None)
        if len(calls) == 15:
            file.write(b"\x1f\x8b")
            raise OSError(errno.ENOSPC, "No space left on device")
        append(self, file, written)

    monkeypatch.setattr(Archives, "_append", fail_once)
    site = serve(TREE)
    with pytest.raises(ibex.IbexError, match="No space left on device"):
        crawl(site.url + "/1", per_host=8)
    assert "crawl: stopped\n  Cause: [Errno 28] No space left" in str(ibex.status(crawl.out))
    crawl()
    assert crawl.stored() == sorted(TREE)


def test_a_finished_crawl_asks_for_nothing_more(serve, crawl):
    site = serve(TREE)
    crawl(site.url + "/1")
    assert crawl(site.url + "/1").pages == len(TREE)
    assert not repeated(site)


def test_state_of_another_format_or_damaged_is_refused(serve, crawl):
    crawl(serve({"/": "home"}).url)
    path = crawl.out / "state" / "crawl.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ibex.IbexError, match="has format 99"):
        crawl()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(ibex.IbexError, match=r"crawl\.sqlite: file is not a database"):
        crawl()
