import gzip
import os
import shutil
import ssl
import subprocess
import sys
import time
import zlib
from pathlib import Path

import brotli
import pytest

from ibex import UsageError
from ibex.archive import ReadLog, list_shards, read_pages
from tests.crawl.servers import Answer, Site, page, records, redirect

GZIP = {"Content-Encoding": "gzip"}
BROTLI = {"Content-Encoding": "br"}


def raw(data):
    def route(request):
        request.wfile.write(data)

    return route


def drip(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
    for _ in range(600):
        request.wfile.write(b"x")
        request.wfile.flush()
        time.sleep(0.05)


@pytest.fixture
def untidy_site(serve):
    chunked = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n2\r\nhi\r\n0\r\n\r\n"
    latin = {"Content-Type": "text/html; charset=latin-1", "X-Name": "caf\xe9"}
    return serve(
        {
            "/": page("home", "/zipped", "/chunked", "/latin", "/copy", "/missing", "/moved"),
            "/zipped": Answer(gzip.compress(b"<p>zipped"), headers=GZIP),
            "/copy": Answer(brotli.compress(b"<p>zipped"), headers=BROTLI),
            "/chunked": raw(chunked),
            "/latin": Answer(b'<a href="/\xe9">caf\xe9</a>', headers=latin),
            "/%C3%A9": "<p>accent",
            "/moved": redirect("/\xe9"),
            "/%E9": "<p>byte",
        }
    )


def test_archives_are_standard_and_rotate(untidy_site, crawl):
    crawl(untidy_site.url, archive_size=0.002)
    files = list((crawl.out / "archives").iterdir())
    assert len(files) > 2
    subprocess.run([Path(sys.executable).with_name("warcio"), "check", *files], check=True)
    written = list(records(crawl.out))
    assert {record.warc.protocol for record in written} == {"WARC/1.1"}
    assert all(record.warc["WARC-Block-Digest"] for record in written)
    assert sum(record.type == "warcinfo" for record in written) == len(files)
    answers = {r.warc["WARC-Record-ID"]: r.url for r in written if r.type in ("response", "revisit")}
    assert {r.warc["WARC-Concurrent-To"]: r.url for r in written if r.type == "request"} == answers
    assert len(answers) == len(untidy_site.log)


def test_fastwarc_accepts_the_archives(untidy_site, crawl):
    warc = pytest.importorskip("fastwarc.warc")
    crawl(untidy_site.url)
    [path] = (crawl.out / "archives").iterdir()
    with path.open("rb") as stream:
        verdicts = [record.verify_block_digest() for record in warc.ArchiveIterator(stream, parse_http=False)]
    assert verdicts == [True] * (1 + 2 * len(untidy_site.log))


def test_the_reader_gets_each_page_once_from_the_crawl_folder(untidy_site, crawl):
    crawl(untidy_site.url)
    log = ReadLog()
    pages = [found for shard in list_shards([str(crawl.out)]) for found in read_pages(shard, log)]
    assert sorted(found.text for found in pages if not found.url.endswith("/")) == [
        '<a href="/é">café</a>',
        "<p>accent",
        "<p>byte",
        "<p>hi",
        "<p>zipped",
    ]
    assert not log.problems
    stored = crawl.table("pages").query("outcome == 'stored'")
    assert dict(zip(stored.url, stored.offset, strict=True)) == {found.url: found.offset for found in pages}


def test_a_duplicate_is_a_revisit_whose_links_are_still_followed(serve, crawl):
    same = page("same", "next")
    site = serve({"/": page("home", "/a/", "/b/"), "/a/": same, "/b/": same, "/a/next": "1", "/b/next": "2"})
    crawl(site.url)
    assert crawl.stored() == ["/", "/a/", "/a/next", "/b/next"]
    [revisit] = [record for record in records(crawl.out) if record.type == "revisit"]
    [first] = [r for r in records(crawl.out) if r.warc["WARC-Record-ID"] == revisit.warc["WARC-Refers-To"]]
    assert (revisit.url, first.url, revisit.body) == (site.url + "/b/", site.url + "/a/", b"")
    assert revisit.warc["WARC-Payload-Digest"] == first.warc["WARC-Payload-Digest"]


def test_refresh_asks_conditionally_and_writes_revisits(serve, crawl):
    def validated(header, condition, value, body):
        return lambda r: (
            Answer(status=304) if r.headers[condition] == value else Answer(body, 200, {header: value})
        )

    site = serve(
        {
            "/": validated("ETag", "If-None-Match", '"v1"', page("home", "/dated", "/plain", "/news")),
            "/dated": validated(
                "Last-Modified", "If-Modified-Since", "Mon, 01 Jan 2024 00:00:00 GMT", "dated"
            ),
            "/plain": "plain",
            "/news": page("old"),
        }
    )
    crawl(site.url)
    site.routes |= {"/news": page("fresh", "/new"), "/new": "new"}
    for unchanged in (3, 5):
        summary = crawl(site.url, refresh=True)
        assert (summary.pages, summary.counters["unchanged"]) == (5, unchanged)
    assert crawl.stored() == ["/", "/dated", "/new", "/news", "/news", "/plain"]
    profiles = {
        record.url.removeprefix(site.url): record.warc["WARC-Profile"].rpartition("/")[2]
        for record in records(crawl.out)
        if record.type == "revisit"
    }
    assert profiles["/"] == profiles["/dated"] == "server-not-modified"
    assert profiles["/plain"] == "identical-payload-digest"
    assert len(crawl.table("links")) == 4
    # A replay shows the status of a revisit that has one, so that of a 304 has no block.
    blocks = {
        (
            record.url.removeprefix(site.url),
            record.http and record.http.get_statuscode(),
            record.warc["WARC-Truncated"],
        )
        for record in records(crawl.out)
        if record.type == "revisit"
    }
    assert {("/dated", None, None), ("/plain", "200", "length")} <= blocks


def test_an_error_page_with_the_text_of_a_stored_one_is_not_refreshed_as_unchanged(serve, crawl):
    shell = page("app", "/gone")
    gone = Answer(shell, 404, {"ETag": '"v1"'})
    site = serve(
        {
            "/": shell,
            "/gone": lambda request: Answer(status=304) if request.headers["If-None-Match"] else gone,
        }
    )
    crawl(site.url)
    assert crawl(refresh=True).pages == 1


def flushed(content, bits):
    packer = zlib.compressobj(wbits=bits)
    return packer.compress(content) + packer.flush(zlib.Z_SYNC_FLUSH)


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(b"<p>one ") + gzip.compress(b"two")),
        ("X-GZIP", gzip.compress(b"<p>one two")),
        ("deflate", zlib.compress(b"<p>one two")),
        ("deflate", zlib.compress(b"<p>one two", wbits=-15)),
        ("gzip, br", brotli.compress(gzip.compress(b"<p>one two"))),
        ("utf-8", b"<p>one two"),
        ("gzip", gzip.compress(b"<p>one two")[:-8]),
        ("gzip", gzip.compress(b"<p>one two")[:-3]),
        ("deflate", zlib.compress(b"<p>one two")[:-4]),
        *(
            (name, flushed(b"<p>one two", bits))
            for name, bits in [("gzip", 31), ("deflate", 15), ("deflate", -15)]
        ),
    ],
    ids=[
        *("two-members", "old-name", "deflate", "bare-deflate", "two-codings", "no-coding"),
        *("no-crc", "half-trailer", "no-adler", "flushed-gzip", "flushed-deflate", "flushed-bare-deflate"),
    ],
)
def test_a_body_is_stored_decoded(serve, crawl, coding, body):
    crawl(serve({"/": Answer(body, headers={"Content-Encoding": coding})}).url)
    assert [page.body for page in read_pages(list_shards(crawl.out)[0], ReadLog())] == [b"<p>one two"]


