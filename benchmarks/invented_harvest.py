"""A harvest of any size with invented contents, stored by the same engine as a real one."""

import tempfile
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa

from ibex.engine import Job, RunOptions, Table, map_shards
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
_CHUNK = 250_000
_MARKETS = {
    "400": "de", "071": "us", "690": "cn", "500": "co.uk", "300": "fr", "490": "jp", "800": "it",
    "841": "es", "871": "nl", "590": "pl", "890": "in", "789": "com.br", "930": "com.au", "880": "kr",
    "730": "se", "760": "ch", "754": "ca", "750": "mx", "869": "com.tr", "600": "co.za", "460": "ru",
    "899": "id", "779": "com.ar", "885": "co.th", "700": "no", "888": "sg", "622": "eg", "780": "cl",
    "640": "fi", "615": "ng", "940": "co.nz", "616": "co.ke", "770": "com.co", "893": "vn",
}  # fmt: skip
_ISBN_GROUPS = ["0", "3", "1", "2", "4", "88", "84", "7", "83", "90", "85", "81", "91", "89", "80"]
_SYLLABLES = ["ka", "lo", "ve", "ri", "mo", "ta", "ne", "su", "dor", "bel", "fin", "ga", "zi", "pra", "len"]
_GIVEN = [
    "Maria",
    "David",
    "Anna",
    "Wei",
    "James",
    "Priya",
    "Sofia",
    "Omar",
    "Yuki",
    "Lena",
    "Carlos",
    "Amara",
]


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
    settings = {"types": list(types), "type_specs": list(types)}
    with tempfile.TemporaryDirectory() as folder:
        write_warc(
            Path(folder, "a.warc.gz"), [(f"http://a.example/{n}", "<p>Invented") for n in range(pages)]
        )
        work = Job(job, lambda *_: (), {}, lambda _: tables, settings, tables=list(tables))
        map_shards(work, folder, out, RunOptions.of(workers=1, replace=True))


def invent(out: Path, entities: int, pages: int = 1) -> None:
    """Most entities stand on one page, and sites, companies and names all have a long tail."""
    chunks = [
        (id_type, start, min(start + _CHUNK, round(entities * share)))
        for id_type, share in TYPE_SHARES.items()
        for start in range(0, round(entities * share), _CHUNK)
    ]
    frames = {name: dd.from_map(partial(_chunk, name, entities), chunks) for name in ("entities", "mentions")}
    store(out, "harvest", frames, list(TYPE_SHARES), pages)


def _chunk(table: str, scale: int, chunk: tuple[str, int, int]) -> pd.DataFrame:
    id_type, start, end = chunk
    kind = list(TYPE_SHARES).index(id_type)
    random, count = np.random.default_rng([kind, start]), end - start
    makers = _skewed(random, count, scale // 100 + 100)
    if id_type == "gtin":
        # A company prefix has room for 100,000 products, so each such run of them gets other companies.
        makers = makers % 100 + np.arange(start, end) // 100_000 % 100 * 100
    homes = _skewed(np.random.default_rng(0), scale // 100 + 10_000, len(_MARKETS))[makers]
    ids = [
        _identifier(id_type, *row)
        for row in zip(range(start, end), makers.tolist(), homes.tolist(), strict=True)
    ]
    seen = np.minimum(random.zipf(2.4 + kind / 10, count), 40)
    of = np.repeat(np.arange(count), seen)
    markets = np.where(random.random(len(of)) < 0.5, homes[of], _skewed(random, len(of), len(_MARKETS)))
    endings = np.where(random.random(len(of)) < 0.2, "com", np.array(list(_MARKETS.values()))[markets])
    sites = _skewed(random, len(of), scale // 2000 + 20) + markets * 7 + kind * 300
    domains = [f"{_word(site)}.{end}" for site, end in zip(sites.tolist(), endings.tolist(), strict=True)]
    numbers = random.integers(scale // 300 + 1, size=len(of)).tolist()
    mentions = pd.DataFrame(
        {"type": id_type, "id": np.array(ids, object)[of], "domain": domains, "own": True}
    )
    mentions["url"] = [
        f"https://www.{d}/catalogue/item-{n}.html" for d, n in zip(domains, numbers, strict=True)
    ]
    if table == "mentions":
        return mentions
    entities = mentions.groupby(["type", "id"], sort=False, as_index=False).agg(
        pages=("url", "nunique"), domains=("domain", "nunique"), url=("url", "first")
    )
    given, words = _skewed(random, count, len(_GIVEN)).tolist(), _skewed(random, count, scale).tolist()
    entities["name"] = [
        f"{_GIVEN[first] if id_type == 'email' else _word(maker).title()} {_word(word + 99).title()}"
        for first, maker, word in zip(given, makers.tolist(), words, strict=True)
    ]
    entities["confidence"] = 0.3 + 0.7 * random.beta(5 - kind / 2, 0.5, count)
    entities.loc[random.random(count) < 0.04 + kind * 0.03, ["name", "confidence"]] = None
    return entities


def _skewed(random: np.random.Generator, count: int, choices: int) -> np.ndarray:
    """Numbers below `choices`, by Zipf's law."""
    return (3 * (choices / 3 + 1) ** random.random(count) - 3).astype(int)


@lru_cache(2**16)
def _word(number: int) -> str:
    digits = np.base_repr(number * 97 + 250, len(_SYLLABLES))
    return "".join(_SYLLABLES[int(digit, len(_SYLLABLES))] for digit in reversed(digits))


def _identifier(id_type: str, serial: int, maker: int, home: int) -> str:
    if id_type == "gtin":
        return _checked(f"0{list(_MARKETS)[home]}{(maker * 37 + 100) % 10_000:04}{serial % 100_000:05}")
    if id_type == "isbn":
        group = _ISBN_GROUPS[home % len(_ISBN_GROUPS)]
        return _checked(f"978{group}{serial:0{9 - len(group)}}")
    if id_type == "doi":
        return f"10.{51000 + maker * 13}/paper.{serial}"
    if id_type == "email":
        return f"person{serial}@{_word(maker)}.example"
    body = f"{serial + 1000}"
    check = sum(weight * int(digit) for weight, digit in enumerate(reversed(body), start=1)) % 10
    return f"{body[:-2]}-{body[-2:]}-{check}"


def _checked(body: str) -> str:
    return body + str(-(3 * sum(map(int, body[::-2])) + sum(map(int, body[-2::-2]))) % 10)
