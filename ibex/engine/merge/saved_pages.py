"""Saved pages are read in batches, but a merge must tell them apart: one changed page changes its batch."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import orjson

from ibex.archive.log import Unreachable
from ibex.engine.mapping.mapper import PROBLEM_SCHEMA, PROBLEMS_IN_ENTRY, SHARE_SCHEMA, Share
from ibex.engine.merge.overlap import Reading
from ibex.engine.resume.journal import PROBLEMS, SHARES, Done, Span
from ibex.engine.resume.spans import read_spans
from ibex.engine.store import Store, storage_errors


def without_repeated_pages(readings: Iterable[Reading], folders: Sequence[Store]) -> list[Reading]:
    """A page that several runs read alike stays with the first run only. `folders` hold the runs' parts."""
    kept: list[Reading] = []
    owners: dict[int | str, int] = {}
    for number, pieces in sorted(readings, key=lambda reading: reading[0]):
        entry, folder = pieces[0], folders[number]  # A batch is never split.
        if SHARES not in entry.spans:
            kept.append((number, pieces))
            continue
        shares = shares_of(entry, folder)
        is_own = []
        for address, share in zip(entry.saved_pages, shares, strict=True):
            # That a file gave no page says nothing, once a later run has looked at it.
            owners.setdefault(address, number)
            is_own.append(owners.setdefault(share.content or address, number) == number)
        if any(is_own):
            kept.append((number, pieces if all(is_own) else [_cut_down(entry, shares, is_own, folder)]))
    return kept


def shares_of(entry: Done, folder: Store) -> list[Share]:
    """One for each saved page of the batch."""
    with storage_errors(folder, "read"):
        notes = read_spans(folder, entry.spans[SHARES], SHARE_SCHEMA)["json"].to_pylist()
    return [Share(**orjson.loads(note)) for note in notes]


def _cut_down(entry: Done, shares: list[Share], is_own: list[bool], folder: Store) -> Done:
    own = list(compress(shares, is_own))
    spans = {
        part: _select(spans, [share.rows.get(part, 0) for share in shares], is_own)
        for part, spans in entry.spans.items()
    }
    problems = read_spans(folder, spans.get(PROBLEMS, ()), PROBLEM_SCHEMA).to_pylist()
    content = sum(share.content for share in own)
    return replace(
        entry,
        version=f"{entry.version}-{content:x}",  # So that no run takes it for the whole batch.
        saved_pages=list(compress(entry.saved_pages, is_own)),
        content=content,
        status="failed" if any(problem["kind"] == Unreachable.kind for problem in problems) else "ok",
        pages=sum(bool(share.content) for share in own),
        counters=dict(sum((Counter(share.counters) for share in own), Counter())),
        problem_count=len(problems),
        problems=problems[:PROBLEMS_IN_ENTRY],
        spans={part: found for part, found in spans.items() if found},
    )


def _select(spans: list[Span], counts: list[int], wanted: list[bool]) -> list[Span]:
    """The rows of the wanted pages. `counts` says how many of the spans' rows each page has."""
    selected: list[Span] = []
    following = iter(spans)
    span = next(following)
    start = span.start
    for count, is_wanted in zip(counts, wanted, strict=True):
        if count and start == span.stop:  # No page is split between two spans.
            span = next(following)
            start = span.start
        if count and is_wanted:
            memory = span.memory * count // (span.stop - span.start)
            selected.append(span._replace(start=start, stop=start + count, memory=memory))
        start += count
    return selected
