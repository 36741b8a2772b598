"""The pages of a shard, with an account of everything else in it."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain

from ibex.archive.addresses import public_uri
from ibex.archive.file_names import OPEN_SUFFIX
from ibex.archive.formats.detection import ZIP_MAGIC, Archive, open_archive
from ibex.archive.formats.documents import is_wanted, page_of
from ibex.archive.formats.headers import date_text, url_text
from ibex.archive.formats.records import Damage, Record, Stop, find_flaw, read_records
from ibex.archive.formats.saved_pages import read_saved_page
from ibex.archive.log import SKIPPED_PDF, SKIPPED_REVISITS, Problem, ReadLog, Unreachable, Unreadable
from ibex.archive.opening import open_source
from ibex.archive.pieces import first_anchor, is_anchor
from ibex.archive.remote.fetching import archive_of, as_gzip_member, fetch_records
from ibex.archive.revisits import REVISITS_SUFFIX, original_of, revisit_of
from ibex.archive.selection import UNSELECTED, Selection
from ibex.archive.shard import Shard
from ibex.archive.source import Source
from ibex.errors import PageRefused, PdfWithoutText
from ibex.web import Page

Event = Record | Damage | Stop
_END = Stop(-1)  # Of a run of records.
_CAPTURES = (b"response", b"resource", b"conversion", b"revisit")
_MAX_ZIP_NESTING = 2  # A multi-WACZ holds WACZ files.


def read_pages(shard: Shard, log: ReadLog) -> Iterator[Page]:
    """Never raises for bad input: what could not be read is in `log`."""
    if shard.saved_pages:
        yield from _saved_pages(shard, log)
        return
    if shard.index_log:
        log.add(shard.index_log)
    try:
        if shard.ranges:
            yield from _fetched_pages(shard, log)
            return
        with closing(open_source(shard.source, shard.etag)) as source:
            yield from _remote_pages(source, shard, log) if shard.host else _archive_pages(source, shard, log)
            log.bytes_read = shard.size or source.size or source.reached
    except PageRefused as error:
        _lose_page(_problem(error, shard.uri), log)
    except (OSError, Unreachable, Unreadable) as error:
        # Each piece finds the same fault in the content, and one message is enough.
        if not (isinstance(error, Unreadable) and shard.start):
            log.problems.append(_problem(error, shard.uri))
        log.status = "failed"


def _remote_pages(source: Source, shard: Shard, log: ReadLog) -> Iterator[Page]:
    from ibex.archive.remote.sources import RemoteSource
    from ibex.archive.remote.web_pages import read_web_page

    assert isinstance(source, RemoteSource)
    if shard.may_be_web_page and not shard.start and (page := read_web_page(source, shard.uri)):
        yield from _if_selected(page, shard, log)
        return
    yield from _archive_pages(source, shard, log)
    log.is_unconfirmed = not source.states_size and (log.status != "ok" or source.etag is None)


def _if_selected(page: Page, shard: Shard, log: ReadLog) -> Iterator[Page]:
    if shard.selection and not shard.selection.wants(page.url):
        log.counters[UNSELECTED] += 1
    elif page.kind != "pdf":
        yield page
    elif shard.pdf is False:
        log.counters[SKIPPED_PDF] += 1
    else:
        try:
            _ = page.text
        except PageRefused as error:
            _lose_pdf(error, page, log)
        else:
            yield page


def _lose_pdf(error: PageRefused, page: Page, log: ReadLog) -> None:
    """Unlike one in a crawl, a PDF that is an input of its own is named if it gives no text."""
    if isinstance(error, PdfWithoutText):
        log.problems.append(Problem(page.shard, None, None, Unreadable.kind, str(error)))
        log.counters[error.counter] += 1
    else:
        _lose_page(_problem(error, page.shard), log)


def _fetched_pages(shard: Shard, log: ReadLog) -> Iterator[Page]:
    for offset, stored in fetch_records(shard):
        try:
            archive = archive_of(stored)
            events = [
                event._replace(offset=event.offset + offset) for event in _events(archive, shard, 0, None)
            ]
        except Unreadable:
            events = []
        if not events or isinstance(events[0], Damage):
            cause = "no whole record is here" if stored else "the file ends before it"
            _report(Damage(offset, None, f"{cause}; is the index that of this file?"), "", shard.uri, log)
            continue
        if log.fetched is not None and all(isinstance(event, Record) and event.held for event in events):
            log.fetched.append(as_gzip_member(stored, archive))
        yield from _pages(iter(events), None, shard, log)
        log.bytes_read += len(stored)
    log.bytes_read = shard.size or 0


def _archive_pages(source: Source, shard: Shard, log: ReadLog) -> Iterator[Page]:
    if source.read(0, 4) == ZIP_MAGIC:
        events = _zip_events(source, 0, shard)
    elif shard.revisits:
        events = _events_at(open_archive(source), shard, list(shard.revisits))
    else:
        events = _events(open_archive(source), shard, shard.start, shard.end)
    return _pages(events, source, shard, log)


def _events_at(archive: Archive, shard: Shard, offsets: list[int]) -> Iterator[Event]:
    """At least the records at these offsets, which are in order."""
    for offset in offsets:
        event = next(read_records(archive.source, archive.codec, offset, _wanted_in(shard)), None)
        if not isinstance(event, Record) or event.offset != offset:  # The file is compressed as a whole.
            yield from (later for later in _events(archive, shard, 0, None) if later.offset >= offset)
            return
        yield event


def _pages(events: Iterator[Event], source: Source | None, shard: Shard, log: ReadLog) -> Iterator[Page]:
    if shard.revisits:
        return _revisited_pages(events, shard, log)
    return _own_pages(events, source, shard, log)


def _revisited_pages(events: Iterator[Event], shard: Shard, log: ReadLog) -> Iterator[Page]:
    """Whatever is wrong with an original was reported when it was first read."""
    assert shard.revisits
    for event in events:
        if not isinstance(event, Record) or event.offset not in shard.revisits:
            continue
        try:
            original = page_of(event, shard.uri.removesuffix(REVISITS_SUFFIX), Counter(), bool(shard.pdf))
        except (PageRefused, Unreadable):
            continue
        if isinstance(original, Page):
            for revisit in shard.revisits[event.offset]:
                log.counters.update({"revisits": 1, SKIPPED_REVISITS: -1})
                yield replace(original, url=revisit.url, date=revisit.date)


def _own_pages(events: Iterator[Event], source: Source | None, shard: Shard, log: ReadLog) -> Iterator[Page]:
    uri, counters, selection, originals, reached = shard.uri, log.counters, shard.selection, log.originals, 0
    pdf = bool(shard.pdf)
    damage: Damage | None = None  # All damage between two whole records is one problem.
    for event in chain(events, [_END]):
        if isinstance(event, Damage):
            if damage is None or (event.in_compression and not damage.in_compression):
                damage = event._replace(url=event.url or (damage and damage.url))
            continue
        if damage:
            _report(damage, _sequel(event, uri), uri, log)
            damage = None
        if isinstance(event, Stop):
            continue
        if source and source.reached > reached:
            reached = source.reached
            log.bytes_read = max(0, min(reached - shard.start, shard.size or reached))
        if event.offset in shard.superseded:
            counters["skipped_superseded"] += 1
            continue
        if selection is not None and not _is_selected(event, selection, log):
            continue
        if not event.checksummed and (flaw := find_flaw(event)):
            _report(Damage(event.offset, event.header.url, flaw), "", uri, log)
        try:
            page = page_of(event, uri, counters, pdf)
        except (PageRefused, Unreadable) as error:
            _lose_page(_problem(error, uri, event.offset, url_text(event.header.url or b"") or None), log)
            continue
        if isinstance(page, str):
            counters[page] += 1
            if page == SKIPPED_REVISITS and log.revisits is not None and (revisit := revisit_of(event, pdf)):
                log.revisits.append(revisit)
            continue
        if originals is not None:
            originals.append(original_of(event, page.url, page.date))
        yield page


def _is_selected(record: Record, selection: Selection, log: ReadLog) -> bool:
    """Counts a record that is not. One that is no capture is left to the counter of its type."""
    header = record.header
    kind, url = (header.type or b"").strip().lower(), url_text(header.url or b"")
    if kind not in _CAPTURES or not url or selection.wants(url):
        return True
    log.counters[UNSELECTED] += 1
    if log.originals is not None and kind != b"revisit":  # A wanted page may be a revisit of it.
        log.originals.append(original_of(record, url, date_text(header.date or b"")))
    return False


def _events(archive: Archive, shard: Shard, start: int, end: int | None) -> Iterator[Event]:
    """The events of one piece."""
    exact = not archive.codec  # A plain file was cut at records, so it needs no anchors.
    first = archive.start if start <= archive.start else start if exact else first_anchor(archive, start, end)
    if first is None:
        return iter(())
    stop: Callable[[int], bool] | None = None
    if end is not None:
        stop = lambda offset: offset >= end and (exact or is_anchor(archive, offset))  # noqa: E731
    return read_records(archive.source, archive.codec, first, _wanted_in(shard), stop)


def _wanted_in(shard: Shard) -> Callable[[Record], bool]:
    return partial(is_wanted, pdf=bool(shard.pdf))


def _zip_events(source: Source, start: int, shard: Shard, depth: int = 1) -> Iterator[Event]:
    from ibex.archive.formats.wacz import ZIP_ERRORS, list_members

    def is_own(offset: int) -> bool:
        return shard.start <= offset and (shard.end is None or offset < shard.end)

    members, damage = list_members(source, start)
    if damage and is_own(start):
        yield from (Damage(start, None, damage), _END)
    for name, offset, content, content_start in members:
        in_place = offset == content_start
        is_met = in_place and offset < shard.start < (content.size or 0)
        if not (is_own(offset) or is_met):
            continue
        try:
            if in_place and depth < _MAX_ZIP_NESTING and content.read(offset, 4) == ZIP_MAGIC:
                yield from _zip_events(content, offset, shard, depth + 1)
                continue
            archive = open_archive(content, content_start)
            if in_place and archive.codec:
                yield from _events(archive, shard, shard.start, shard.end)
            elif is_own(offset):
                for event in _events(archive, shard, 0, None):
                    yield event._replace(offset=event.offset + offset - content_start)
        except (Unreadable, *ZIP_ERRORS) as error:
            if is_own(offset):
                yield Damage(
                    offset, None, f"{name!r} in it cannot be read: {str(error) or 'it is cut short'}"
                )
        yield _END


def _saved_pages(shard: Shard, log: ReadLog) -> Iterator[Page]:
    for saved in shard.saved_pages:
        try:
            page, size = read_saved_page(saved)
        except (OSError, Unreachable, Unreadable, PageRefused) as error:
            _lose_page(_problem(error, public_uri(saved.address)), log)
            if isinstance(error, OSError | Unreachable):
                log.status = "failed"
            continue
        log.bytes_read += size
        if page.body:
            yield from _if_selected(page, shard, log)
        else:
            log.counters["skipped_empty"] += 1


def _sequel(following: Event, uri: str) -> str:
    if following is not _END:
        return f"; reading went on at byte {following.offset:,}"
    return "; its crawler is still writing it, or was stopped" if uri.endswith(OPEN_SUFFIX) else ""


def _report(damage: Damage, sequel: str, uri: str, log: ReadLog) -> None:
    log.damaged(uri, damage.offset, url_text(damage.url) if damage.url else None, damage.cause + sequel)


def _lose_page(problem: Problem, log: ReadLog) -> None:
    log.problems.append(problem)
    log.counters[f"pages_{problem.kind}"] += 1


def _problem(error: Exception, uri: str, offset: int | None = None, url: str | None = None) -> Problem:
    if isinstance(error, OSError):
        return Problem(uri, offset, url, Unreachable.kind, (error.strerror or str(error)).lower())
    kind = error.kind if isinstance(error, Unreachable | Unreadable) else "refused"
    return Problem(uri, offset, url, kind, str(error))
