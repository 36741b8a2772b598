"""An input that holds a single page."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice

from ibex.archive.inputs.finding import list_shards
from ibex.archive.log import ReadLog
from ibex.archive.pages import read_pages
from ibex.archive.selection import Selection
from ibex.errors import IbexError, PageRefused, UsageError
from ibex.userfiles import FilePath
from ibex.web import Page


@contextmanager
def only_page(path: FilePath, kinds: Collection[str] = ("html", "pdf")) -> Iterator[Page]:
    """If the page is refused while it is in use, the error names the file."""
    log = ReadLog()
    shards = list_shards(path, selection=Selection(pdf=None if "pdf" in kinds else False))
    pages = (page for shard in shards for page in read_pages(shard, log) if page.kind in kinds)
    found = list(islice(pages, 2))
    if len(found) > 1:
        raise UsageError(f"{path} holds more than one page: give --out DIR to write a table of them")
    if log.problems or not found:
        lack = "the page is empty" if log.counters.keys() == {"skipped_empty"} else "holds no HTML page"
        raise UsageError(f"{path}: {log.problems[0].cause if log.problems else lack}")
    try:
        yield found[0]
    except PageRefused as error:
        raise IbexError(f"{path}: {error}") from error
