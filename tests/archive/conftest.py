import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from ibex.archive import remote
from tests.archive.making import read


@pytest.fixture
def read_bytes(tmp_path):
    def write_and_read(data, piece_bytes=None, name="crawl.warc"):
        (tmp_path / name).write_bytes(data)
        return read(tmp_path / name, piece_bytes)

    return write_and_read


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between tries, noted and not waited for."""
    noted = []
    monkeypatch.setattr(remote, "sleep", noted.append)
    return noted


@pytest.fixture
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers))
        data = server.files.get(urlsplit(self.path).path)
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
        self._head(206 if server.ranges else 200, {"Content-Length": end - start, **headers})
        return self.wfile.write(data[start:end][: server.drops.pop(0) if server.drops else None])

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(no_proxy, pauses):
    """`answers` are given first. `drops` are the bytes after which the next connections are closed."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.files, server.requests, server.answers, server.drops = {}, [], [], []
        server.ranges, server.longest_range = True, None
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # Readers hang up when they have enough.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
