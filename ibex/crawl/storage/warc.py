"""WARC 1.1 files, gzipped by record, that a kill at any moment cannot break.

The state holds each file's length as of the last transaction. A file ends in `.open` until it is
whole, and the next run cuts an open file back to that length.
"""

import base64
import hashlib
import io
import os
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from isal import isal_zlib
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ibex.crawl.fetching.client import Response
from ibex.crawl.settings import Settings
from ibex.crawl.storage.state import FORMAT, State

_REVISIT = "http://netpreserve.org/warc/1.1/revisit/"
_CODING_HEADERS = ("content-encoding", "transfer-encoding")


class Original(NamedTuple):
    """The response record that holds a body."""

    digest: str
    url: str
    date: str
    record_id: str


class Place(NamedTuple):
    archive: str
    offset: int
    record_id: str


class _ExactHeaders(StatusAndHeaders):
    def compute_headers_buffer(self, header_filter: object = None) -> None:
        # warcio would percent-encode whole values that hold a byte beyond ASCII.
        self.headers_buff = self.to_str().encode(errors="surrogateescape") + b"\r\n"


def digest_of(body: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(body).digest()).decode()


class Archives:
    def __init__(self, folder: Path, state: State, settings: Settings) -> None:
        self._folder = folder
        self._db = state.db
        self._settings = settings
        self._buffer = io.BytesIO()
        self._writer = WARCWriter(self._buffer, gzip=False, warc_version="1.1")
        self._file: BinaryIO | None = None
        self._name = ""
        self._size = 0

    def write(self, response: Response, digest: str, original: Original | None, is_page: bool) -> Place:
        """Append a response, or a revisit of `original`, and its request. Call within a transaction."""
        file = self._file or self._open()
        record = self._revisit(response, original) if original else self._response(response, digest)
        record_id = record.rec_headers["WARC-Record-ID"]
        request = self._writer.create_warc_record(
            response.url,
            "request",
            http_headers=_ExactHeaders(response.request_line, response.request_headers, is_http_request=True),
            warc_headers_dict={"WARC-Date": response.date, "WARC-Concurrent-To": record_id},
        )
        place = Place(self._name, self._size, record_id)
        self._append(file, [record, request])
        self._db.execute(
            "INSERT INTO archives VALUES (?, ?, ?) "
            "ON CONFLICT (name) DO UPDATE SET size = excluded.size, pages = pages + excluded.pages",
            (self._name, self._size, is_page and original is None),
        )
        return place

    def rotate(self) -> None:
        """Finish the file if it is full. Call between transactions."""
        if self._size >= self._settings.archive_size * 1e6:
            self.finish()

    def finish(self) -> None:
        """Make every open file whole: ours, or one that a killed run left."""
        if self._file:
            self._file.close()
        self._file, self._size = None, 0
        for path in self._folder.glob("ibex-*.warc.gz.open"):
            row = self._db.execute("SELECT size FROM archives WHERE name = ?", (path.stem,)).fetchone()
            if not row or not row[0]:
                path.unlink()
                continue
            with path.open("r+b") as file:
                file.truncate(row[0])
                os.fsync(file.fileno())
            path.rename(path.with_suffix(""))

    def forget_lost_records(self) -> list[str]:
        """After a power cut a file can be shorter than the state says. Return the URLs to fetch again."""
        lost: list[str] = []
        for path in self._folder.glob("ibex-*.warc.gz.open"):
            place = {"name": path.stem, "size": path.stat().st_size}
            if not self._db.execute(
                "SELECT 1 FROM archives WHERE name = :name AND size > :size", place
            ).fetchone():
                continue
            [(place["size"],)] = self._db.execute(
                "SELECT coalesce(max(offset), 0) FROM visits WHERE archive = :name AND offset <= :size", place
            )
            gone = "FROM visits WHERE archive = :name AND offset >= :size"
            stored = f"{gone} AND outcome = 'stored'"
            self._db.execute(f"DELETE FROM contents WHERE digest IN (SELECT digest {stored})", place)
            self._db.execute(
                f"UPDATE archives SET size = :size, pages = pages - (SELECT count(*) {stored}) "
                "WHERE name = :name",
                place,
            )
            lost += (url for (url,) in self._db.execute(f"SELECT url {gone}", place))
        return lost

    def _open(self) -> BinaryIO:
        # The random part keeps the names of several crawls apart when their files are put together.
        self._name = f"ibex-{datetime.now(UTC):%Y%m%d%H%M%S%f}-{secrets.token_hex(3)}.warc.gz"
        self._folder.mkdir(exist_ok=True)
        self._file = (self._folder / f"{self._name}.open").open("xb", buffering=0)
        info = {
            "software": f"ibex/{version('ibex-harvest')}",
            "format": "WARC File Format 1.1",
            "ibex-format": FORMAT,
            "robots": "obey",
            "http-header-user-agent": self._settings.user_agent,
        }
        self._append(self._file, [self._writer.create_warcinfo_record(self._name, info)])
        return self._file

    def _append(self, file: BinaryIO, records: Iterable[Any]) -> None:
        members = []
        for record in records:
            self._buffer.seek(0)
            self._buffer.truncate()
            self._writer.write_record(record)
            # warcio's own gzip is level 9, which would cost more than all the rest of a fetch.
            members.append(isal_zlib.compress(self._buffer.getvalue(), 2, wbits=31))
        data = b"".join(members)
        self._size += len(data)
        while data:
            data = data[file.write(data) :]

    def _response(self, response: Response, digest: str) -> Any:
        fields = {"WARC-Date": response.date, "WARC-Payload-Digest": digest}
        return self._writer.create_warc_record(
            response.url,
            "response",
            payload=io.BytesIO(response.body),
            length=len(response.body),
            http_headers=_stored_headers(response),
            warc_headers_dict=fields | {"WARC-Truncated": "length"} if response.cut_short else fields,
        )

    def _revisit(self, response: Response, original: Original) -> Any:
        is_not_modified = response.status == 304
        record = self._writer.create_revisit_record(
            response.url,
            original.digest,
            original.url,
            original.date,
            # A replay takes a revisit's status and headers. With none, it takes those of the original.
            http_headers=None if is_not_modified else _stored_headers(response),
            warc_headers_dict={"WARC-Date": response.date, "WARC-Refers-To": original.record_id},
        )
        if is_not_modified:
            record.rec_headers.replace_header("WARC-Profile", _REVISIT + "server-not-modified")
        else:
            record.rec_headers.add_header("WARC-Truncated", "length")
        return record


def _stored_headers(response: Response) -> StatusAndHeaders:
    """Bodies are stored decoded, so the headers that describe their coding are renamed."""
    length = str(len(response.body))
    headers = []
    for name, value in response.headers.items():
        key = name.lower()
        outdated = key in _CODING_HEADERS or (key == "content-length" and value != length)
        headers.append((f"X-Crawler-{name}" if outdated else name, value))
    if response.status != 304 and response.headers.get("Content-Length") != length:
        headers.append(("Content-Length", length))
    return _ExactHeaders(f"{response.status} {response.reason}", headers, protocol=response.protocol)
