"""A harvest as reports, look-ups and exports read it: some of its types, and the attributes beside it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from ibex.engine import Result, open_result
from ibex.engine.folder import JobFolder
from ibex.engine.resume.journal import Journal
from ibex.entities import StoredHarvest
from ibex.errors import IbexError, UsageError
from ibex.stats.table import Scope
from ibex.userfiles import FilePath


class OlderAttributes(UserWarning):
    """A folder was harvested after its attributes were extracted."""


@dataclass(frozen=True)
class Ranking:
    """The most frequent keys, of `length` different ones in `total` rows."""

    counts: dict[str, int]
    length: int
    total: int

    def rows(self) -> Iterator[tuple[str, int, float]]:
        return ((key, count, count / self.total) for key, count in self.counts.items())


class Harvest(StoredHarvest):
    def ranking(self, keys: str, scope: Scope) -> Ranking:
        """Count the rows of a query by their `key`, if they have one. Equal counts go alphabetically."""
        self.rows(
            f"CREATE OR REPLACE TEMP TABLE counts AS SELECT key, count(*) AS n FROM ({keys}) GROUP BY key"
        )
        ranked = f"key IS NOT NULL AND n >= {scope.least}"
        head = self.mapping(f"FROM counts WHERE {ranked} ORDER BY n DESC, key LIMIT {scope.limit}")
        [(length, total)] = self.rows(f"SELECT count(*) FILTER ({ranked}), coalesce(sum(n), 0) FROM counts")
        self.rows("DROP TABLE counts")
        return Ranking(head, length, total)

    @cached_property
    def attributes(self) -> str | None:
        """The table that `ibex attributes extract` put in the same folder, if it did."""
        if not (self.result.store / "attributes").exists():
            return None
        try:
            result = open_result(str(self.result.store), "attributes")
        except UsageError:  # The folder of that name is the user's own.
            return None
        if _is_older(result, self.result):
            warnings.warn(
                f"the attributes in {result.store} are older than its harvest, so they may lack its newer "
                "pages and values: run `ibex attributes extract` again",
                OlderAttributes,
                stacklevel=1,
            )
        return self._parquet(result.files("attributes"))


@contextmanager
def open_harvest(folder: FilePath, id_type: str | None = None) -> Iterator[Harvest]:
    """Open a finished harvest that holds something, or only the types in `id_type`, such as "isbn,gtin"."""
    result = open_result(folder, "harvest")
    types = chosen_types(result, id_type)
    if not any(result.record["rows"]["entities"].values()) and not result.has("offers"):
        raise IbexError(
            f"the harvest in {result.store} is empty: no identifiers ({', '.join(result.settings['types'])}) "
            f"were found (pages read: {result.record['pages']:,})"
        )
    with Harvest.opened(result) as harvest:
        harvest.types = types
        yield harvest


def _is_older(attributes: Result, harvest: Result) -> bool:
    """A later harvest of the very same inputs leaves them up to date."""
    if attributes.record["process"]["time"] >= harvest.record["process"]["time"]:
        return False
    return not (harvested := _inputs(harvest)) or harvested != _inputs(attributes)


def _inputs(result: Result) -> set[tuple[str, str, str]]:
    journal = Journal(JobFolder(result.store, result.record["job"]))
    entries = (entry for name in result.record.get("journal", ()) for entry in journal.read(name))
    return {(each.uri, each.version, each.chosen) for each in entries}


def chosen_types(result: Result, id_type: str | None) -> list[str]:
    types = list(result.settings["types"])
    chosen = types if id_type is None else [name.strip().lower() for name in id_type.split(",")]
    for name in chosen:
        if name not in types:
            raise UsageError(f"{result.store} has no type {name!r}; it was harvested for {', '.join(types)}")
    return [name for name in types if name in chosen]
