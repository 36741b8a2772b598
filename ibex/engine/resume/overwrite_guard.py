"""A wrong glob or an unmounted disk must not wipe out days of work."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain

from ibex.archive import OPEN_SUFFIX, REVISITS_SUFFIX, Selection
from ibex.engine.folder import JobFolder, Record, tables_of
from ibex.engine.job import Job
from ibex.engine.masking import MASK, ORCID_MASK, masked_text
from ibex.engine.reporting.progress import counted
from ibex.engine.resume.journal import SHARES, Done, is_intact
from ibex.errors import UsageError

Inputs = Mapping[str, Sequence[str]]  # The address of each shard, with those of the saved pages in it.


class OverwriteGuard:
    def __init__(
        self, folder: JobFolder, record: Record | None, earlier: Iterable[Done], masks_addresses: int
    ) -> None:
        self._folder, self._record, self._masks_addresses = folder, record or {}, masks_addresses
        finished = [entry for entry in earlier if entry.status != "failed"]
        # The journal has the names that the record masks.
        self._recorded = [
            shard
            for shard in self._record.get("shards", ())
            if shard["status"] != "failed" and MASK not in shard["uri"] and ORCID_MASK not in shard["uri"]
        ]
        self._finished = {entry.uri for entry in finished} | {shard["uri"] for shard in self._recorded}
        self._page_counts = _most_pages(finished) | Counter({s["uri"]: s["pages"] for s in self._recorded})
        # Saved pages are judged one by one, since their batches change with the pages round them.
        self._saved = [entry for entry in finished if entry.saved_pages]
        self._batches = {entry.uri for entry in self._saved}
        self._pages = {page for entry in self._saved for page in entry.saved_pages}

    def check_inputs(self, inputs: Inputs, job: Job, selection: Selection) -> None:
        losses = [f"the table {name}" for name in tables_of(self._record) if name not in job.table_names]
        absent = self._finished.difference(self._batches, inputs)
        if shards := {uri for uri in absent if inputs.keys().isdisjoint(_files_of(uri))}:
            losses.append(f"{self._share(shards)} (first: {min(shards)})")
        if pages := self._pages.difference(inputs, chain.from_iterable(inputs.values())):
            losses.append(f"{self._share_of_pages(pages)} (first: {min(pages)})")
        if self._finished and (
            types := [name for name in self._record.get("covers", ()) if name not in job.covers]
        ):
            losses.append(f"{counted(len(types), 'type')} ({', '.join(types)})")
        if self._finished and not selection.covers(self._record.get("selection", {})):
            losses.append("pages that the last run selected and this one does not")
        if losses:
            self._refuse(" and ".join(losses))

    def check_work(self, entries: list[Done]) -> None:
        """A file may be named but gone, or emptied or cut by a failed copy. That shows once it is read."""
        self._check_merged(entries)
        self._check_saved_pages(entries)
        readings: dict[str, list[Done]] = defaultdict(list)
        for entry in entries:
            if not (entry.saved_pages or entry.uri.endswith(REVISITS_SUFFIX)):
                readings[entry.uri].append(entry)
        causes = {
            uri: cause
            for uri, pieces in readings.items()
            if (cause := _cause_of_loss(pieces, self._pages_before(uri)))
        }
        if causes:
            self._refuse(f"{self._share(causes)} (first: {min(causes)}: {causes[min(causes)]})")

    def _pages_before(self, uri: str) -> int:
        return max(self._page_counts[uri], self._page_counts[uri + OPEN_SUFFIX])

    def _check_saved_pages(self, entries: list[Done]) -> None:
        blank = {page for entry in entries for page in self._without_page(entry)} & self._pages
        if lost := self._given(blank, self._saved) - self._given(blank, entries):
            self._refuse(f"{self._share_of_pages(lost)} (first: {min(lost)}: it is now empty or unreadable)")

    def _given(self, files: set[str], entries: list[Done]) -> set[str]:
        """Those of the saved files that gave a page to one of the entries."""
        concerned = (entry for entry in entries if not files.isdisjoint(entry.saved_pages))
        return files & {
            file for entry in concerned for file in {*entry.saved_pages} - self._without_page(entry)
        }

    def _without_page(self, entry: Done) -> set[str]:
        if entry.pages >= len(entry.saved_pages):
            return set()
        from ibex.engine.merge.saved_pages import shares_of

        if not entry.pages or SHARES not in entry.spans or not is_intact(entry, self._part_files):
            return set(entry.saved_pages)
        shares = shares_of(entry, self._folder.parts)
        return {page for page, share in zip(entry.saved_pages, shares, strict=True) if not share.content}

    @cached_property
    def _part_files(self) -> dict[str, int]:
        return self._folder.parts.files()

    def _check_merged(self, entries: list[Done]) -> None:
        """A merge may hold several crawls that had one name, and only one of them can be read again."""
        before = Counter(shard["uri"] for shard in self._recorded)
        now = Counter(entry.uri for entry in entries if entry.index == 0)
        if lost := Counter({uri: count for uri, count in before.items() if count > 1}) - now:
            self._refuse(
                f"{counted(lost.total(), 'merged shard')} of the same name as another (first: {min(lost)})"
            )

    def _share(self, shards: Collection[str]) -> str:
        return f"{counted(len(shards), 'finished shard')} of {len(self._finished):,}"

    def _share_of_pages(self, pages: Collection[str]) -> str:
        return f"{counted(len(pages), 'saved page')} of {len(self._pages):,}"

    def _refuse(self, losses: str) -> None:
        losses = masked_text(losses, self._masks_addresses)
        raise UsageError(
            f"this run would drop {losses} from {self._folder.out}: "
            "pass --replace if that is meant, or use another --out"
        )


def _files_of(uri: str) -> tuple[str, str]:
    """The names that a finished shard's file may have now."""
    file = uri.removesuffix(REVISITS_SUFFIX)
    return file, file.removesuffix(OPEN_SUFFIX)


def _most_pages(entries: Iterable[Done]) -> Counter[str]:
    """For each shard, of all the times that it was read."""
    readings: dict[tuple[str, str, int], dict[int, int]] = defaultdict(dict)
    for entry in entries:
        pieces = readings[entry.uri, entry.version, entry.piece_bytes]
        pieces[entry.index] = max(pieces.get(entry.index, 0), entry.pages)
    most: Counter[str] = Counter()
    for (uri, _, _), pieces in readings.items():
        most[uri] = max(most[uri], sum(pieces.values()))
    return most


def _cause_of_loss(pieces: list[Done], pages_before: int) -> str | None:
    """A sound file with fewer pages was replaced on purpose, unless it has none left."""
    pages = sum(entry.pages + entry.counters.get("skipped_superseded", 0) for entry in pieces)
    faults = [problem["cause"] for entry in pieces if entry.status != "ok" for problem in entry.problems]
    if pages >= pages_before or (pages and not faults and not pieces[0].chosen):
        return None
    if faults:
        return faults[0]
    return "fewer of its pages are now chosen" if pieces[0].chosen else "it now holds no page"
