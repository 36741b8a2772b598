"""A harvest of any size with invented contents, laid out as a real one is."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ibex.engine import Job, RunOptions, Table, map_shards
from ibex.engine.store import Store
from ibex.engine.tables.parquet import write_file
from tests.warcs import write_warc

TYPE_SHARES = {"gtin": 0.38, "isbn": 0.25, "doi": 0.2, "email": 0.12, "cas": 0.05}
_TEXT, _COUNT, _CHANCE = pa.string(), pa.int64(), pa.float64()
SCHEMAS = {
    "entities": {
        "type": _TEXT, "id": _TEXT, "name": _TEXT, "confidence": _CHANCE, "pages": _COUNT, "domains": _COUNT,
        "url": _TEXT,
    },
    "mentions": {"type": _TEXT, "id": _TEXT, "url": _TEXT, "domain": _TEXT, "own": pa.bool_()},
    "attributes": {"url": _TEXT, "attribute": _TEXT, "value": _TEXT, "confidence": _CHANCE},
}  # fmt: skip
_FILE_ROWS = 500_000  # About what the engine puts in a file.
_MARKETS = {
    "400": "de", "071": "us", "690": "cn", "500": "co.uk", "300": "fr", "490": "jp", "800": "it",
    "841": "es", "871": "nl", "590": "pl", "890": "in", "789": "com.br", "930": "com.au", "880": "kr",
    "730": "se", "760": "ch", "754": "ca", "750": "mx", "869": "com.tr", "600": "co.za", "460": "ru",
    "899": "id", "779": "com.ar", "885": "co.th", "700": "no", "888": "sg", "622": "eg", "780": "cl",
    "640": "fi", "615": "ng", "940": "co.nz", "616": "co.ke", "770": "com.co", "893": "vn",
}  # fmt: skip
_ISBN_GROUPS = ["0", "3", "1", "2", "4", "88", "84", "7", "83", "90", "85", "81", "91", "89", "80"]
_SYLLABLES = ["ka", "lo", "ve", "ri", "mo", "ta", "ne", "su", "dor", "bel", "fin", "ga", "zi", "pra", "len"]
_GIVEN = "Maria David Anna Wei James Priya Sofia Omar Yuki Lena Carlos Amara".split()  # noqa: SIM905


def store(
    out: Path, job: str, frames: Mapping[str, dd.DataFrame], types: Sequence[str], pages: int = 1
) -> None:
    """Store ready-made tables as the result of `job`."""
    tables = {
        name: Table(frame, pa.schema(SCHEMAS[name]), ["url"])
        if name == "attributes"
        else Table(frame, pa.schema(SCHEMAS[name]), ["id"], "type", types)
        for name, frame in frames.items()
    }
    settings = {"types": list(types)}
    with tempfile.TemporaryDirectory() as folder:
        write_warc(
            Path(folder, "a.warc.gz"), [(f"http://a.example/{n}", "<p>Invented") for n in range(pages)]
        )
        work = Job(job, lambda *_: (), {}, lambda _: tables, settings, tables=list(tables))
        map_shards(work, folder, out, RunOptions.of(workers=1, replace=True))


def invent(out: Path, entities: int, pages: int = 1) -> None:
    """Most entities stand on one page, and sites, companies and names all have a long tail.

    The engine stores an empty harvest, which is then filled in order: sorting it there would take minutes.
    """
    empty = {name: pd.DataFrame(columns=list(SCHEMAS[name])) for name in ("entities", "mentions")}
    frames = {name: dd.from_pandas(frame, npartitions=1) for name, frame in empty.items()}
    store(out, "harvest", frames, list(TYPE_SHARES), pages)
    record = json.loads((out / "run.json").read_text())
    words = _words(entities // 20 + 20_000)
    with ThreadPoolExecutor(2) as pool:
        counts = pool.map(partial(_write_type, out, entities, words), TYPE_SHARES)
        for id_type, (entity_rows, mention_rows) in zip(TYPE_SHARES, counts, strict=True):
            record["rows"]["entities"][id_type] = entity_rows
            record["rows"]["mentions"][id_type] = mention_rows
    files = out.glob("*/type=*/*.parquet")
    record["files"] = {path.relative_to(out).as_posix(): path.stat().st_size for path in files}
    (out / "run.json").write_text(json.dumps(record))


def _write_type(out: Path, scale: int, words: pa.Array, id_type: str) -> tuple[int, int]:
    kind, count = list(TYPE_SHARES).index(id_type), round(scale * TYPE_SHARES[id_type])
    random, serials = np.random.default_rng(kind), np.arange(count)
    makers = _skewed(random, count, scale // 100 + 100)
    if id_type == "gtin":
        # A company prefix has room for 100,000 products, so each such run of them gets other companies.
        makers = makers % 100 + serials // 100_000 % 100 * 100
    homes = _skewed(np.random.default_rng(0), scale // 100 + 10_000, len(_MARKETS))[makers]
    ids = _identifiers(id_type, serials, makers, homes, words)
    order, mention_rows = pc.sort_indices(ids).to_numpy(), 0
    for number, start in enumerate(range(0, count, _FILE_ROWS)):
        rows = order[start : start + _FILE_ROWS]
        tables = _tables(random, kind, scale, words, ids.take(rows), makers[rows], homes[rows])
        mention_rows += len(tables["mentions"])
        for name, table in tables.items():
            path = out / name / f"type={id_type}" / f"part-{number:06}.parquet"
            write_file(Store.at(path), [table], table.schema)
    return count, mention_rows


def _tables(random, kind: int, scale: int, words, ids, makers, homes) -> dict[str, pa.Table]:
    count = len(ids)
    seen = np.minimum(random.zipf(2.4 + kind / 10, count), 40)
    of = np.repeat(np.arange(count), seen)
    markets = np.where(random.random(len(of)) < 0.5, homes[of], _skewed(random, len(of), len(_MARKETS)))
    endings = np.where(random.random(len(of)) < 0.2, len(_MARKETS), markets)
    sites = _skewed(random, len(of), scale // 2000 + 20) + markets * 7 + kind * 300
    domains = _joined(words.take(sites), ".", pa.array([*_MARKETS.values(), "com"]).take(endings))
    numbers = random.integers(scale // 300 + 1, size=len(of))
    urls = _joined("https://www.", domains, "/catalogue/item-", numbers, ".html")

    def distinct(keys: np.ndarray) -> np.ndarray:
        pairs = np.sort(of << 40 | keys)
        return np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 40)

    is_person = list(TYPE_SHARES)[kind] == "email"
    firsts = pa.array(_GIVEN).take(_skewed(random, count, len(_GIVEN))) if is_person else words.take(makers)
    names = pc.ascii_title(_joined(firsts, " ", words.take(_skewed(random, count, len(words) - 99) + 99)))
    unnamed = random.random(count) < 0.04 + kind * 0.03
    entities = {
        "id": ids,
        "name": pc.if_else(unnamed, None, names),
        "confidence": pa.array(0.5 + 0.5 * random.beta(5 - kind / 2, 0.5, count), mask=unnamed),
        "pages": distinct((sites << 6 | endings) << 18 | numbers),
        "domains": distinct(sites << 6 | endings),
        "url": urls.take(np.cumsum(seen) - seen),
    }
    mentions = {"id": ids.take(of), "url": urls, "domain": domains, "own": np.ones(len(of), bool)}
    return {"entities": pa.table(entities), "mentions": pa.table(mentions)}


def _skewed(random: np.random.Generator, count: int, choices: int) -> np.ndarray:
    """Numbers below `choices`, by Zipf's law."""
    return (3 * (choices / 3 + 1) ** random.random(count) - 3).astype(int)


