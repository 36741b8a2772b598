"""Archives written byte by byte, so that a test can get any detail wrong on purpose."""

import gzip
import hashlib
import io
import random
import zipfile
from base64 import b32encode

from ibex.archive import ReadLog, list_shards, read_pages, split_shard
from ibex.archive.formats.compression import zstd

PACKINGS = {
    "plain": b"".join,
    "gzip": lambda records: b"".join(gzip.compress(each, 1, mtime=0) for each in records),
    "zstd": lambda records: b"".join(checked_zstd(each) for each in records),
    "unchecked-zstd": lambda records: b"".join(zstd.compress(each) for each in records),
    "whole-gzip": lambda records: gzip.compress(b"".join(records), 1, mtime=0),
    "whole-zstd": lambda records: checked_zstd(b"".join(records)),
    "wacz": lambda records: wacz({"archive/data.warc.gz": PACKINGS["gzip"](records)}),
}


def checked_zstd(data):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


def wacz(members, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as package:
        for name, content in {**members, "datapackage.json": b"{}"}.items():
            package.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def record(block, url="http://a.example/", kind="response", version="1.0", **fields):
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": url,
        "WARC-Date": "2026-03-01T12:00:00Z",
        "WARC-Block-Digest": f"sha1:{b32encode(hashlib.sha1(block).digest()).decode()}",
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(block),
    } | {name.replace("_", "-"): value for name, value in fields.items()}
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"WARC/{version}\r\n{lines}\r\n".encode(errors="surrogateescape") + block + b"\r\n\r\n"


def response(body, url="http://a.example/", head="Content-Type: text/html", status="200 OK", **fields):
    return record(f"HTTP/1.1 {status}\r\n{head}\r\n\r\n".encode() + body, url, **fields)


def site(count, size=2000, host="a.example"):
    """Bodies by URL. They compress to about half."""
    noise = random.Random(count)
    return {
        f"http://{host}/{number}": b"<p>%b</p>" % noise.randbytes(noise.randint(1, size)).hex().encode()
        for number in range(count)
    }


def responses(bodies):
    return [response(body, url) for url, body in bodies.items()]


def read(address, piece_bytes=None, **options):
    """All pages, and one log for all shards and pieces."""
    shards, log = list_shards(address, **options), ReadLog()
    if piece_bytes:
        shards = [piece for shard in shards for piece in split_shard(shard, piece_bytes)]
    return [page for shard in shards for page in read_pages(shard, log)], log


def bodies_of(pages):
    assert len({page.url for page in pages}) == len(pages)
    return {page.url: page.body for page in pages}
