"""The tables of a crawl: pages with their OPIC scores, links with their text, and problems."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
from numpy.typing import NDArray

from ibex.archive import write_superseded
from ibex.crawl.frontier.queue import Follow
from ibex.crawl.storage.folder import PROBLEMS_FILE
from ibex.crawl.storage.recorder import WITH_BODY
from ibex.engine import write_table
from ibex.userfiles import replacing
from ibex.web.opic import Edges, opic

_BATCH_ROWS = 50_000
_TEXT = pa.string()
_PAGES = pa.schema(
    {
        "url": _TEXT,
        "status": pa.int32(),
        "outcome": _TEXT,
        "date": _TEXT,
        "media_type": _TEXT,
        "depth": pa.int32(),
        "digest": _TEXT,
        "stored_as": _TEXT,
        "archive": _TEXT,
        "offset": pa.int64(),
        "opic": pa.float64(),
    }
)
_LINKS = pa.schema(
    {"source": _TEXT, "target": _TEXT, "text": _TEXT, "nofollow": pa.bool_(), "redirect": pa.bool_()}
)
_PAGE_VISITS = "visits JOIN urls USING (url) WHERE kind <= 1 AND outcome != 'sitemap'"


def write_tables(db: sqlite3.Connection, out: Path) -> dict[str, int]:
    """Returns the number of rows in each."""
    # Numbering the pages by the hashes of their URLs takes 8 bytes a page, where a dict takes 200.
    hashes = np.sort(_hashes(url for (url,) in db.execute(f"SELECT url FROM {_PAGE_VISITS}")))
    edges: list[Edges] = []
    links = write_table(out / "links", _links(db, hashes, edges), _LINKS)
    pages = write_table(out / "pages", _pages(db, hashes, opic(len(hashes), edges)), _PAGES)
    _write_problems(db, out / PROBLEMS_FILE)
    write_superseded(out, _superseded(db))
    return {"pages": pages, "links": links}


def _superseded(db: sqlite3.Connection) -> dict[str, list[int]]:
    """The records of each archive that no page has as its body any more, and outdated revisits."""
    outdated = db.execute(
        "SELECT archive, json_group_array(offset) FROM (SELECT archive, offset FROM contents WHERE digest "
        f"NOT IN (SELECT digest FROM visits WHERE outcome IN {WITH_BODY}) "
        "UNION SELECT archive, offset FROM revisits WHERE (url, digest) "
        f"NOT IN (SELECT url, digest FROM visits WHERE outcome IN {WITH_BODY}) "
        "ORDER BY 1, 2) GROUP BY archive"
    )
    return {archive: orjson.loads(offsets) for archive, offsets in outdated}


def _write_problems(db: sqlite3.Connection, path: Path) -> None:
    if not db.execute("SELECT 1 FROM problems").fetchone():
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as draft, draft.open("wb") as file:
        for url, kind, cause, is_seed in db.execute("SELECT * FROM problems"):
            file.write(
                orjson.dumps({"url": url, "kind": kind, "cause": cause, "is_seed": bool(is_seed)}) + b"\n"
            )


def _links(db: sqlite3.Connection, hashes: NDArray[np.int64], edges: list[Edges]) -> Iterator[list[Any]]:
    """Yield batches of rows, and add to `edges` the followed links between fetched pages."""
    rows: list[Any] = []
    sources: list[str] = []
    targets: list[str] = []

    def note_edges() -> None:
        wanted = _hashes(targets)
        numbers = np.searchsorted(hashes, wanted) % max(len(hashes), 1)
        fetched = hashes[numbers] == wanted
        source_numbers = np.searchsorted(hashes, _hashes(sources))
        edges.append((source_numbers[fetched].astype(np.int32), numbers[fetched].astype(np.int32)))

    redirect = int(Follow.REDIRECT)
    for source, stored in db.execute(f"SELECT url, links FROM {_PAGE_VISITS}"):
        links = orjson.loads(stored)
        rows += [(source, url, text, not follow, follow == redirect) for url, text, follow in links]
        followed = {url for url, _, follow in links if follow}
        targets += followed
        sources += [source] * len(followed)
        if len(rows) >= _BATCH_ROWS:
            note_edges()
            yield rows
            rows, sources, targets = [], [], []
    note_edges()
    yield rows


def _pages(
    db: sqlite3.Connection, hashes: NDArray[np.int64], scores: NDArray[np.float64]
) -> Iterator[list[Any]]:
    rows = db.execute(
        "SELECT url, status, outcome, date, media_type, depth, digest, "
        f"(SELECT url FROM contents WHERE digest = visits.digest AND outcome IN {WITH_BODY}), "
        f"archive, offset FROM {_PAGE_VISITS} ORDER BY url"
    )
    while batch := rows.fetchmany(_BATCH_ROWS):
        batch_scores = scores[np.searchsorted(hashes, _hashes(row[0] for row in batch))]
        yield [(*row, score) for row, score in zip(batch, batch_scores.tolist(), strict=True)]


def _hashes(urls: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, urls), np.int64)
