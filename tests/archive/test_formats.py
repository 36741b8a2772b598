import bz2
import gzip
import io
import shutil
import subprocess
import tarfile
import zipfile

import pytest
from warcio import ArchiveIterator

from ibex.archive.formats.compression import ZSTD_DICTIONARY_MAGIC, zstd
from tests.archive.making import PACKINGS, bodies_of, read, record, response, responses, site, wacz
from tests.warcs import write_warc

SITE = site(20)
PLAIN = PACKINGS["plain"](responses(SITE))
GZIPPED = PACKINGS["gzip"](responses(SITE))


@pytest.mark.parametrize("packing", PACKINGS)
def test_the_format_is_told_by_content(read_bytes, packing):
    data = PACKINGS[packing](responses(SITE))
    pages, log = read_bytes(data)
    assert bodies_of(pages) == SITE
    assert len({page.offset for page in pages}) == len(SITE)
    assert (log.status, log.problems, log.bytes_read) == ("ok", [], len(data))


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_warcio_finds_each_record_at_its_offset(tmp_path, name):
    pages, _ = read(write_warc(tmp_path / name, SITE.items()))
    assert bodies_of(pages) == SITE
    for page in pages:
        with open(page.shard, "rb") as file:
            file.seek(page.offset)
            assert next(ArchiveIterator(file)).content_stream().read() == page.body


@pytest.mark.parametrize("size", [7, 1000, 30_000])
def test_gzip_members_may_end_anywhere(read_bytes, size):
    data = PLAIN[: PLAIN.rindex(b"WARC/1.0", 0, 4000 * size)]
    pages, log = read_bytes(PACKINGS["gzip"](data[at : at + size] for at in range(0, len(data), size)))
    assert (len(pages), log.problems) == (data.count(b"WARC/1.0"), [])
    assert bodies_of(pages).items() <= SITE.items()


@pytest.mark.parametrize("pack", [bytes, zstd.compress])
def test_zstd_with_a_dictionary(read_bytes, pack):
    dictionary = zstd.train_dict(responses(site(200, 100)), 2000)
    stored = pack(dictionary.dict_content)
    frames = b"".join(zstd.compress(each, zstd_dict=dictionary) for each in responses(SITE))
    pages, log = read_bytes(ZSTD_DICTIONARY_MAGIC + len(stored).to_bytes(4, "little") + stored + frames)
    assert (bodies_of(pages), log.problems) == (SITE, [])


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_wacz_with_several_archives(read_bytes, method):
    other = site(3, host="b.example")
    data = wacz({"archive/a.warc.gz": GZIPPED, "archive/b.warc": b"".join(responses(other))}, method)
    pages, log = read_bytes(data, piece_bytes=5000)
    assert (bodies_of(pages), log.problems) == (SITE | other, [])


def test_wacz_in_a_wacz(read_bytes):
    pages, log = read_bytes(wacz({"one.wacz": wacz({"archive/a.warc.gz": GZIPPED})}))
    assert (bodies_of(pages), log.problems) == (SITE, [])