BAD = {
    "bomb": (Answer(gzip.compress(b"0" * 50_000_000, 1), headers=GZIP), "larger than the limit of 20 MB"),
    "br-bomb": (
        Answer(brotli.compress(b"0" * 50_000_000, quality=1), headers=BROTLI),
        "larger than the limit",
    ),
    "cut": (raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nshort"), "cut short"),
    "false-gzip": (Answer("plain", headers=GZIP), "gzip coding is corrupt"),
    "half-gzip": (Answer(gzip.compress(bytes(range(256)) * 9)[:150], headers=GZIP), "gzip coding is corrupt"),
    "half-br": (Answer(brotli.compress(bytes(range(256)) * 9)[:150], headers=BROTLI), "br coding is corrupt"),
    "noise": (raw(b"\x1b[2J\x00 nonsense\r\n\r\n"), "not valid HTTP"),
    "silence": (raw(b""), "closed the connection"),
    "500": (Answer(status=500), "HTTP 500"),
    "loop": (redirect("/bad"), "redirects in a loop"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_answer_costs_only_its_page(serve, crawl, monkeypatch, name):
    monkeypatch.setattr("ibex.crawl.fetching.hosts._MAX_BACKOFF", 0.01)
    answer, cause = BAD[name]
    site = serve({"/": page("home", "/bad", "/good"), "/bad": answer, "/good": "good"})
    assert crawl(site.url).exit_code == 3
    assert crawl.stored() == ["/", "/good"]
    assert cause in crawl.problems()["/bad"][1]
    assert site.paths.count("/bad") <= 3


def test_a_dripping_body_runs_out_of_time(serve, crawl, monkeypatch):
    monkeypatch.setattr("ibex.crawl.fetching.visitor.TRIES", 1)
    summary = crawl(serve({"/": page("home", "/slow"), "/slow": drip}).url, timeout=2)
    assert summary.problems[0]["cause"] == "no complete answer within 2 s"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<div>" * 12_000, "nested more than"),
        (page("", *"abcd"), "more than 3 links"),
        ("x" * 999, "of text"),
    ],
    ids=["deep", "wide", "long"],
)
def test_a_page_whose_links_cannot_be_read_is_stored_and_reported(serve, crawl, monkeypatch, body, cause):
    monkeypatch.setattr("ibex.web.links.MAX_LINKS", 3)
    monkeypatch.setattr("ibex.web.model.document.MAX_TEXT", 500)
    assert cause in crawl(serve({"/": body}).url).problems[0]["cause"]
    assert crawl.stored() == ["/"]


def test_endless_redirects_end(serve, crawl):
    site = serve(
        {"/": page("home", "/r"), "/robots.txt": "", "*": lambda request: redirect(request.path + "r")}
    )
    summary = crawl(site.url, sitemaps=False)
    assert (len(site.log), summary.problems[0]["cause"]) == (2 + 11, "more than 10 redirects")


def test_a_page_past_the_size_limit_is_fetched_once_the_limit_is_raised(serve, crawl):
    site = serve({"/": page("home", "/big"), "/big": "x" * 5000})
    assert crawl(site.url, max_size=0.001).exit_code == 3
    assert crawl(site.url).exit_code == 0
    assert crawl.stored() == ["/", "/big"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_https_needs_a_trusted_certificate(crawl, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Site({"/": "home"}, tls=tls) as site:
        with pytest.raises(UsageError, match=r"invalid TLS certificate: self.signed"):
            crawl(site.url)
        command = [Path(sys.executable).with_name("ibex"), "crawl", "--out", crawl.out, "--delay", "0"]
        subprocess.run(command, env=os.environ | {"SSL_CERT_FILE": str(certificate)}, check=True)
    assert crawl.stored() == ["/"]
