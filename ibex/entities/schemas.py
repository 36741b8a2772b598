"""The rows that the map phase keeps, and the tables that users get."""

import pyarrow as pa
from xxhash import xxh3_64_intdigest

from ibex.entities.facts.columns import FACT_TYPES

_TEXT, _HASH, _REAL = pa.string(), pa.uint64(), pa.float64()

MENTIONS = pa.schema(
    {"type": _TEXT, "id": _TEXT, "url": _TEXT, "domain": _TEXT, "date": _TEXT}
    | {"shard": _TEXT, "offset": pa.int64(), "own": pa.bool_()}
)
_ARROW_TYPES = {list[str]: pa.list_(_TEXT), str: _TEXT, int: pa.int64(), bool: pa.bool_()}
FACTS = pa.schema({name: _ARROW_TYPES[kind] for name, kind in FACT_TYPES.items()})
ENTITIES = pa.schema(
    {"type": _TEXT, "id": _TEXT, "name": _TEXT, "confidence": _REAL}
    | {"pages": pa.int64(), "domains": pa.int64(), "url": _TEXT}
    | {field.name: field.type for field in FACTS}
)
OWN_PAGE = "own_page "  # Starts the evidence for the best name on a page about the thing itself.
# What the reductions learn about a candidate. Each has a weight in the model.
CRAWL_EVIDENCE = ("template", "boilerplate", "outvoted", "specific", "shared", "secondhand", "votes", "rival")
CANDIDATES = pa.schema(
    {"type": _TEXT, "id": _TEXT, "place": pa.int64(), "name": _TEXT, "verdict": _TEXT, "confidence": _REAL}
    | {"sites": pa.int64(), "url": _TEXT, "score": _REAL, "evidence": _TEXT}
    | dict.fromkeys(CRAWL_EVIDENCE, _REAL)
)

# The reductions group by hashes, which is several times faster than grouping by text.
MENTION_ROWS = pa.schema(
    [
        *MENTIONS,
        ("entity", _HASH),  # Of type and ID.
        ("on_site", _HASH),  # Of the entity and the domain.
        ("on_page", _HASH),  # Of the entity and the URL.
    ]
)
CANDIDATE_ROWS = pa.schema(
    {
        "entity": _HASH,
        "site": _HASH,  # Of type and domain.
        "key": _HASH,  # Of the type and the name's letters.
        "slot": _HASH,
        "family": _HASH,  # The least entity with this candidate on this page: a product's sizes count as one.
        "draw": _HASH,  # Of the row. It breaks ties, whatever the order of the rows.
        "score": _REAL,
        "stated": pa.bool_(),  # By markup.
        "name": _TEXT,
        "url": _TEXT,
        "evidence": _TEXT,
        "facts": _TEXT,  # As JSON, beside a page's best name. The first release stored none.
    }
)


def text_hash(text: str, seed: int = 0) -> int:
    """An entity's key in the rows is its identifier's hash, seeded with its type's."""
    return xxh3_64_intdigest(text.encode("utf-8", "replace"), seed)
