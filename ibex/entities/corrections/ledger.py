"""A harvest's corrections and digests, in one file of its folder that no run replaces."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ibex.engine.folder import JobFolder
from ibex.engine.resume.fingerprint import digest
from ibex.engine.store import storage_errors
from ibex.entities.corrections import FILE
from ibex.entities.corrections.forgotten import Forgotten
from ibex.entities.summary import shown_id
from ibex.errors import IbexError
from ibex.support.format_numbers import require_format

FORMAT = 1
Key = tuple[str, str]


class Correction(NamedTuple):
    name: str | None  # None if the user knows only that the harvest's name is wrong.
    time: str
    is_withdrawn: bool = False  # It is kept, so that no merge brings back the one that it undid.


@dataclass(frozen=True)
class Ledger:
    """The engine's `Edits` for a harvest."""

    folder: JobFolder
    entries: Mapping[Key, Correction] = field(default_factory=dict)
    forgotten: Forgotten = field(default_factory=Forgotten)
    # The harvest's own name and confidence, for tables that still show a withdrawn correction. Never stored.
    restored: Mapping[Key, tuple[str | None, float | None]] = field(default_factory=dict)

    @cached_property
    def names(self) -> dict[Key, Correction]:
        """The corrections that hold."""
        return {key: each for key, each in self.entries.items() if not each.is_withdrawn}

    @classmethod
    def of(cls, folder: JobFolder) -> Ledger:
        file = folder.out / FILE
        try:
            with storage_errors(file, "read"):
                content = file.read_json()
            if content is None:
                return cls(folder)
            require_format(file, content["format"], FORMAT, "upgrade ibex, or use another folder")
            names = {(kind, each): Correction(*rest) for kind, each, *rest in content["names"]}
            return cls(folder, names, Forgotten([content["forgotten"]]))
        except (ValueError, KeyError, TypeError) as error:
            raise IbexError(f"{file} is damaged: restore it, or use another folder") from error

    def save(self) -> None:
        content = {"tool": "ibex", "format": FORMAT, **self._content}
        (self.folder.out / FILE).write_json(content, self.folder.scratch, durable=True)

    @cached_property
    def _content(self) -> dict[str, Any]:
        names = [[*key, *each[: 2 + each.is_withdrawn]] for key, each in sorted(self.entries.items())]
        return {"names": names, "forgotten": self.forgotten.stored()}

    @cached_property
    def digest(self) -> str:
        return digest(self._content)

    @property
    def eraser(self) -> Forgotten | None:
        return self.forgotten or None

    def without_forgotten(self) -> Ledger:
        if not self.forgotten:
            return self
        keys = list(self.entries)
        held = self.forgotten.phrases.found_in([each.name or "" for each in self.entries.values()])
        # Without a name, or the one that the user has overruled would come back.
        names = {**self.entries} | {keys[n]: self.entries[keys[n]]._replace(name=None) for n in held}
        for kind, ids in self._ids.items():
            for position in self.forgotten.are_forgotten(kind, ids).nonzero()[0]:
                del names[kind, ids[position]]
        return replace(self, entries=names)

    def without_type(self, kind: str) -> Ledger:
        return replace(self, entries={key: each for key, each in self.entries.items() if key[0] != kind})

    @cached_property
    def _ids(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for kind, identifier in sorted(self.entries):
            ids.setdefault(kind, []).append(identifier)
        return ids

    def _between(self, kind: str, first: str, last: str) -> list[str]:
        ids = self._ids.get(kind, [])
        return ids[bisect_left(ids, first) : bisect_left(ids, last + "\0")]

    def touches(self, table: str, partition: str, first: str, last: str) -> bool:
        return table == "entities" and bool(self._between(partition, first, last))

    @cached_property
    def _cells(self) -> dict[Key, tuple[str | None, float | None]]:
        given = {key: (each.name, 1.0 if each.name else None) for key, each in self.names.items()}
        return {**self.restored, **given}

    def edited(self, table: str, partition: str, rows: pa.Table) -> pa.Table:
        if table != "entities" or not len(rows):
            return rows
        ids = self._between(partition, rows["id"][0].as_py(), rows["id"][-1].as_py())
        ids = [each for each in ids if (partition, each) in self._cells]
        places = pc.index_in(rows["id"], pa.array(ids, rows["id"].type))
        edited = rows
        for place, column in enumerate(("name", "confidence")):
            values = [self._cells[partition, each][place] for each in ids]
            given = pa.array(values, rows[column].type).take(places)
            number = rows.schema.get_field_index(column)
            edited = edited.set_column(number, column, pc.if_else(places.is_valid(), given, rows[column]))
        return rows if edited.equals(rows) else edited


def merged(own: Ledger, others: Iterable[Ledger]) -> tuple[Ledger, list[str]]:
    """All that they hold, for the folder of `own`, and a line for each conflict. The later name wins."""
    ledgers = [own, *others]
    forgotten = Forgotten([each.forgotten.stored() for each in ledgers])
    given: dict[Key, list[tuple[Correction, JobFolder]]] = {}
    for ledger in ledgers:
        for key, correction in replace(ledger, forgotten=forgotten).without_forgotten().entries.items():
            given.setdefault(key, []).append((correction, ledger.folder))
    names, conflicts = {}, []
    for key, rivals in sorted(given.items()):
        winner = max(rivals, key=lambda rival: (rival[0].time, rival[0].name or ""))
        names[key] = winner[0]
        losers = [each for each in rivals if each[0].name != winner[0].name and not each[0].is_withdrawn]
        if losers and not winner[0].is_withdrawn:
            conflicts.append(
                f"{key[0]} {shown_id(key[1])} was corrected to {_sources(losers)} and later to "
                f"{_sources([winner])}, which holds"
            )
    return Ledger(own.folder, names, forgotten), conflicts


def _sources(rivals: Sequence[tuple[Correction, JobFolder]]) -> str:
    return ", ".join(
        f"{repr(each.name) if each.name else 'no name'} in {folder.out}" for each, folder in rivals
    )
