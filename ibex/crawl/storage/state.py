"""The SQLite database from which a crawl continues."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from ibex.support.format_numbers import require_format

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (facts BLOB);
INSERT INTO facts VALUES ('{{"counters": {{}}}}');
CREATE TABLE sites (site TEXT PRIMARY KEY, domain TEXT) WITHOUT ROWID;
CREATE INDEX domains ON sites (domain);
CREATE TABLE seed_hosts (host TEXT, site TEXT, private INT, PRIMARY KEY (host, site)) WITHOUT ROWID;

-- Every URL ever seen. In the order of their text, the links of one page lie close together.
CREATE TABLE urls (
    url TEXT PRIMARY KEY, kind INT, depth INT, cash REAL, redirects INT, tries INT, host INT, state INT
) WITHOUT ROWID;
CREATE INDEX waiting ON urls (host, cash DESC) WHERE state = 0;
CREATE TABLE spellings (sorted TEXT PRIMARY KEY, url TEXT) WITHOUT ROWID;
CREATE TABLE hosts (id INTEGER PRIMARY KEY, name TEXT UNIQUE, best_cash REAL, ready_at REAL DEFAULT 0);
CREATE INDEX hosts_with_work ON hosts (best_cash DESC) WHERE best_cash IS NOT NULL;
CREATE TABLE robots (origin TEXT PRIMARY KEY, fetched REAL, text TEXT);

-- The last answer for each URL. Its links reach the frontier later, in the order of `id`.
CREATE TABLE visits (
    id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT UNIQUE, status INT, outcome TEXT, date TEXT,
    media_type TEXT, digest TEXT, etag TEXT, modified TEXT, archive TEXT, offset INT, links BLOB
);
CREATE TABLE contents (
    digest TEXT PRIMARY KEY, url TEXT, date TEXT, record_id TEXT, archive TEXT, offset INT
) WITHOUT ROWID;
CREATE TABLE lookalikes (key BLOB PRIMARY KEY, pages INT, first_depth INT) WITHOUT ROWID;
CREATE TABLE archives (name TEXT PRIMARY KEY, size INT, pages INT);
CREATE TABLE problems (url TEXT PRIMARY KEY, kind TEXT, cause TEXT, is_seed INT) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Apart, since a state of format 1 may lack it.
_REVISITS = "CREATE TABLE IF NOT EXISTS revisits (url TEXT, digest TEXT, archive TEXT, offset INT)"


class State:
    """`facts` and `counters` are saved with every transaction, so they always agree with the tables."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self.db = db
        # With one process there is no need for the shared memory that network file systems lack.
        self.db.execute("PRAGMA locking_mode = EXCLUSIVE")
        [(version,)] = self.db.execute("PRAGMA user_version")
        require_format(path, version or FORMAT, FORMAT)  # A new database has 0.
        self.db.executescript(
            # Small pages, as links that scatter over a large frontier each rewrite one.
            "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 32768;"
        )
        if version == 0:
            self.db.executescript(_SCHEMA)
        self.db.executescript(_REVISITS)
        self.facts: dict[str, Any] = orjson.loads(self.db.execute("SELECT facts FROM facts").fetchone()[0])
        self.counters: Counter[str] = Counter(self.facts["counters"])
        self.facts["counters"] = self.counters
        self._failure: Exception | None = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Never `await` inside one: all tasks share the connection."""
        if self._failure:
            # What is in memory is ahead of the disk now, and must never be saved.
            raise self._failure
        self.db.execute("BEGIN")
        try:
            with self.db:
                yield
                self.db.execute("UPDATE facts SET facts = ?", (orjson.dumps(self.facts),))
        except Exception as error:
            self._failure = error
            raise

    def report(self, url: str, kind: str, cause: str, is_seed: bool = False) -> None:
        self.db.execute("REPLACE INTO problems VALUES (?, ?, ?, ?)", (url, kind, cause, is_seed))


@contextmanager
def open_state(path: Path) -> Iterator[State]:
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        yield State(db, path)
