"""The output folder: ours alone, and used by one crawl at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ibex.crawl.storage.state import State, open_state
from ibex.engine.folder import JobFolder
from ibex.engine.store import Store, storage_errors
from ibex.errors import IbexError, UsageError

JOB = "crawl"
PROBLEMS_FILE = f"problems/{JOB}.jsonl"
_OUR_NAMES = ("archives", "links", "pages", "problems", "run.json")


def state_path(out: Path) -> Path:
    return out / "state" / "crawl.sqlite"


@contextmanager
def open_folder(out: Path) -> Iterator[State]:
    folder, path = JobFolder(Store.at(out), JOB), state_path(out)
    with storage_errors(folder.out, "write to", UsageError):
        folder.refuse_file()
        if not path.exists():
            for taken in (out / name for name in _OUR_NAMES):
                if taken.is_file() or (taken.is_dir() and any(taken.iterdir())):
                    raise UsageError(
                        f"{taken} is in the way, and is no part of a crawl: move it, or use another --out"
                    )
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with storage_errors(folder.out, "write to"), folder.locked(), open_state(path) as state:
            yield state
    except sqlite3.DatabaseError as error:
        raise IbexError(f"{path}: {error}; the finished archives are whole") from error
