"""The output folder: ours alone, and used by one crawl at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ibex.crawl.state import State
from ibex.engine.lock import locked
from ibex.engine.store import Store
from ibex.errors import IbexError, UsageError

_OUR_NAMES = ("archives", "links", "pages", "problems", "run.json")


def state_path(out: Path) -> Path:
    return out / "state" / "crawl.sqlite"


@contextmanager
def open_folder(out: Path) -> Iterator[State]:
    path = state_path(out)
    try:
        if not path.exists():
            for taken in (out / name for name in _OUR_NAMES):
                if taken.is_file() or (taken.is_dir() and any(taken.iterdir())):
                    raise UsageError(
                        f"{taken} is in the way, and is no part of a crawl; choose another --out"
                    )
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write to {out}: {error.strerror}") from error
    try:
        with locked(Store.at(path.with_suffix(".lock")), "crawl", Store.at(out)):
            state = State(path)
            with closing(state.db):
                yield state
    except sqlite3.DatabaseError as error:
        raise IbexError(f"{path}: {error}; the finished archives are whole") from error
    except OSError as error:
        cause = f"{error.filename or out}: {error.strerror}"
        raise IbexError(f"{cause}; once that is mended, the same command continues") from error
