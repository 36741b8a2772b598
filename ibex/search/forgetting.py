"""Takes what a harvest has forgotten out of an index's cards. The pages' text stays."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from ibex.engine.store import Store
from ibex.entities.corrections.forgotten import Forgotten
from ibex.errors import IbexError, UsageError
from ibex.search.entities import FILE
from ibex.search.store.folder import check_files, holding, index_folder, new_generation, read_manifest
from ibex.search.web.masking import masked
from ibex.userfiles import FilePath

_AT_ONCE = 4_096


@contextmanager
def erasing_cards(index: FilePath) -> Iterator[Callable[[Forgotten], int]]:
    """Hold the index. Yields the function that erases, which returns the number of cards that it removed."""
    folder = index_folder(index)
    if read_manifest(folder) is None:
        raise UsageError(f"{folder} holds no index, so nothing was forgotten")
    with holding(folder):
        yield partial(_erase, folder)


def _erase(folder: Path, forgotten: Forgotten) -> int:
    earlier = read_manifest(folder)
    if not (earlier and FILE in earlier.files):
        return 0
    check_files(folder, earlier)
    with new_generation(folder) as manifest:
        vars(manifest).update(vars(replace(earlier, generation=manifest.generation, files={})))
        old, new = folder / earlier.generation, folder / manifest.generation
        for name in earlier.files.keys() - {FILE}:
            Store.at(old / name).share_with(Store.at(new / name))
        shutil.copyfile(old / FILE, new / FILE)
        try:
            with closing(sqlite3.connect(new / FILE)) as database:
                count = _erase_cards(database, forgotten)
                database.commit()
                database.execute("VACUUM")  # Or what was deleted would stay in the file's free space.
        except sqlite3.Error as error:
            raise IbexError(f"cannot erase the cards in {folder}: {error}") from error
    return count


def _erase_cards(database: sqlite3.Connection, forgotten: Forgotten) -> int:
    removed, changed, urls = [], dict[str, Any](), []
    for keys, cards in _columns(database, "SELECT key, CAST(card AS TEXT) FROM cards"):
        pairs = [key.split(" ", 1) for key in keys]
        for kind in {kind for kind, _ in pairs}:
            ids = [identifier for each, identifier in pairs if each == kind]
            removed += [(f"{kind} {ids[n]}",) for n in forgotten.are_forgotten(kind, ids).nonzero()[0]]
        changed |= {keys[n]: orjson.loads(cards[n]) for n in forgotten.phrases.found_in(cards)}
    for (texts,) in _columns(database, "SELECT DISTINCT url FROM mentions"):
        urls += [(forgotten.erased_text(texts[n]), texts[n]) for n in forgotten.phrases.found_in(texts)]
    nameless = [key for (key,) in removed]
    for key, card in changed.items():
        if forgotten.phrases.found_in([card["name"] or ""]):
            card |= {"name": None, "confidence": None}
            nameless.append(key)
        card = masked(card, forgotten.erased_text) | {"id": card["id"]}
        database.execute("UPDATE cards SET card = ? WHERE key = ?", (orjson.dumps(card).decode(), key))
    database.executemany("UPDATE mentions SET url = ? WHERE url = ?", urls)
    database.executemany("DELETE FROM mentions WHERE key = ?", removed)
    database.executemany("DELETE FROM cards WHERE key = ?", removed)
    database.execute(
        "DELETE FROM names WHERE key IN (SELECT value FROM json_each(?))", (orjson.dumps(nameless).decode(),)
    )
    return len(removed)


def _columns(database: sqlite3.Connection, query: str) -> Iterator[list[tuple[str, ...]]]:
    cursor = database.execute(query)
    while rows := cursor.fetchmany(_AT_ONCE):
        yield list(zip(*rows, strict=True))
