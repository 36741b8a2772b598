import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st
from isal import igzip

from ibex.archive import MAX_PAGE_BYTES
from ibex.archive.formats.codings import unchunk
from ibex.archive.formats.compression import zstd
from tests.archive.making import PACKINGS, read, record, response, site

HTML = b"".join(site(100, 3000).values())
TYPE = "Content-Type: text/html\r\n"


def chunked(body, size=700, end=b"0\r\n\r\n"):
    parts = [body[at : at + size] for at in range(0, len(body), size)]
    return b"".join(b"%X;x=y\r\n%b\r\n" % (len(part), part) for part in parts) + end


CODINGS = [
    ("Transfer-Encoding: Chunked", chunked),
    ("transfer-encoding: chunked", lambda body: chunked(body, end=b"0\r\nExpires: never\r\n\r\n")),
    ("Content-Encoding: gzip", gzip.compress),
    ("Content-Encoding: X-GZIP", lambda body: gzip.compress(body[:99]) + gzip.compress(body[99:])),
    ("Content-Encoding: deflate", zlib.compress),
    ("Content-Encoding: deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("Content-Encoding: br", lambda body: brotli.compress(body, quality=1)),
    ("Content-Encoding: zstd", zstd.compress),
    ("Content-Encoding: gzip, br", lambda body: brotli.compress(gzip.compress(body), quality=1)),
    ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", lambda body: chunked(gzip.compress(body))),
    ("Transfer-Encoding: gzip, chunked", lambda body: chunked(gzip.compress(body))),
    ("Server: forgets the header", gzip.compress),
    ("Content-Encoding: utf-8", bytes),
    ("Content-Encoding:\r\n br", lambda body: brotli.compress(body, quality=1)),
    (
        "Content-Encoding: br\r\nContent-Encoding: gzip",
        lambda body: gzip.compress(brotli.compress(body, quality=1)),
    ),
    ("Transfer-Encoding: chunked\r\n \r\nTransfer-Encoding: identity", chunked),
]


@pytest.mark.parametrize(("header", "encode"), CODINGS)
def test_a_body_is_the_same_coded_or_stored_decoded(read_bytes, header, encode):
    pages, log = read_bytes(response(encode(HTML), head=TYPE + header) + response(HTML, head=TYPE + header))
    assert [page.body == HTML for page in pages] == [True, True]
    assert (log.problems, log.counters) == ([], {})


@pytest.mark.parametrize(("header", "encode"), CODINGS)
def test_what_the_crawler_cut_short_is_read_and_counted(read_bytes, header, encode):
    (page,), log = read_bytes(response(encode(HTML)[:-3000], head=TYPE + header, WARC_Truncated="length"))
    assert len(page.body) > len(HTML) / 3
    assert HTML.startswith(page.body)
    assert (log.status, log.problems, log.counters) == ("ok", [], {"truncated": 1})


@given(st.binary(max_size=60), st.integers(1, 20), st.integers(0, 400))
def test_chunks_cut_anywhere_give_a_start_of_the_content(content, size, cut):
    body = chunked(content, size)
    assert unchunk(body) == (content, True)
    if b"\r\n" in body[:cut]:
        assert content.startswith(unchunk(body[:cut])[0])


@pytest.mark.parametrize(("reason", "problems"), [("time", 0), (None, 1)])
def test_a_body_cut_before_its_first_byte_is_a_loss_unless_the_crawler_says_so(read_bytes, reason, problems):
    pages, log = read_bytes(response(zstd.compress(HTML)[:99], WARC_Truncated=reason))
    assert (pages, len(log.problems)) == ([], problems)


def test_a_body_that_cannot_be_decoded_costs_only_that_page(read_bytes):
    broken = bytearray(gzip.compress(HTML))
    broken[5000] ^= 0xFF
    bad = response(bytes(broken), "http://a.example/bad", TYPE + "Content-Encoding: gzip")
    pages, log = read_bytes(bad + response(b"<p>good"))
    assert [page.body for page in pages] == [b"<p>good"]
    assert [(each.url, each.cause) for each in log.problems] == [
        ("http://a.example/bad", "the body's gzip coding is corrupt")
    ]


@pytest.mark.parametrize(
    ("head", "body", "kind"),
    [
        ("CONTENT-TYPE: Text/HTML;charset=x", b"words", "html"),
        ("Content-Type:\r\n application/xhtml+xml", b"<html/>", "html"),
        ("Content-Type: text/plain\r\nContent-Type: text/html\r\nContent-Type: none", b"words", "html"),
        ("Content-Type: application/x-ndjson", b"{}\n{}", "json"),
        ("Content-Type: application/ld+json", b"{}", "json"),
        ("Content-Type: application/rss+xml", b"<rss/>", "xml"),
        ("Content-Type: text/plain", b"<html>", "text"),
        ("Server: x", b"\xef\xbb\xbf <!DOCTYPE html>", "html"),
        ("Content-Type: ; charset=utf-8", b'{"products": []}', "json"),
        ("Content-Type: */*", b"<?xml version='1.0'?><feed/>", "xml"),
    ],
)
def test_kinds(read_bytes, head, body, kind):
    (page,), _ = read_bytes(response(body, head=head))
    assert (page.kind, page.body) == (kind, body)


@pytest.mark.parametrize(
    ("stored", "counter"),
    [
        (response(b"<p>", status="404 Not Found"), "errors"),
        (response(b"<p>", status="503"), "errors"),
        (response(b"<p>", status="301 Moved"), "redirects"),
        (response(b"<p>", head=TYPE + "Content-Range: bytes 5-7/9", status="206"), "partial"),
        (response(b""), "empty"),
        (response(b"<svg/>", head="Content-Type: image/svg+xml"), "other_media"),
        (response(b"%PDF-1.4"), "pdf"),
        (response(b"\0\1\2", head="Content-Type: text/plain"), "other_media"),
        (response(b"", kind="revisit"), "revisits"),
        (record(b"GET / HTTP/1.1", kind="request"), "requests"),
        (record(b"log", "metadata://gnu.org/wget.log", "resource", Content_Type="text/plain"), "metadata"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_skipped_record_is_counted_by_name(read_bytes, stored, counter):
    pages, log = read_bytes(stored)
    assert (pages, log.counters, log.problems) == ([], {f"skipped_{counter}": 1}, [])


def test_a_feed_in_an_object_store_is_known_by_its_name(read_bytes):
    head, feed = "Content-Type: binary/octet-stream", b"<?xml version='1.0'?><rss/>"
    pages, log = read_bytes(
        b"".join(response(feed, f"http://a.example/{name}", head) for name in ("a.xml?v=2", "a.bin"))
    )
    assert ([page.kind for page in pages], log.counters) == (["xml"], {"skipped_other_media": 1})


@pytest.mark.parametrize("field", [b"WARC-Type", b"WARC-Target-URI", b"WARC-Date", b"Content-Length"])
def test_a_folded_warc_field(read_bytes, field):
    stored = response(b"<p>")
    pages, log = read_bytes(stored.replace(field + b": ", field + b":\r\n\t"))
    assert (pages, log.problems) == (read_bytes(stored)[0], [])


def test_an_interim_answer_is_passed_over(read_bytes):
    (page,), _ = read_bytes(record(f"HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\n{TYPE}\r\n<p>".encode()))
    assert page.body == b"<p>"


@pytest.mark.parametrize(
    ("stored", "date"),
    [
        ("2019-08-15T01:02:03.456789Z", "2019-08-15T01:02:03Z"),
        ("2019-08-15T01:02", "2019-08-15T01:02:00Z"),
        ("2008-10-294T05:21:46-0700", "2008-10-20T12:21:46Z"),
        ("2009-03-67T14:59:48Z", "2009-03-08T14:59:48Z"),
        ("2019-02-30T01:02:03Z", None),
        (None, None),
    ],
)
def test_dates(read_bytes, stored, date):
    (page,), _ = read_bytes(response(b"<p>", WARC_Date=stored))
    assert page.date == date


@pytest.mark.parametrize(
    ("label", "source", "encoding"),
    [
        ("; charset=Shift_JIS", "<p>日本語①", "cp932"),
        ("; charset=gb2312", "<p>镕中文", "gbk"),
        ("; charset=iso-8859-1", "<p>“café” €", "cp1252"),
        ('; charset="KOI8-R"', "<meta charset=utf-8>Привет", "koi8-r"),
        ("", '<meta http-equiv="Content-Type" content="text/html; charset=euc-kr">한국어', "cp949"),
        ("; charset=nonsense", "<meta charset=windows-1251>Привет", "cp1251"),
        ("; charset=iso-8859-1", "<p>Grüße", "utf-16"),
        ("; charset=iso-8859-1", "<p>Grüße", "utf-8-sig"),
        ("; charset=koi8-r\r\nContent-Type: text/html", "<p>Привет", "koi8-r"),
        ("", "<meta charset=utf-16>Grüße", "utf-8"),
        ("", "<p>Grüße", "utf-8"),
        ("", "<p>Grüße aus Köln", "cp1252"),
    ],
)
def test_charsets_are_decided_as_in_a_browser(read_bytes, label, source, encoding):
    (page,), _ = read_bytes(response(source.encode(encoding), head=f"Content-Type: text/html{label}"))
    assert page.text == source


def peak_while_reading(path):
    tracemalloc.start()
    try:
        return *read(path), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("pack", [bytes, igzip.compress, zstd.compress], ids=["plain", "gzip", "zstd"])
def test_large_media_and_oversized_pages_are_never_held(tmp_path, pack):
    with (tmp_path / "a.warc").open("wb") as file:
        file.write(pack(response(bytes(40 * 2**20), head="Content-Type: video/mp4")))
        file.write(pack(response(b"x" * (MAX_PAGE_BYTES + 2**20), "http://a.example/huge")))
        file.write(pack(response(b"<p>after")))
    pages, log, peak = peak_while_reading(tmp_path / "a.warc")
    assert [page.body for page in pages] == [b"<p>after"]
    assert [(each.kind, each.url) for each in log.problems] == [("refused", "http://a.example/huge")]
    assert (log.status, log.counters) == ("ok", {"skipped_other_media": 1, "pages_refused": 1})
    assert peak < 16 * 2**20


@pytest.mark.parametrize(
    ("coding", "encode"),
    [
        ("gzip", igzip.compress),
        ("deflate", lambda body: zlib.compress(body, 1)),
        ("br", lambda body: brotli.compress(body, quality=0)),
        ("zstd", zstd.compress),
    ],
)
def test_the_size_limit_counts_decompressed_bytes(read_bytes, coding, encode):
    head = f"{TYPE}Content-Encoding: {coding}"
    pages, log = read_bytes(
        b"".join(response(encode(b"x" * (MAX_PAGE_BYTES + more)), head=head) for more in (1, 0))
    )
    assert [len(page.body) for page in pages] == [MAX_PAGE_BYTES]
    assert [each.cause for each in log.problems] == [
        "the page is larger than the limit of 64 MiB, after decompression"
    ]


@pytest.mark.parametrize("packing", ["plain", "gzip", "whole-zstd"])
@pytest.mark.parametrize("coded", [False, True])
def test_a_long_page_is_whole(read_bytes, packing, coded):
    body = b"<p>" + random.Random(0).randbytes(3 * 2**20).hex().encode()
    stored = response(chunked(igzip.compress(body)), head=TYPE + CODINGS[9][0]) if coded else response(body)
    pages, log = read_bytes(PACKINGS[packing]([stored, response(b"<p>after")]))
    assert ([page.body == body for page in pages], log.problems, log.counters) == ([True, False], [], {})
