"""From indexes to the records worth fetching, by archive."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import NamedTuple

from ibex.archive.addresses import public_uri
from ibex.archive.formats.codings import MAX_PAGE_BYTES, TOO_LARGE
from ibex.archive.formats.documents import OWN_SCHEMES, skipped_status
from ibex.archive.formats.media import is_sent_as_pdf, may_be_page
from ibex.archive.indexes.files import parts_of
from ibex.archive.indexes.rows import BadRow, Part, Row, Unselected
from ibex.archive.log import SKIPPED_PDF, Problem, ReadLog, Unreachable, Unreadable
from ibex.archive.ranges import PLACE
from ibex.archive.remote.pacing import request_threads
from ibex.archive.selection import UNSELECTED, Selection
from ibex.errors import UsageError

MAX_RECORDS = 50_000_000
_MOST_BAD_ROWS_NAMED = 100  # For each part of an index.
_SEGMENT_EXTRAS = re.compile(r"(?:^|/)(?:robotstxt|crawldiagnostics)/[^/]*$")
_REVISIT = "warc/revisit"


class Index(NamedTuple):
    address: str
    origin: str  # The index or its listing. Without a base URL, the archives are looked for from there.


@dataclass
class Choice:
    # Packed places, by the index's origin and the archive's name in it.
    places: dict[tuple[str, str], bytearray] = field(default_factory=lambda: defaultdict(bytearray))
    log: ReadLog = field(default_factory=ReadLog)  # Of the rows that were not chosen.
    records: int = 0
    lacks_urls: bool = False  # Then the selection has to wait until the records are fetched.
    has_languages: bool = False

    def add(self, other: "Choice") -> None:
        for archive, places in other.places.items():
            self.places[archive] += places
        self.log.add(other.log)
        self.count(other.records)
        self.lacks_urls |= other.lacks_urls
        self.has_languages |= other.has_languages

    def count(self, records: int) -> None:
        self.records += records
        if self.records > MAX_RECORDS:
            raise UsageError(
                f"more than {MAX_RECORDS:,} records are chosen from the index: "
                "choose fewer domains for one run, or read the archives whole"
            )


def choose_records(indexes: Sequence[Index], selection: Selection, connections: int) -> Choice:
    choice = Choice()
    reading: deque[Future[Choice]] = deque()
    # All summaries come first, or their requests would add to those of the threads.
    parts = [(index, part) for index in indexes for part in _parts(index, selection)]
    with request_threads(connections) as threads:
        for index, part in parts:
            reading.append(threads.submit(copy_context().run, _choose, index, part, selection))
            if len(reading) > 2 * connections:
                choice.add(reading.popleft().result())
        for result in reading:
            choice.add(result.result())
    if selection.languages and choice.log.counters["skipped_other_languages"] and not choice.has_languages:
        raise UsageError(f"{public_uri(indexes[0].address)}: the index gives no languages; leave out --lang")
    return choice


def _parts(index: Index, selection: Selection) -> list[Part]:
    with _naming(index):
        return list(parts_of(index.address, selection))


@contextmanager
def _naming(index: Index) -> Iterator[None]:
    try:
        yield
    except (OSError, Unreachable, Unreadable) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"{public_uri(index.address)}: the index cannot be used: {cause}") from None


def _choose(index: Index, part: Part, selection: Selection) -> Choice:
    choice, uri, bad_rows = Choice(), public_uri(index.address), 0
    log = choice.log
    with _naming(index):
        for row in part():
            if isinstance(row, Unselected):
                log.counters[UNSELECTED] += row.rows
            elif isinstance(row, BadRow):
                if (bad_rows := bad_rows + 1) <= _MOST_BAD_ROWS_NAMED:
                    log.problems.append(Problem(uri, None, None, "damaged", row.cause))
            else:
                _judge(row, index, selection, choice)
    if (unnamed := bad_rows - _MOST_BAD_ROWS_NAMED) > 0:
        log.problems.append(Problem(uri, None, None, "damaged", f"{unnamed:,} more rows cannot be used"))
    return choice


def _judge(row: Row, index: Index, selection: Selection, choice: Choice) -> None:
    choice.has_languages |= bool(row.languages)
    if counter := _ruled_out(row, selection):
        choice.log.counters[counter] += 1
    elif row.length > MAX_PAGE_BYTES:
        choice.log.counters["pages_refused"] += 1
        choice.log.problems.append(
            Problem(public_uri(row.filename), row.offset, row.url, "refused", TOO_LARGE)
        )
    else:
        choice.places[index.origin, row.filename] += PLACE.pack(row.offset, row.length)
        choice.lacks_urls |= not row.url
        choice.count(1)


def _ruled_out(row: Row, selection: Selection) -> str | None:
    """The counter for a record that need not be fetched."""
    if row.url and not selection.wants(row.url):
        return UNSELECTED
    if row.media_type == _REVISIT or row.status == "304":
        return None  # Its original has the type and the language.
    # Only the record tells where a partial answer starts.
    has_status = row.status.isdecimal() and row.status not in ("0", "206")
    if has_status and (counter := skipped_status(row.status.encode(), None)):
        return counter
    if row.url.startswith(OWN_SCHEMES) or _SEGMENT_EXTRAS.search(row.filename):
        return "skipped_metadata"
    if not may_be_page(media_type := row.media_type.encode(errors="replace"), row.url):
        return "skipped_other_media"
    if not selection.pdf and is_sent_as_pdf(media_type, row.url):
        return SKIPPED_PDF
    return None if selection.wants_languages(row.languages) else "skipped_other_languages"
