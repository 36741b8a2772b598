"""A harvest's tables, opened for SQL. DuckDB keeps to a memory limit, and goes on on disk past it."""

import glob
import json
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any
from urllib.parse import quote

import duckdb
from duckdb.func import ARROW

from ibex.engine import Result, open_result
from ibex.engine.folder import JobFolder
from ibex.engine.resume.journal import Journal
from ibex.entities import FACT_TYPES
from ibex.errors import IbexError, UsageError
from ibex.stats.table import Row, Scope
from ibex.userfiles import FilePath, utf8_path

MEMORY_LIMIT = "1GB"
# Each thread needs its share of the memory limit.
MAX_THREADS = 4
_BATCH_ROWS = 8192
_SQL_TYPES = {list[str]: "VARCHAR[]", str: "VARCHAR", int: "BIGINT", bool: "BOOLEAN"}


class OlderAttributes(UserWarning):
    """A folder was harvested after its attributes were extracted."""


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass(frozen=True)
class Ranking:
    """The most frequent keys, of `length` different ones in `total` rows."""

    counts: dict[str, int]
    length: int
    total: int

    def rows(self) -> Iterator[tuple[str, int, float]]:
        return ((key, count, count / self.total) for key, count in self.counts.items())


class Database:
    """The result of any job. Methods that name a table return SQL for it."""

    def __init__(self, result: Result, connection: duckdb.DuckDBPyConnection, root: str) -> None:
        self.result = result
        self._root = root
        self._connection = connection
        self._files = cache(result.files)
        self._functions: set[str] = set()

    def table(self, name: str) -> str:
        return self._parquet(self._files(name))

    def _parquet(self, paths: Iterable[str]) -> str:
        inside = (path.removeprefix(self.result.store.root) for path in paths)
        listed = ", ".join(quoted(glob.escape(self._root + path)) for path in inside)
        return f"read_parquet([{listed}], hive_partitioning = false)"

    @staticmethod
    def among(values: Iterable[str]) -> str:
        """SQL to follow IN. One JSON text loads far faster than a list of as many literals."""
        return f"""(SELECT unnest(from_json({quoted(json.dumps(list(values)))}, '["VARCHAR"]')))"""

    @staticmethod
    def pairs(numbers: Mapping[str, int]) -> str:
        """SQL for a table with the columns `key` and `value`."""
        text = quoted(json.dumps([{"key": key, "value": value} for key, value in numbers.items()]))
        shape = '[{"key": "VARCHAR", "value": "INT"}]'
        return f"(SELECT unnest(from_json({text}, '{shape}'), recursive := true))"

    def rows(self, query: str) -> list[Row]:
        with ThreadPoolExecutor(1) as pool:
            return _wait(self._connection, pool.submit(lambda: self._connection.execute(query).fetchall()))

    def mapping(self, query: str) -> dict[str, Any]:
        """Two columns as a dict. Of rows with one key, the last wins."""
        return {row[0]: row[1] for row in self.rows(query)}

    def stream(self, query: str) -> Iterator[Row]:
        return chain.from_iterable(self.batches(query))

    def batches(self, query: str, size: int = _BATCH_ROWS) -> Iterator[list[Row]]:
        with self._connection.cursor() as cursor, ThreadPoolExecutor(1) as pool:
            batch = _wait(cursor, pool.submit(lambda: cursor.execute(query).fetchmany(size)))
            while batch:
                yield batch
                batch = _wait(cursor, pool.submit(cursor.fetchmany, size))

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

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        """Make a function from one Arrow array of text to another callable from SQL."""
        if name not in self._functions:
            text = duckdb.string_type()
            self._connection.create_function(name, function, [text], text, type=ARROW)
            self._functions.add(name)


class Harvest(Database):
    def __init__(
        self, result: Result, types: list[str], connection: duckdb.DuckDBPyConnection, root: str
    ) -> None:
        super().__init__(result, connection, root)
        self.types = types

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

    def _of_type(self, table: str, id_type: str) -> str:
        folder = f"{self.result.path(table)}/type={quote(id_type, safe='')}/"
        return self._parquet(path for path in self._files(table) if path.startswith(folder))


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
    with _connect(result) as (connection, root):
        yield Harvest(result, types, connection, root)


@contextmanager
def open_database(folder: FilePath, job: str) -> Iterator[Database]:
    result = open_result(folder, job)
    with _connect(result) as (connection, root):
        yield Database(result, connection, root)


@contextmanager
def _connect(result: Result) -> Iterator[tuple[duckdb.DuckDBPyConnection, str]]:
    """A connection, and the result's folder as DuckDB can spell it."""
    with tempfile.TemporaryDirectory(prefix="ibex-") as scratch, utf8_path(str(result.store)) as root:
        config: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": scratch,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        try:
            with duckdb.connect(config=config) as connection:
                connection.execute("SET enable_progress_bar = false")
                connection.execute(f"SET threads = least(current_setting('threads'), {MAX_THREADS})")
                if not result.store.is_local:
                    connection.register_filesystem(result.filesystem)
                yield connection, root
        except duckdb.Error as error:  # A damaged Parquet page raises the base class itself.
            raise IbexError(f"cannot read {result.store}: {str(error).splitlines()[0]}") from error


def _is_older(attributes: Result, harvest: Result) -> bool:
    """A later harvest of the very same inputs leaves them up to date."""
    if attributes.record["process"]["time"] >= harvest.record["process"]["time"]:
        return False
    return not (harvested := _inputs(harvest)) or harvested != _inputs(attributes)


def _inputs(result: Result) -> set[tuple[str, str, str]]:
    journal = Journal(JobFolder(result.store, result.record["job"]))
    entries = (entry for name in result.record.get("journal", ()) for entry in journal.read(name))
    return {(each.uri, each.version, each.chosen) for each in entries}


def _wait(connection: duckdb.DuckDBPyConnection, work: Future[list[Row]]) -> list[Row]:
    """DuckDB may not notice a Ctrl-C until its query ends, so the main thread only waits."""
    try:
        return work.result()
    except KeyboardInterrupt:
        connection.interrupt()
        raise


def chosen_types(result: Result, id_type: str | None) -> list[str]:
    types = list(result.settings["types"])
    chosen = types if id_type is None else [name.strip().lower() for name in id_type.split(",")]
    for name in chosen:
        if name not in types:
            raise UsageError(f"{result.store} has no type {name!r}; it was harvested for {', '.join(types)}")
    return [name for name in types if name in chosen]