@pytest.mark.parametrize("packing", ["plain", "gzip"])
@pytest.mark.parametrize("more_fields", ["", "200 - - 0 a.arc "], ids=["version-1", "version-2"])
@pytest.mark.parametrize("separator", [b"\n", b""])
def test_arc(read_bytes, packing, more_fields, separator):
    def entry(url, block):
        return (
            f"{url} 192.0.2.1 20080430204826 text/html {more_fields}{len(block)}\n".encode()
            + block
            + separator
        )

    entries = [
        entry("filedesc://a.arc", b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"),
        entry("dns:a.example", b"20080430204825\na.example. 589 IN A 192.0.2.1\n"),
        entry("http://a.example/a b", b"HTTP/1.0 200 OK\nContent-Type: text/html\n\n<p>one"),
        entry("http://a.example/0.9", b"<p>two"),
    ]
    pages, log = read_bytes(PACKINGS[packing](entries))
    assert bodies_of(pages) == {"http://a.example/a b": b"<p>one", "http://a.example/0.9": b"<p>two"}
    assert (pages[0].date, log.problems) == ("2008-04-30T20:48:26Z", [])


@pytest.mark.parametrize("packing", ["plain", "whole-gzip"])
def test_clueweb09(read_bytes, packing):
    """Bare line feeds, no status line but a length that counts one, and the day of the year."""

    def entry(url, body):
        block = b"Content-Type: text/html\nServer: x\n\n" + body
        head = (
            b"WARC/0.18\nWARC-Type: response\nWARC-Target-URI: %b\nWARC-Date: 2009-03-67T14:59:48-0700\n"
            % url
        )
        return head + b"Content-Type: application/http\nContent-Length: %d\n\n%b\n\n" % (
            len(block) + 18,
            block,
        )

    urls = [b"http://a.example/\xe9", b"http://a.example/b\n", b"http://a.example/c\nrest"]
    pages, log = read_bytes(PACKINGS[packing]([entry(url, b"<p>text") for url in urls]))
    assert [page.url for page in pages] == [
        "http://a.example/%E9",
        "http://a.example/b",
        "http://a.example/c",
    ]
    assert {(page.body, page.date) for page in pages} == {(b"<p>text", "2009-03-08T21:59:48Z")}
    assert log.problems == []


@pytest.mark.parametrize("version", ["0.17", "0.18", "1.0", "1.1"])
@pytest.mark.parametrize(("kind", "media_type"), [("conversion", "text/plain"), ("resource", "text/html")])
def test_records_without_http(read_bytes, version, kind, media_type):
    block = b"HTTP/1.1 404 is a status\n\nSo they say."
    (page,), _ = read_bytes(record(block, "<http://a.example/>", kind, version, Content_Type=media_type))
    assert (page.url, page.body, page.content_type) == ("http://a.example/", block, media_type)


@pytest.mark.parametrize("error", [-500, -3, 2, 30])
def test_a_sound_gzip_member_outranks_a_wrong_length(read_bytes, error):
    body = b"<p>" + b"x" * 1000
    wrong = response(body, Content_Length=len(body) + 44 + error)
    pages, log = read_bytes(PACKINGS["gzip"]([wrong, response(b"<p>next", "http://a.example/2")]))
    assert ([page.body.strip() for page in pages], log.problems) == ([body, b"<p>next"], [])


def test_a_url_may_end_like_a_version_line(read_bytes):
    (page,), log = read_bytes(response(b"<p>", "http://a.example/WARC/1.0"))
    assert (page.url, log.problems) == ("http://a.example/WARC/1.0", [])


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
@pytest.mark.parametrize("options", [[], ["--no-warc-compression"]])
def test_what_wget_writes(server, tmp_path, options):
    server.files, server.ranges = {f"/{number}": body for number, body in enumerate(SITE.values())}, False
    bodies = {server.url + path: body for path, body in server.files.items()}
    command = [
        "wget",
        "--no-config",
        "-qO",
        "/dev/null",
        "--warc-file=crawl",
        "--warc-cdx",
        *options,
        *bodies,
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    pages, log = read(tmp_path, piece_bytes=9000)
    assert (bodies_of(pages), log.problems) == (bodies, [])


def tar(content):
    buffer, entry = io.BytesIO(), tarfile.TarInfo("a.warc")
    entry.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w") as package:
        package.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (gzip.compress(b""), "empty"),
        (b"\n\n", "empty"),
        (b"<!DOCTYPE html><title>403 Forbidden</title>", "an HTML page ('403 Forbidden')"),
        (b'<?xml version="1.0"?><Error><Code>SlowDown</Code></Error>', "an XML document ('SlowDown')"),
        (b"<Error><Code>NoSuchKey</Code></Error>", "an XML document ('NoSuchKey')"),
        (b'{"error": "gone"}', "a JSON document"),
        (b"404 page not found\n", "it is text, not a web archive"),
        (gzip.compress(b"<html>Not found"), "inside its gzip compression, it is an HTML page"),
        (gzip.compress(b"just a log\n"), "inside its gzip compression, it is text"),
        (gzip.compress(GZIPPED), "compressed twice"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (bz2.compress(PLAIN), "bzip2"),
        (gzip.compress(tar(PLAIN)), "tar archive"),
        (wacz({}), "ZIP file with no WARC"),
        (bytes(5000), "zero bytes"),
        (bytes(range(256)), "not a web archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_archive_is_named_for_what_it_is(read_bytes, data, cause):
    pages, log = read_bytes(data, piece_bytes=1000, name="a.warc.gz")
    (problem,) = log.problems
    assert (pages, log.status, problem.kind) == ([], "failed", "unreadable")
    assert cause in problem.cause
    assert problem.uri.endswith("a.warc.gz")
