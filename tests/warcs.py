"""Small archives for tests, written by warcio."""

from io import BytesIO
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter


def write_warc(path, pages, content_type="text/html; charset=utf-8", date="2026-03-01T12:00:00Z"):
    """Write (url, text or bytes) pairs as responses. A name ending in .gz is gzipped by record."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        writer = WARCWriter(stream, gzip=path.suffix == ".gz")
        for url, body in pages:
            record = writer.create_warc_record(
                url,
                "response",
                payload=BytesIO(body.encode() if isinstance(body, str) else body),
                http_headers=StatusAndHeaders("200 OK", [("Content-Type", content_type)], "HTTP/1.1"),
                warc_headers_dict={"WARC-Date": date},
            )
            writer.write_record(record)
    return path
