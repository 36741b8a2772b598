"""Matches the revisit records that a run has met with their originals, which may lie in any shard."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ibex.archive import Revisit, Shard, revisiting
from ibex.engine.mapping.mapper import ORIGINAL_SCHEMA, REVISIT_SCHEMA
from ibex.engine.resume.journal import ORIGINALS, REVISITS, Done
from ibex.engine.resume.spans import partitions_of, read_spans
from ibex.engine.store import Store

_KEYS = ("capture_key", "payload_key")  # The surer first.


def revisiting_shards(shards: Sequence[Shard], entries: Sequence[Done], parts: Store) -> list[Shard]:
    """One for each shard that holds an original."""
    entries = sorted(entries, key=lambda entry: entry.position)
    spans = [span for entry in entries for span in entry.spans.get(REVISITS, ())]
    revisits = read_spans(parts, spans, REVISIT_SCHEMA)
    places = _places_of_originals(revisits, entries, parts)
    by_shard: dict[str, dict[int, list[Revisit]]] = defaultdict(lambda: defaultdict(list))
    for batch in revisits.to_batches(2**16):
        for row in batch.to_pylist():
            if place := next(filter(None, (places.get(row[key]) for key in _KEYS)), None):
                by_shard[place[0]][place[1]].append(Revisit(**row))
    return [revisiting(shard, by_shard[shard.uri]) for shard in shards if shard.uri in by_shard]


def _places_of_originals(revisits: pa.Table, entries: list[Done], parts: Store) -> dict[int, tuple[str, int]]:
    """For each key that a revisit has, the shard and offset of the first record with it."""
    sought = pa.concat_arrays([revisits[key].combine_chunks() for key in _KEYS]).unique()
    places: dict[int, tuple[str, int]] = {}
    for originals in _originals(entries, parts):
        for key in _KEYS:
            found = originals.filter(pc.is_in(originals[key], sought))
            for value, offset, number in zip(
                *found.select([key, "offset", "entry"]).to_pydict().values(), strict=True
            ):
                places.setdefault(value, (entries[number].uri, offset))
    places.pop(0, None)  # It stands for no key.
    return places


def _originals(entries: list[Done], parts: Store) -> Iterator[pa.Table]:
    """A partition at a time, with the number of each row's entry."""
    numbers = {
        span: number for number, entry in enumerate(entries) for span in entry.spans.get(ORIGINALS, ())
    }
    for spans in filter(None, partitions_of(entries, ORIGINALS)):
        owners = pa.chunked_array(pa.repeat(numbers[span], span.stop - span.start) for span in spans)
        yield read_spans(parts, spans, ORIGINAL_SCHEMA).append_column("entry", owners)
