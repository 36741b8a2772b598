"""Users' lists of identifiers and names to look up."""

import re
from collections.abc import Iterator

from ibex.ids import ALL, IdType, load_types, readings
from ibex.userfiles import ListKind, parse_rows, refuse_rounded

# What people, spreadsheets and scripts write where there is no ID.
_PLACEHOLDER = re.compile(r"[\W_0]*|#?n[/.]?a\.?|\\N|nan|nil|none|null|tb[acd]|unknown|x+", re.IGNORECASE)
_HEADER_BYTES = 4096


def parse_queries(data: bytes, source: str) -> list[str]:
    """The entries of a list, or a table's columns of identifiers. `source` names it in messages."""
    id_types = load_types(ALL)
    # A column of bare numbers holds PMIDs only if the file says so. UTF-16 pads each letter with a zero.
    start = data[:_HEADER_BYTES].replace(b"\0", b"").lower()
    named = [name for name in id_types if name.encode() in start]

    def keys(text: str) -> list[tuple[str, str]]:
        return readings(text, id_types, named) or number_readings(text, id_types)

    def in_row(cells: list[str]) -> Iterator[str]:
        """An ID that the row has in two spellings is asked for once."""
        texts = [text for cell in cells for text in _several(cell, id_types)]
        seen: set[tuple[str, str]] = set()
        for text in texts:
            found = keys(text) if len(texts) > 1 else []
            if seen.isdisjoint(found):
                yield text
            seen.update(found)

    headers = [*id_types, "ean", "upc", "barcode", "identifier", "id"]
    kind = ListKind(headers, lambda text: bool(keys(text)), free_text=True, blank=_PLACEHOLDER)
    queries = [query for cells in parse_rows(data, source, kind) for query in in_row(cells)]
    for query in queries:
        refuse_rounded(query, source)
    return queries


def _several(cell: str, id_types: dict[str, IdType]) -> list[str]:
    """The IDs in a cell that lists some, or else the cell."""
    parts = [part for part in re.split(r"[\s,;|]+", cell) if part]
    return parts if len(parts) > 1 and all(readings(part, id_types) for part in parts) else [cell]


def number_readings(text: str, id_types: dict[str, IdType]) -> list[tuple[str, str]]:
    """A spreadsheet takes an ISBN or a UPC for a number: it drops leading zeros, and may add decimals."""
    digits = text.removesuffix(".00").removesuffix(".0")
    if not (digits.isdecimal() and 7 <= len(digits) <= 14):
        return []
    return [key for length in (10, 12) for key in readings(digits.zfill(length), id_types)]
