"""Users' lists of identifiers and names to look up."""

from ibex.ids import IdType, load_types, readings
from ibex.userfiles import ListKind, parse_list, refuse_rounded


def parse_queries(data: bytes, source: str) -> list[str]:
    """The entries of a list, or a table's column of identifiers. `source` names it in messages."""
    id_types = load_types()
    kind = ListKind(
        [*id_types, "ean", "upc", "barcode", "identifier", "id"],
        lambda text: bool(readings(text, id_types) or number_readings(text, id_types)),
        free_text=True,
    )
    queries = list(parse_list(data, source, kind))
    for query in queries:
        refuse_rounded(query, source)
    return queries


def number_readings(text: str, id_types: dict[str, IdType]) -> list[tuple[str, str]]:
    """A spreadsheet takes an ISBN or a UPC for a number: it drops leading zeros, and may add decimals."""
    digits = text.removesuffix(".00").removesuffix(".0")
    if not (digits.isdecimal() and 7 <= len(digits) <= 14):
        return []
    return [key for length in (10, 12) for key in readings(digits.zfill(length), id_types)]
