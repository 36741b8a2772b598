"""The rows that the map phase would keep of a crawl with heavy skew, made without any pages.

Each page has one identifier and four candidates. One name is on every page, one identifier is on two pages
in five, and one site has half the pages. Any other identifier is on two or three pages, on average.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ibex.engine.resume.journal import Done, Span
from ibex.entities.schemas import CANDIDATE_ROWS, MENTION_ROWS

CANDIDATES_A_PAGE = 4
HOT_ID = "9780000000000"
EVERYWHERE = "Add to basket"
_GROUP_PAGES = 8192  # About as many bytes as the map phase puts in a row group.
_PAGES_A_SITE = 50
# For the title, the author, a text that no other page has, and the name that all have.
_SCORES = np.array([3.0, -0.5, -2.5, -1.0])
_EVIDENCE = pa.array(
    [
        "headline is_h1 is_title headlines_agree_2 whole_headline few_words & subject only_id & also_nearby",
        "nearby before_2 link rises_1 whole_line few_words in_record_before",
        "nearby after_2 rises_2 whole_line some_words open_record_after",
        "nearby before_1 nearest_text rises_0 whole_line few_words",
    ]
)


def write_shard(folder: Path, first: int, stop: int, pages: int) -> Done:
    """Write pages `first` to `stop` of a crawl of `pages`, and return the entry that points to them."""
    entry = Done(f"generated-{first:012}", "1", 0, 0, 1, "generated", pages=stop - first)
    groups = [
        _rows(np.arange(at, min(at + _GROUP_PAGES, stop)), pages) for at in range(first, stop, _GROUP_PAGES)
    ]
    for part in ("mentions", "candidates"):
        name, tables = f"{part}/{entry.uri}.parquet", [group[part] for group in groups]
        (folder / part).mkdir(parents=True, exist_ok=True)
        with pq.ParquetWriter(
            folder / name, tables[0].schema, compression="zstd", write_statistics=False
        ) as file:
            for table in tables:
                file.write_table(table)
        size, start = (folder / name).stat().st_size, 0
        for table in tables:
            entry.spans.setdefault(part, []).append(Span(name, size, start, start + len(table), table.nbytes))
            start += len(table)
    return entry


def title_of(identifier: str) -> str:
    return f"A History of Things, Volume {int(identifier) - int(HOT_ID)}"


def _rows(page: np.ndarray, pages: int) -> dict[str, pa.Table]:
    thing = np.where(_hash(page, 1) % 5 < 2, 0, 1 + _hash(page, 2) % max(1, pages // 4))
    host = np.where(_hash(page, 3) % 2, 0, 1 + _hash(page, 4) % max(1, pages // _PAGES_A_SITE // 2))
    entity, site, author = _hash(thing, 5), _hash(host, 6), thing // 8
    domain = _text("shop", host, ".example")
    url = _text("https://www.", domain, "/catalogue/books/item-", page, ".html")
    mentions = {
        "type": pa.repeat("isbn", len(page)),
        "id": _text("", thing + np.uint64(HOT_ID)),
        "url": url,
        "domain": domain,
        "date": pa.repeat("2026-01-01T00:00:00Z", len(page)),
        "shard": _text("/crawl/part-", page // 20_000, ".warc.gz"),
        "offset": page % 20_000 * 50_000,
        "own": np.ones(len(page), bool),
        "entity": entity,
        "on_site": _hash(entity ^ site, 7),
        "on_page": _hash(page, 8),
    }
    names = [
        _text("A History of Things, Volume ", thing),
        _text("Author Number ", author),
        _text("Reviewed by reader ", page),
        pa.repeat(EVERYWHERE, len(page)),
    ]
    keys = [_hash(thing, 9), _hash(author, 10), _hash(page, 11), _hash(np.zeros_like(page), 12)]
    of_page, place = np.divmod(np.arange(len(page) * CANDIDATES_A_PAGE), CANDIDATES_A_PAGE)
    draw = _hash(page[of_page] * CANDIDATES_A_PAGE + place, 13)
    candidates = {
        "entity": entity[of_page],
        "site": site[of_page],
        "key": np.column_stack(keys).ravel(),
        "slot": _hash(place, 14),
        "family": entity[of_page],
        "draw": draw,
        "score": _SCORES[place] + (draw >> np.uint64(32)) % 16 / 10,
        "stated": np.zeros(len(draw), bool),
        "name": pa.concat_arrays(names).take(place * len(page) + of_page),
        "url": url.take(of_page),
        "evidence": _EVIDENCE.take(place),
        "facts": pa.array(['{"authors":["Ann Lee"],"year":2020}', None, None, None]).take(place),
    }
    return {"mentions": pa.table(mentions, MENTION_ROWS), "candidates": pa.table(candidates, CANDIDATE_ROWS)}


def _hash(numbers: np.ndarray, salt: int) -> np.ndarray:
    """SplitMix64's last step."""
    mix = numbers.astype(np.uint64) + np.uint64(salt * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mix = (mix ^ (mix >> np.uint64(shift))) * np.uint64(factor)
    return mix ^ (mix >> np.uint64(31))


def _text(*pieces: str | np.ndarray | pa.Array) -> pa.Array:
    texts = [pa.array(each).cast(pa.string()) if isinstance(each, np.ndarray) else each for each in pieces]
    return pc.binary_join_element_wise(*texts, "")
