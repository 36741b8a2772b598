"""Reports on where products, books and their sellers are from."""

from collections import Counter, defaultdict
from functools import cache

import pyarrow as pa

from ibex.stats.harvest import Harvest
from ibex.stats.places import Place, gs1_place, isbn_group, site_place
from ibex.stats.table import Scope, Table

GS1_NOTE = (
    "A barcode's first digits show where a company registered it with GS1, the body that issues barcodes, "
    "not where the product was made."
)
SITE_NOTE = "A site's country is that of its domain's ending. Sites under .com and the like are unknown."
IS_GTIN_8 = "starts_with(id, '000000')"
# The first of the 14 digits is the packaging level. Five digits settle the country.
_GS1_DIGITS = f"CASE WHEN {IS_GTIN_8} THEN id[7:11] ELSE id[2:6] END"
_ISBN_DIGITS = "id[:8]"


def country_key(harvest: Harvest, id_type: str) -> str:
    """SQL for the name under which `countries` counts a GTIN or an ISBN."""
    name_of = cache(lambda digits: gs1_place(digits).name if id_type == "gtin" else isbn_group(digits)[1])

    def names(digits: pa.ChunkedArray) -> pa.Array:
        distinct = digits.combine_chunks().dictionary_encode()
        return pa.array(map(name_of, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)

    harvest.define(f"{id_type}_country", names)
    return f"{id_type}_country({_GS1_DIGITS if id_type == 'gtin' else _ISBN_DIGITS})"


def countries(harvest: Harvest, scope: Scope) -> Table:
    columns = {"type": str, "code": str, "country": str, "entities": int, "share": float}
    table = Table("countries", "Products by GS1 country, and books by ISBN group", columns)
    if "gtin" in harvest.types:
        products: Counter[Place] = Counter()
        for digits, count in harvest.rows(
            f"SELECT {_GS1_DIGITS}, count(*) FROM {harvest.entities('gtin')} GROUP BY 1"
        ):
            products[gs1_place(digits)] += count
        _add_places(table, "gtin", products, scope)
        table.notes.append(GS1_NOTE)
    if "isbn" in harvest.types:
        _add_places(table, "isbn", _books_by_group(harvest), scope)
    return table


def _books_by_group(harvest: Harvest) -> Counter[Place]:
    """Groups of one name, such as 978-0 and 978-1, count together."""
    books: Counter[str] = Counter()
    groups: defaultdict[str, set[str]] = defaultdict(set)
    for digits, count in harvest.rows(
        f"SELECT {_ISBN_DIGITS}, count(*) FROM {harvest.entities('isbn')} GROUP BY 1"
    ):
        group, name = isbn_group(digits)
        books[name] += count
        if group:
            groups[name].add(group)
    return Counter({Place(" ".join(sorted(groups[name])) or None, name): n for name, n in books.items()})


def _add_places(table: Table, id_type: str, counts: Counter[Place], scope: Scope) -> None:
    ranked = sorted(counts, key=lambda place: (-counts[place], place.name))[: scope.limit]
    total = counts.total()
    rows = ((id_type, place.code, place.name, counts[place], counts[place] / total) for place in ranked)
    table.add_ranking(rows, len(counts), f"places for {id_type}", id_type)


def trade(harvest: Harvest, scope: Scope) -> Table:
    places = dict.fromkeys(["product_code", "product_country", "site_code", "site_country"], str)
    table = Table("trade", "Products by GS1 country and selling country", places | {"products": int})
    if "gtin" in harvest.types:
        flows = _flows(harvest)
        ranked = sorted(flows, key=lambda pair: (-flows[pair], pair[0].name, pair[1].name))[: scope.limit]
        rows = ((a.code, a.name, b.code, b.name, flows[a, b]) for a, b in ranked)
        table.add_ranking(rows, len(flows), "pairs of countries")
        table.notes += [GS1_NOTE, SITE_NOTE]
    return table


def _flows(harvest: Harvest) -> Counter[tuple[Place, Place]]:
    """A product counts once in each country, however many sites and pages sell it there."""
    ending = "split_part(domain, '.', -1) || ' ' || (length(domain) - length(replace(domain, '.', '')) + 1)"
    offers = f"(SELECT id, {ending} AS ending FROM {harvest.mentions('gtin')})"
    endings = [text for (text,) in harvest.rows(f"SELECT DISTINCT ending FROM {offers}")]
    place_of = {text: site_place(text.rpartition(" ")[0], int(text.rpartition(" ")[2])) for text in endings}
    markets = list(set(place_of.values()))
    numbered = harvest.pairs({text: markets.index(place) for text, place in place_of.items()})
    origins: dict[str, Place] = {}
    flows: Counter[tuple[Place, Place]] = Counter()
    for digits, market, count in harvest.stream(
        f"""SELECT {_GS1_DIGITS}, market, count(*) FROM (
                SELECT DISTINCT id, value AS market FROM {offers} JOIN {numbered} ON ending = key
            ) GROUP BY ALL"""
    ):
        if digits not in origins:
            origins[digits] = gs1_place(digits)
        flows[origins[digits], markets[market]] += count
    return flows
