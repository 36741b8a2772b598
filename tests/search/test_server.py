import http.client
import json
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import pytest

import ibex
from ibex.search.web.server import worker_pool
from tests.search.making import command, serving, write_jsonl


@pytest.fixture(scope="module")
def folder(crawl_index, tmp_path_factory):
    return shutil.copytree(crawl_index, tmp_path_factory.mktemp("served") / "index")


@pytest.fixture(scope="module")
def url(folder):
    with serving(folder, "--allow-host", "search.example") as address:
        yield address


def get(url, path="/api/search", host=None, **parameters):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
    connection.request("GET", f"{path}?{urlencode(parameters)}", headers={"Host": host} if host else {})
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_the_api_pages_and_checks_its_parameters(url):
    answer = json.loads(get(url, q="heron", page=3, summaries=1)[1])
    assert ([hit["rank"] for hit in answer["hits"]], answer["more"]) == ([21, 22, 23, 24, 25], False)
    assert "heron" in answer["hits"][0]["summary"]
    for bad in ({"page": "0"}, {"page": "x"}, {"top": "101"}, {"lang": "<b>"}):
        status, body = get(url, q="heron", **bad)
        assert status == 400 and json.loads(body)["error"]
        assert get(url, "/", q="heron", **bad)[0] == 400


def test_it_is_on_loopback_and_checks_the_host(url):
    assert url.startswith("http://127.0.0.1:")
    hosts = [
        "localhost:1",
        "[::1]",
        "Search.Example",
        "other.example",
        "localhost.other.example",
        "a@localhost",
    ]
    assert [get(url, host=host, q="heron")[0] for host in hosts] == [200, 200, 200, 403, 403, 403]


def test_a_taken_port_is_named(url, folder):
    result = command("serve", folder, "--port", urlsplit(url).port)
    assert result.exit_code == 1 and "already in use" in result.stderr


@pytest.mark.parametrize("path", ["/", "/api/search"])
@pytest.mark.parametrize("query", ["geologist", "Ann Lee"])
def test_addresses_are_masked(url, path, query):
    body = get(url, path, q=query, summaries=1)[1]
    assert "[address]" in body and "ann.lee" not in body


def test_notes_are_masked(url):
    notes = json.loads(get(url, q="jo@mail.example 0-306-40615-2")[1])["notes"]
    assert notes == [
        "No page mentions this email address: [address].",
        "No page mentions this ISBN: 9780306406157.",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask (jo+x@mail.example.org).", "Ask ([address])."),
        ("https://a.example/?to=jo%40b.example&n=1", "https://a.example/?to=[address]&n=1"),
        ("राम@डाक.भारत", "[address]"),
        ("https://a.example/@jo.b and @app.route", "https://a.example/@jo.b and @app.route"),
    ],
)
def test_what_counts_as_an_address(text, expected):
    from ibex.search.web.masking import masked

    assert masked(text) == expected


def test_many_clients_at_once(url):
    with ThreadPoolExecutor(16) as clients:
        answers = list(clients.map(lambda n: json.loads(get(url, q=f"heron {n % 25}")[1]), range(64)))
    assert [answer["hits"][0]["title"] for answer in answers] == [f"Heron {n % 25}" for n in range(64)]


def test_a_new_build_is_taken_up(url, folder, tmp_path):
    added = [
        {"_id": "x", "url": "javascript:document.title='run'", "title": "Axolotl", "text": "An axolotl."}
    ]
    ibex.search.build_index(write_jsonl(tmp_path / "new.jsonl", added), out=folder)
    body = get(url, "/", q="axolotl")[1]
    assert "<mark>axolotl</mark>" in body and 'href="javascript' not in body
    assert json.loads(get(url, q="0261102362")[1])["entities"]


def test_a_worker_that_maps_a_large_index_is_not_restarted():
    def grow():
        sys.held = b"x" * 320_000_000
        time.sleep(1.1)  # loky looks at the memory once a second.

    pool = worker_pool(1)
    try:
        first = pool.submit(os.getpid).result()
        pool.submit(grow).result()
        assert pool.submit(os.getpid).result() == first
    finally:
        pool.shutdown(kill_workers=True)
