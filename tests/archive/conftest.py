import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from ibex.archive import Pacer, paced_by
from ibex.archive.remote import pacing
from ibex.archive.remote import sources as remote
from tests.archive.making import read


@pytest.fixture
def read_bytes(tmp_path):
    def write_and_read(data, piece_bytes=None, name="crawl.warc"):
        (tmp_path / name).write_bytes(data)
        return read(tmp_path / name, piece_bytes)

    return write_and_read


@pytest.fixture
def clock(monkeypatch):
    """Time that passes only in pauses, which are not waited for."""

    def sleep(seconds):
        clock.now += seconds + 1e-6

    clock = SimpleNamespace(now=0.0, sleep=sleep)
    monkeypatch.setattr(pacing, "sleep", sleep)
    monkeypatch.setattr(pacing, "monotonic", lambda: clock.now)
    with paced_by(Pacer()):
        yield clock


@pytest.fixture
def pauses(monkeypatch, clock):
    """The pauses between tries, noted and not waited for."""
    noted = []
    monkeypatch.setattr(remote, "sleep", lambda seconds: (noted.append(seconds), clock.sleep(seconds)))
    return noted


@pytest.fixture
def in_process(monkeypatch):
    """A run reads in this process, and so by its clock, although the size of its input is unknown."""
    monkeypatch.setattr("ibex.engine.runner._stays_here", lambda *_: True)


@pytest.fixture
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers))
        server.times.append(server.clock.now)
        data = server.files.get(urlsplit(self.path).path)
        if answer := server.refuse(self):
            return self._head(answer[0], {"Content-Length": 0, **answer[1]})
        if server.answers or data is None:
            status, headers = server.answers.pop(0) if server.answers else (404, {})
            return self._head(status, {"Content-Length": 0, **headers})
        start, end = int(re.search(r"\d+", self.headers.get("Range", "0"))[0]), len(data)
        headers = {"ETag": f'"{hash(data)}"', "Content-Type": "text/html"}
        if not server.ranges:
            start = 0
        elif start >= end:
            return self._head(416, {"Content-Length": 0})
        else:
            end = min(end, start + (server.longest_range or end))
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{len(data)}"
        headers = {"Content-Length": end - start, **headers, **server.headers}
        self._head(206 if server.ranges else 200, {name: value for name, value in headers.items() if value})
        return self.wfile.write(data[start:end][: server.drops.pop(0) if server.drops else None])

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(no_proxy, pauses, clock):
    """`answers` are given first. `drops` are the bytes after which the next connections are closed.

    `refuse` may give a status and headers for a request. `headers` replace the usual ones; None drops one.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.files, server.requests, server.answers, server.drops = {}, [], [], []
        server.clock, server.times, server.headers, server.refuse = clock, [], {}, lambda request: None
        server.ranges, server.longest_range = True, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # Readers hang up when they have enough.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
