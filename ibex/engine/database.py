"""A job's tables, opened for SQL. DuckDB keeps to a memory limit, and goes on on disk past it."""

import glob
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any, Self

import duckdb
from duckdb.func import ARROW

from ibex.engine.result import Result
from ibex.errors import IbexError
from ibex.userfiles import utf8_path

Row = tuple[Any, ...]

MEMORY_LIMIT = "1GB"
# Each thread needs its share of the memory limit.
MAX_THREADS = 4
_BATCH_ROWS = 8192


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Database:
    """The result of any job. Methods that name a table return SQL for it."""

    def __init__(self, result: Result, connection: duckdb.DuckDBPyConnection, root: str) -> None:
        self.result = result
        self._root = root  # The result's folder, as DuckDB can spell it.
        self._connection = connection
        self._files = cache(result.files)
        self._functions: set[str] = set()

    @classmethod
    @contextmanager
    def opened(cls, result: Result) -> Iterator[Self]:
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
                    yield cls(result, connection, root)
            except duckdb.Error as error:  # A damaged Parquet page raises the base class itself.
                raise IbexError(f"cannot read {result.store}: {str(error).splitlines()[0]}") from error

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

    def define(self, name: str, function: Callable[[Any], Any]) -> None:
        """Make a function from one Arrow array of text to another callable from SQL."""
        if name not in self._functions:
            text = duckdb.string_type()
            self._connection.create_function(name, function, [text], text, type=ARROW)
            self._functions.add(name)


def _wait(connection: duckdb.DuckDBPyConnection, work: Future[list[Row]]) -> list[Row]:
    """DuckDB may not notice a Ctrl-C until its query ends, so the main thread only waits."""
    try:
        return work.result()
    except KeyboardInterrupt:
        connection.interrupt()
        raise
