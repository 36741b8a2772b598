"""The digests of what a harvest has forgotten, and how rows are cleared of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ibex.engine.masking import is_local_archive
from ibex.engine.resume.fingerprint import digest
from ibex.entities.corrections.digests import Digests
from ibex.entities.corrections.phrases import Phrases, clue_to
from ibex.entities.corrections.traces import Traces
from ibex.entities.facts.columns import FACT_TYPES
from ibex.entities.facts.record import decoded, encoded
from ibex.entities.offers import erasing as offers
from ibex.entities.schemas import text_hash

_MASKED = ("url", "shard", "uri", "cause")
_FACT_TEXTS = [name for name, kind in FACT_TYPES.items() if kind in (str, list[str])]
_AT_ONCE = 8_192  # Texts. Their words take far more memory than they do.


class Forgotten:
    """The engine's `Eraser` for a harvest."""

    columns = frozenset(
        {"id", "name", "place", "entity", "family", "key", "score", *_MASKED, *offers.COLUMNS}
        | {"facts", *_FACT_TEXTS}
    )

    def __init__(self, stored: Sequence[Mapping[str, Any]] = ()) -> None:
        def union(field: str) -> list[Any]:
            return [item for each in stored for item in each[field]]

        self._ids = Digests(union("ids"))
        # An identifier's own text and a person's full name go wherever they stand.
        self.phrases = Phrases(union("phrases"), union("phrase_lengths"))
        # A title may be another edition's too, so it goes only where it is a losing candidate.
        self.shared_names = Phrases(union("shared_names"), union("shared_name_lengths"))
        self.digest = digest(self.stored())
        self._clue: str | None = None

    def __bool__(self) -> bool:
        return bool(self._ids)

    def stored(self) -> dict[str, list[Any]]:
        return {
            "ids": self._ids.entries(),
            "phrases": self.phrases.digests.entries(),
            "phrase_lengths": sorted(self.phrases.lengths),
            "shared_names": self.shared_names.digests.entries(),
            "shared_name_lengths": sorted(self.shared_names.lengths),
        }

    def extended(self, keys: Iterable[tuple[str, str]], traces: Traces) -> Forgotten:
        """For rows that this one has erased already: the result looks only for the new traces in them."""
        more = Forgotten([self.stored()])
        for kind, identifier in keys:
            entity = int(_entities(kind, [identifier])[0])
            more._ids.add(entity, entity.to_bytes(8))
        for phrase in traces.phrases:
            more.phrases.add(phrase)
        for name in traces.shared_names:
            more.shared_names.add(name)
        more.digest, more._clue = digest(more.stored()), clue_to(traces.phrases | traces.shared_names)
        return more

    def are_forgotten(self, kind: str, ids: Sequence[str]) -> np.ndarray:
        return self._are_forgotten(_entities(kind, ids))

    def erased_text(self, text: str) -> str:
        return self.phrases.masked(text)

    def erased_part(self, part: str, rows: pa.Table) -> pa.Table:
        if part == "offers":
            rows = _with_nulls(rows, self._are_its_offers(rows), rows.column_names)
        if "entity" in rows.column_names:
            is_own = self._are_forgotten(_numbers(rows["entity"]))
            is_erased = is_own | self._has_its_name(rows, is_own) if part == "candidates" else is_own
            rows = _with_nulls(rows, is_erased, rows.column_names)
        # This column holds the bare hash of an identifier with the same candidate.
        if "family" in rows.column_names and (is_its := self._are_forgotten(_numbers(rows["family"]))).any():
            rows = _with(rows, "family", pc.if_else(is_its, rows["entity"], rows["family"]))
        if "facts" in rows.column_names:
            suspects = {
                *self._matching(rows["facts"], self.phrases),
                *self._matching(rows["facts"], self.shared_names),
            }
            cleared = {text: encoded(self._cleared(decoded(text))) for text in suspects}
            rows = _replaced(rows, "facts", {old: new for old, new in cleared.items() if old != new})
        return self._masked(rows)

    def erased_table(self, table: str, partition: str, rows: pa.Table) -> pa.Table:
        if table == "offers":
            is_its = self._are_its_offers(rows)
            return self._masked(rows.filter(~is_its) if is_its.any() else rows)
        ids = rows["id"].combine_chunks().dictionary_encode()
        is_erased = self.are_forgotten(partition, ids.dictionary.to_pylist())[ids.indices.to_numpy()]
        if table == "entities":
            columns = [column for column in ("name", "confidence") if column in rows.column_names]
            rows = _with_nulls(rows, self._holds(rows["name"], self.phrases), columns)
            for column in set(_FACT_TEXTS).intersection(rows.column_names):
                rows = self._without_in_facts(rows, column)
        elif table == "candidates":
            is_loser = rows["place"].to_numpy() > 1
            is_erased |= self._holds(rows["name"], self.phrases)
            is_erased |= self._holds(rows["name"], self.shared_names, whole=True) & is_loser
        return self._masked(rows.filter(~is_erased) if is_erased.any() else rows)

    def _are_its_offers(self, rows: pa.Table) -> np.ndarray:
        return offers.forgotten_offers(
            rows, self.are_forgotten, lambda texts: self._holds(texts, self.phrases)
        )

    def _cleared(self, facts: Mapping[str, Any]) -> dict[str, Any]:
        """An author goes, and the other authors stay."""
        kept = dict(facts)
        for field in (field for field in _FACT_TEXTS if facts.get(field)):
            values = facts[field] if isinstance(facts[field], list) else [facts[field]]
            erased = set(self.phrases.found_in(values))
            erased.update(self.shared_names.found_in(values, whole=True) if field == "aliases" else ())
            if len(erased) == len(values):
                del kept[field]
            elif erased:
                kept[field] = [value for position, value in enumerate(values) if position not in erased]
        return kept

    def _without_in_facts(self, rows: pa.Table, column: str) -> pa.Table:
        values = rows[column]
        if not pa.types.is_list(values.type):
            return _with_nulls(rows, self._holds(values, self.phrases), [column])
        members = pc.list_flatten(values)
        is_erased = self._holds(members, self.phrases)
        if column == "aliases":
            is_erased |= self._holds(members, self.shared_names, whole=True)
        if not is_erased.any():
            return rows
        lists = values.to_pylist()
        for position in np.unique(pc.list_parent_indices(values.combine_chunks()).to_numpy()[is_erased]):
            lists[position] = self._cleared({column: lists[position]}).get(column)
        return _with(rows, column, pa.array(lists, values.type))

    def _are_forgotten(self, entities: np.ndarray) -> np.ndarray:
        result = np.zeros(len(entities), bool)
        for position in self._ids.suspects(entities):
            entity = int(entities[position])
            result[position] = self._ids.holds(entity, entity.to_bytes(8))
        return result

    def _has_its_name(self, rows: pa.Table, is_own: np.ndarray) -> np.ndarray:
        is_shared = self._holds(rows["name"], self.shared_names, whole=True)
        if is_own.any() or is_shared.any():
            frame = pd.DataFrame({column: _numbers(rows[column]) for column in ("entity", "key", "score")})
            frame["url"] = _numbers(pc.index_in(rows["url"], rows["url"].unique()))
            is_best = frame["score"] == frame.groupby(["entity", "url"])["score"].transform("max")
            # A page that is read later may give it a name that has no digest.
            frame["names_it"] = is_own & is_best & (frame["score"] > 0)
            is_shared |= frame.groupby(["key", "url"])["names_it"].transform("any").to_numpy()
            is_shared &= ~is_best.to_numpy()
        return is_shared | self._holds(rows["name"], self.phrases)

    def _masked(self, rows: pa.Table) -> pa.Table:
        for column in (column for column in _MASKED if column in rows.column_names):
            masks = {
                text: masked
                for text in self._matching(rows[column], self.phrases)
                if not (column in ("shard", "uri") and is_local_archive(text))
                if (masked := self.erased_text(text)) != text
            }
            rows = _replaced(rows, column, masks)
        return rows

    def _holds(self, column: pa.ChunkedArray, phrases: Phrases, whole: bool = False) -> np.ndarray:
        return pc.is_in(column, pa.array(self._matching(column, phrases, whole), column.type)).to_numpy()

    def _matching(self, column: pa.ChunkedArray, phrases: Phrases, whole: bool = False) -> list[str]:
        if not phrases.digests:
            return []
        distinct, found = column.unique().drop_null(), []
        if self._clue:
            distinct = distinct.filter(pc.match_substring_regex(distinct, self._clue))
        for start in range(0, len(distinct), _AT_ONCE):
            texts = distinct[start : start + _AT_ONCE].to_pylist()
            found += [texts[position] for position in phrases.found_in(texts, whole=whole)]
        return found


def _entities(kind: str, ids: Sequence[str]) -> np.ndarray:
    """As the column `entity` of the stored rows, which is all that a candidate has of its identifier."""
    seed = text_hash(kind)
    hashes = (text_hash(each, seed) for each in ids)
    return np.fromiter(hashes, np.uint64, len(ids))


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    return column.fill_null(0).to_numpy()


def _with(rows: pa.Table, column: str, values: pa.ChunkedArray) -> pa.Table:
    return rows.set_column(rows.schema.get_field_index(column), rows.schema.field(column), values)


def _replaced(rows: pa.Table, column: str, texts: Mapping[str, str]) -> pa.Table:
    if not texts:
        return rows
    old, new = (pa.array(each, rows[column].type) for each in (texts, texts.values()))
    return _with(rows, column, pc.coalesce(new.take(pc.index_in(rows[column], old)), rows[column]))


def _with_nulls(rows: pa.Table, where: np.ndarray, columns: Iterable[str]) -> pa.Table:
    if where.any():
        positions = pa.array(np.arange(len(rows)), mask=where)
        for column in columns:
            rows = _with(rows, column, rows[column].take(positions))
    return rows
