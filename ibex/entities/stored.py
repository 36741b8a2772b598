"""A finished harvest, opened for SQL."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ibex.engine import Database, open_result
from ibex.engine.folder import JobFolder
from ibex.entities.facts.columns import FACT_TYPES
from ibex.ids import ALL, IdType, load_types, readings
from ibex.userfiles import FilePath

if TYPE_CHECKING:
    from ibex.entities.corrections.ledger import Correction

Key = tuple[str, str]  # A type and a canonical ID.
Row = dict[str, Any]

_SQL_TYPES = {list[str]: "VARCHAR[]", str: "VARCHAR", int: "BIGINT", bool: "BOOLEAN"}


class StoredHarvest(Database):
    @cached_property
    def types(self) -> list[str]:
        """Those that have tables."""
        return [
            kind for kind in self.result.settings["types"] if kind in self.result.record["rows"]["entities"]
        ]

    def count(self, id_type: str) -> int:
        return self.result.record["rows"]["entities"][id_type]

    def entities(self, id_type: str) -> str:
        table = self._of_type("entities", id_type)
        nulls = "".join(f", NULL::{_SQL_TYPES[FACT_TYPES[name]]} AS {name}" for name in self._missing_facts)
        return f"(SELECT *{nulls} FROM {table})" if nulls else table

    @cached_property
    def _missing_facts(self) -> list[str]:
        """An earlier release wrote fewer."""
        columns = self.mapping(f"DESCRIBE FROM {self._parquet(self._files('entities')[:1])}")
        return [name for name in FACT_TYPES if name not in columns]

    def mentions(self, id_type: str) -> str:
        return self._of_type("mentions", id_type)

    def _of_type(self, table: str, id_type: str) -> str:
        folder = f"{self.result.path(table)}/type={quote(id_type, safe='')}/"
        return self._parquet(path for path in self._files(table) if path.startswith(folder))

    @cached_property
    def installed(self) -> Mapping[str, IdType]:
        """A harvest may be a stranger's, so no file that it names is ever run."""
        return load_types(ALL)

    @cached_property
    def corrections(self) -> Mapping[Key, "Correction"]:
        from ibex.entities.corrections.ledger import Ledger  # Slow to load, and reports need none.

        return Ledger.of(JobFolder(self.result.store, "harvest")).names

    def readings(self, text: str) -> list[Key]:
        """What a text can be read as, the longest first: a DOI may hold an ISBN."""
        return sorted(readings(text, self.installed, self.types), key=lambda key: -len(key[1]))

    def rows_of(self, table: str, keys: Iterable[Key]) -> dict[Key, list[Row]]:
        """The rows of each of the identifiers that has any. Candidates come in the order of their places."""
        wanted, found = defaultdict[str, set[str]](set), dict[Key, list[Row]]()
        for kind, identifier in keys:
            wanted[kind].add(identifier)
        for kind in filter(wanted.__contains__, self.types):
            query = f"FROM {self._of_type(table, kind)} WHERE id IN {self.among(wanted[kind])} ORDER BY ALL"
            for row in self._records(query):
                found.setdefault((kind, row["id"]), []).append(row)
        return found

    def count_nameless(self) -> int:
        return self.rows(f"SELECT count(*) - count(name) FROM {self.table('entities')}")[0][0]

    def random_entities(self, kind: str, size: int, chance: random.Random) -> list[Row]:
        positions = chance.sample(range(self.count(kind)), min(size, self.count(kind)))
        numbered = f"SELECT id, name, url, row_number() OVER () - 1 AS n FROM {self.entities(kind)}"
        rows = list(
            self._records(
                f"FROM ({numbered}) WHERE n::VARCHAR IN {self.among(map(str, positions))} ORDER BY n"
            )
        )
        chance.shuffle(rows)
        return rows

    def _records(self, query: str) -> Iterator[Row]:
        return (row for (row,) in self.stream(f"SELECT record FROM ({query}) record"))


def stored_harvest(folder: FilePath) -> AbstractContextManager[StoredHarvest]:
    return StoredHarvest.opened(open_result(folder, "harvest"))