def _joined(*parts: str | np.ndarray | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*(pc.cast(part, _TEXT) for part in parts), "")


def _words(count: int) -> pa.Array:
    numbers, base = np.arange(count) * 97 + 250, len(_SYLLABLES)
    places = [np.where(numbers < base**place, base, numbers // base**place % base) for place in range(8)]
    return _joined(*map(pa.array([*_SYLLABLES, ""]).take, places))


def _identifiers(id_type: str, serials, makers, homes, words: pa.Array) -> pa.Array:
    if id_type == "gtin":
        companies = np.array(list(_MARKETS), int)[homes] * 10_000 + (makers * 37 + 100) % 10_000
        return pc.ascii_lpad(_checked(companies * 100_000 + serials % 100_000), 14, "0")
    if id_type == "isbn":
        starts = np.array([f"978{group:0<9}" for group in _ISBN_GROUPS], int)
        return _checked(starts[homes % len(starts)] + serials)
    if id_type == "doi":
        return _joined("10.", 51000 + makers * 13, "/paper.", serials)
    if id_type == "email":
        return _joined("person", serials, "@", words.take(makers), ".example")
    body = serials + 1000
    check = sum((place + 1) * (body // 10**place % 10) for place in range(9)) % 10
    return _joined(body // 100, "-", body // 10 % 10, body % 10, "-", check)


def _checked(body: np.ndarray) -> pa.Array:
    total = sum((1 if place % 2 else 3) * (body // 10**place % 10) for place in range(12))
    return pc.cast(body * 10 + -total % 10, _TEXT)
