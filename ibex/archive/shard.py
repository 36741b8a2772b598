"""The unit of work: a file, a piece or some records of a file, or a batch of saved pages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ibex.archive.addresses import may_be_web_page
from ibex.archive.log import ReadLog, Revisit
from ibex.archive.ranges import Ranges
from ibex.archive.selection import Selection


class SavedPage(NamedTuple):
    address: str
    site_path: str  # From the input folder's name on. A mirror keeps the page's URL in it.


class Fetched(NamedTuple):
    offset: int
    stored: bytes


@dataclass(frozen=True, slots=True)
class Shard:
    uri: str  # Safe to log and store.
    size: int | None = None  # Stored bytes; for a piece, those of the piece.
    version: str = ""
    host: str | None = None
    is_named_url: bool = False  # The user named it, and only its server knows its version.
    start: int = 0
    end: int | None = None  # None: to the end of the file.
    # Where to read, if that is not `uri`. It may hold credentials.
    address: str | None = field(default=None, repr=False)
    # What a remote file's content was when it was split, so that all pieces read the same one.
    etag: str | None = field(default=None, repr=False)
    superseded: frozenset[int] = field(default=frozenset(), repr=False)  # Offsets of records to pass over.
    saved_pages: tuple[SavedPage, ...] = field(default=(), repr=False)
    selection: Selection | None = field(default=None, repr=False)
    pdf: bool | None = False  # As in Selection.
    ranges: Ranges | None = field(default=None, repr=False)  # Only these records, which an index chose.
    chosen: str = ""  # A digest of those three. Work on one choice of pages is no use for another.
    index_log: ReadLog | None = field(default=None, repr=False, compare=False)
    # In place of its own pages, the shard gives one for each of these, from the original at that offset.
    revisits: Mapping[int, Sequence[Revisit]] | None = field(default=None, repr=False, compare=False)
    # Gives the records of `ranges`, if they are being fetched ahead.
    fetch: Callable[[], Iterator[Fetched]] | None = field(default=None, repr=False, compare=False)

    @property
    def source(self) -> str:
        """Where to read the shard, or its first saved page."""
        return self.saved_pages[0].address if self.saved_pages else self.address or self.uri

    @property
    def may_be_web_page(self) -> bool:
        return self.host is not None and not self.ranges and may_be_web_page(self.source)
