import socket
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import aiohappyeyeballs
import pandas as pd
import pytest

import ibex
from tests.crawl.servers import Answer, FakeResolver, Handler, Site, html_urls


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Names resolve through this dict alone. A value is a list of addresses, or a function that gives one."""
    names = {}

    monkeypatch.setattr("ibex.crawl.crawler.ThreadedResolver", lambda: FakeResolver(names))
    return names


@pytest.fixture
def pretend_web(monkeypatch):
    """No connection can be opened. Attempts are noted in `.dialled`, and answered from `.sites` in memory."""
    web = SimpleNamespace(sites={}, dialled=[], log=[])

    def route(request):
        return web.sites.get(request.headers["Host"], {}).get(request.path, Answer("gone", 404))

    web.routes = {"*": route}

    def refuse(*_):
        raise AssertionError("a real connection was attempted")

    async def dial(addr_infos, **_):
        web.dialled += [info[4][0] for info in addr_infos]
        ours, theirs = socket.socketpair()

        def serve():
            with theirs:
                Handler(theirs, ("", 0), web)

        threading.Thread(target=serve, daemon=True).start()
        return ours

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(aiohappyeyeballs, "start_connection", dial)
    return web


@pytest.fixture
def serve():
    with ExitStack() as sites:
        yield lambda routes, address="127.0.0.1": sites.enter_context(Site(routes, address))


@pytest.fixture
def dead_url():
    """A loopback port that the test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


class Crawl:
    """Calls `fetch` with no pause, and reads what it wrote."""

    def __init__(self, out):
        self.out = out

    def __call__(self, *seeds, **settings):
        return ibex.crawl.fetch(seeds, out=self.out, **{"delay": 0} | settings)

    def stored(self):
        return sorted(urlsplit(url)._replace(scheme="", netloc="").geturl() for url in html_urls(self.out))

    def table(self, name):
        if name == "problems":
            path = self.out / "problems" / "crawl.jsonl"
            return pd.read_json(path, lines=True) if path.exists() else pd.DataFrame()
        return pd.read_parquet(self.out / name)

    def problems(self):
        return {urlsplit(row.url).path: (row.kind, row.cause) for row in self.table("problems").itertuples()}


@pytest.fixture
def crawl(tmp_path):
    return Crawl(tmp_path / "crawl")
