"""Loopback servers for the tests and benchmarks, and readers of what a crawl wrote."""

import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

from warcio.archiveiterator import ArchiveIterator

REAL_SITE = Path("/usr/share/doc/python3/html")  # Debian's python3-doc
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
MAX_REQUESTS = 5000  # So that a crawl which a trap does catch still ends.


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def page(text, *links, head=""):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return f"<html><head>{head}</head><body><p>{text}</p> {anchors}</body></html>"


def redirect(target, status=302):
    return Answer(status=status, headers={"Location": target})


def in_turn(*answers):
    """A route that gives each answer once, and the last one ever after."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        site = self.server
        visit = SimpleNamespace(path=self.path, headers=self.headers, start=time.monotonic(), end=None)
        site.log.append(visit)
        answer = site.routes.get(self.path, site.routes.get("*", Answer("gone", 404)))
        if len(site.log) > MAX_REQUESTS:
            answer = Answer("enough", 404)
        if callable(answer):
            answer = answer(self)
        visit.end = time.monotonic()
        if answer is None:  # The route has written its own bytes.
            self.close_connection = True
            return
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        for name, value in (
            {"Content-Type": "text/html", "Content-Length": len(body)} | answer.headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`routes` maps a path, or "*", to HTML, an Answer, or a function of the request that gives one."""

    request_queue_size = 128

    def __init__(self, routes, address="127.0.0.1", tls=None):
        super().__init__((address, 0), Handler)
        self.routes, self.log = routes, []
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{address}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # Crawlers hang up on purpose.

    @property
    def paths(self):
        return [visit.path for visit in self.log]

    def gaps(self):
        return [later.start - earlier.end for earlier, later in zip(self.log, self.log[1:], strict=False)]


@dataclass
class FakeResolver:
    names: dict

    async def resolve(self, host, port=0, family=0):
        if host not in self.names:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = self.names[host]() if callable(self.names[host]) else self.names[host]
        common = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [common | {"host": address} for address in addresses]

    async def close(self):
        pass


@contextmanager
def nginx(root, hosts=1, more=""):
    """Serve a folder on 127.0.0.1, 127.0.0.2 and so on, with `more` directives.

    `.log()` gives (start, end, host, path) for each request.
    """
    addresses = [f"127.0.0.{number + 1}" for number in range(hosts)]
    with ExitStack() as held:
        ports = [held.enter_context(socket.create_server((each, 0))).getsockname()[1] for each in addresses]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        listens = "".join(f"listen {address}:{port};" for address, port in zip(addresses, ports, strict=True))
        temporary = "".join(
            f"{k}_temp_path {folder};" for k in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (folder / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors; events {{}}
            http {{ types {{ text/html html; }} default_type application/octet-stream; {temporary}
                log_format timed '$msec $request_time $server_addr $request_uri';
                access_log {folder}/log timed;
                server {{ {listens} root {root}; {more} }} }}"""
        )

        def requests():
            return (folder / "log").read_bytes().count(b"\n")

        def log():
            rows = (line.split() for line in (folder / "log").read_text().splitlines())
            return [(float(end) - float(took), float(end), host, path) for end, took, host, path in rows]

        with subprocess.Popen([NGINX, "-e", folder / "errors", "-c", folder / "nginx.conf"]) as process:
            try:
                while not (folder / "pid").exists():
                    assert process.poll() is None, (folder / "errors").read_text()
                    time.sleep(0.01)
                urls = [f"http://{address}:{port}" for address, port in zip(addresses, ports, strict=True)]
                yield SimpleNamespace(url=urls[0], urls=urls, log=log, requests=requests)
            finally:
                process.terminate()


def records(out):
    """Every record of a crawl's finished archives. Fails on a wrong digest or a broken gzip member."""
    for path in sorted(Path(out).glob("archives/*.warc.gz")):
        subprocess.run(["gzip", "--test", path], check=True)
        with path.open("rb") as stream:
            for record in ArchiveIterator(stream, check_digests="raise"):
                yield SimpleNamespace(
                    type=record.rec_type,
                    url=record.rec_headers["WARC-Target-URI"],
                    warc=record.rec_headers,
                    http=record.http_headers,
                    body=record.raw_stream.read(),
                )


def html_urls(out, types=("response",)):
    """The sorted URLs, with any repeats, whose records hold an HTML page."""
    return sorted(
        record.url
        for record in records(out)
        if record.type in types and record.http.get_statuscode() == "200"
        if "html" in record.http.get("Content-Type", "")
    )
