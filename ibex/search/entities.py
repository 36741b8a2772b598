"""The entities of a harvest, copied into the index: by ID, by name, and by the pages that mention them."""

import re
import sqlite3
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from ibex.search.text.words import words
from ibex.userfiles import FilePath, utf8_path

if TYPE_CHECKING:
    from pyarrow.dataset import Dataset

FILE = "entities.sqlite"
MOST_NAMESAKES = 1000
_SUBTITLE = re.compile(r": | [-–—|] | \(|, ")
_MODEL = re.compile(r"(?:\S+ ){2,4}?\S*\d\S*(?= )")  # A few words and a number, as in "Swift Runner 41".
_MOST_SUBTITLES = 6
_ARTICLES = ("the", "a", "an")
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE cards (key TEXT PRIMARY KEY, card BLOB) WITHOUT ROWID;
    CREATE TABLE names (name TEXT, pages INTEGER, key TEXT);
    CREATE TABLE mentions (url TEXT, key TEXT, own INTEGER);"""
_INDEXES = """
    CREATE INDEX by_name ON names (name, pages DESC);
    CREATE INDEX by_url ON mentions (url);
    CREATE INDEX by_key ON mentions (key, own DESC);"""
_OF_AN_OFFER = ("price", "currency", "availability", "domain", "date", "url")
_MOST_OFFERS = 5
_NEWEST_OFFERS = f"""
    WITH in_shops AS (
        SELECT *, row_number() OVER (PARTITION BY key, domain ORDER BY date DESC, main DESC, offer) AS age
        FROM offers),
    newest AS (
        SELECT *, row_number() OVER (PARTITION BY key ORDER BY date DESC, domain) AS place
        FROM in_shops WHERE age = 1)
    SELECT key, json_group_array(json(offer)) FROM newest WHERE place <= {_MOST_OFFERS} GROUP BY key"""


def attach(harvest: FilePath, place: Path) -> list[str]:
    """Returns the names of its types."""
    from ibex import engine, stats
    from ibex.engine.store import Store

    result = engine.open_result(harvest, "harvest")
    (place / FILE).unlink(missing_ok=True)
    with (
        closing(sqlite3.connect(place / FILE)) as database,
        tempfile.TemporaryFile("w+", encoding="utf-8", dir=place) as cards,
        utf8_path(str(result.store)) as folder,
    ):
        database.executescript(_TABLES)
        stats.export(harvest, cards, format="jsonl")
        cards.seek(0)
        for line in cards:
            card = orjson.loads(line)
            key, name = f"{card['type']} {card['id']}", card["name"] or ""
            database.execute("INSERT INTO cards VALUES (?, ?)", (key, line))
            for spelling in _spellings(name):
                database.execute("INSERT INTO names VALUES (?, ?, ?)", (spelling, card["pages"], key))
        result = replace(result, store=Store.at(folder))  # As Arrow can spell it.
        for batch in result.dataset("mentions").to_batches(columns=["url", "type", "id", "own"]):
            rows = zip(*batch.to_pydict().values(), strict=True)
            database.executemany("INSERT INTO mentions VALUES (?, ? || ' ' || ?, ?)", rows)
        if result.has("offers"):
            _add_offers(database, result.dataset("offers"))
        database.executescript(_INDEXES)
    return list(result.settings["types"])


def _add_offers(database: sqlite3.Connection, offers: "Dataset") -> None:
    """Each card gets the newest offer of a few shops."""
    database.execute("CREATE TEMP TABLE offers (key, domain, date, main, offer)")
    for batch in offers.to_batches(columns=["type", "id", "main", *_OF_AN_OFFER]):
        rows = (
            (f"{row['type']} {row['id']}", row["domain"], row["date"], row["main"], _offer_json(row))
            for row in batch.to_pylist()
            if row["id"] and row["price"] is not None
        )
        database.executemany("INSERT INTO offers VALUES (?, ?, ?, ?, ?)", rows)
    for key, shown in database.execute(_NEWEST_OFFERS):
        database.execute(
            "UPDATE cards SET card = json_set(card, '$.offers', json(?)) WHERE key = ?", (shown, key)
        )


def _offer_json(row: dict[str, Any]) -> str:
    return orjson.dumps({column: row[column] for column in _OF_AN_OFFER}).decode()


def _spellings(name: str) -> set[str]:
    """The whole name, and its start up to each subtitle or variant, or to the end of its model."""
    ends = [len(name), *(mark.start() for mark in _SUBTITLE.finditer(name))]
    ends = ends[: 1 + _MOST_SUBTITLES] + ([model.end()] if (model := _MODEL.match(name)) else [])
    return {name_key(words(name[:end])) for end in ends} - {""}


def name_key(name: Sequence[str]) -> str:
    from anyascii import anyascii

    return anyascii("".join(name[1:] if name and name[0] in _ARTICLES else name))


class Entities:
    def __init__(self, place: Path) -> None:
        address = f"{(place / FILE).as_uri()}?immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)

    def keys_on(self, urls: Iterable[str]) -> dict[str, bool]:
        """The entities on these pages, and whether a page is about each."""
        query = "SELECT key, own FROM mentions WHERE url = ?"
        return dict(sorted(row for url in urls for row in self._database.execute(query, (url,))))

    def has(self, key: str) -> bool:
        return bool(self._column("1 FROM cards WHERE key = ?", key))

    def named(self, name: str) -> list[str]:
        """Takes a `name_key`. Entities that a page is about come first, and then the best known."""
        best_known = f"SELECT key, pages FROM names WHERE name = ? ORDER BY pages DESC LIMIT {MOST_NAMESAKES}"
        is_own = "SELECT max(own) FROM mentions WHERE mentions.key = known.key"
        return self._column(
            f"key FROM ({best_known}) AS known ORDER BY ({is_own}) DESC, pages DESC, key", name
        )

    def card(self, key: str) -> dict[str, Any]:
        return {"attributes": {}, **orjson.loads(self._column("card FROM cards WHERE key = ?", key)[0])}

    def urls(self, key: str, limit: int) -> list[str]:
        """Pages about the entity come first."""
        return self._column(f"url FROM mentions WHERE key = ? ORDER BY own DESC LIMIT {limit}", key)

    def _column(self, query: str, value: str) -> list[Any]:
        return [row[0] for row in self._database.execute(f"SELECT {query}", (value,))]
