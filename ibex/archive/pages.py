from collections.abc import Iterator

from warcio import ArchiveIterator

from ibex.archive.log import Problem, ReadLog
from ibex.archive.shard import Shard
from ibex.web import Kind, Page

_KINDS: dict[str, Kind] = {"html": "html", "json": "json", "xml": "xml", "text/plain": "text"}


def read_pages(shard: Shard, log: ReadLog) -> Iterator[Page]:
    try:
        with open(shard.uri, "rb") as file:
            records = ArchiveIterator(file)
            for record in records:
                log.bytes_read = file.tell()
                if record.rec_type != "response" or not record.http_headers:
                    continue
                media = record.http_headers.get_header("Content-Type", "text/html")
                kind = next((kind for word, kind in _KINDS.items() if word in media), None)
                if kind and record.http_headers.get_statuscode() == "200":
                    url, date = map(record.rec_headers.get_header, ("WARC-Target-URI", "WARC-Date"))
                    body = record.content_stream().read()
                    yield Page(url, body, media, kind, date, shard.uri, records.get_record_offset())
    except Exception as error:
        log.status = "damaged"
        log.problems.append(Problem(shard.uri, None, None, "damaged", str(error)))
