"""The report on who issued the identifiers: companies for products, registrants for documents."""

import pyarrow as pa
from biip.gs1_prefixes import GS1CompanyPrefix

from ibex.engine import quoted
from ibex.stats.geography import IS_GTIN_8
from ibex.stats.harvest import Harvest
from ibex.stats.table import AT_SIGN, Scope, Table

USUAL_PREFIX_LENGTH = 7
_PREFIXES = {"gtin": "company prefixes", "doi": "DOI prefixes"}
# "NIKE" and "Nike®" are one brand.
_BRAND_KEY = r"nullif(regexp_replace(lower(brand), '[^\pL\pM\pN]', '', 'g'), '')"


def companies(harvest: Harvest, scope: Scope, *, join_brands: bool = False) -> Table:
    """With `join_brands`, the company prefixes of one brand share a row, with spaces between them."""
    columns = {"type": str, "prefix": str, "brand": str, "entities": int, "share": float}
    table = Table("companies", "Products by company prefix, and documents by DOI prefix", columns)
    for id_type, what in _PREFIXES.items():
        if id_type not in harvest.types:
            continue
        groups = _named_prefixes(harvest, id_type)
        if join_brands and id_type == "gtin":
            groups = _joined_by_brand(groups)
        head = harvest.rows(
            f"""SELECT prefix, brand, entities, count(*) OVER () FROM ({groups})
                ORDER BY entities DESC, prefix LIMIT {scope.limit}"""
        )
        total = harvest.count(id_type)
        rows = ((id_type, prefix, brand, count, count / total) for prefix, brand, count, _ in head)
        table.add_ranking(rows, head[0][-1] if head else 0, what, id_type)
    return table


def _named_prefixes(harvest: Harvest, id_type: str) -> str:
    """SQL for `prefix`, `entities` and `brand`: what over half of the entities that state one say."""
    stated = "brand"
    if id_type == "doi":
        # A page that only cites a paper often gives its own publisher, or none that can be trusted.
        stated = f"CASE WHEN id IN (SELECT id FROM {harvest.mentions(id_type)} WHERE own) THEN publisher END"
    return f"""
        WITH spellings AS (
            SELECT {company_key(harvest, id_type)} AS prefix, {stated} AS brand, count(*) AS n
            FROM {harvest.entities(id_type)} GROUP BY 1, 2
        ), brands AS (
            SELECT prefix,
                CASE WHEN NOT regexp_matches(brand, {quoted(AT_SIGN)}) THEN {_BRAND_KEY} END AS key,
                min_by(brand, (-n, brand)) AS spelling, sum(n) AS votes
            FROM spellings WHERE prefix IS NOT NULL GROUP BY ALL
        )
        SELECT prefix, sum(votes) AS entities,
            CASE WHEN 2 * max(votes) FILTER (key IS NOT NULL) > sum(votes) FILTER (key IS NOT NULL)
                THEN max_by(spelling, votes) FILTER (key IS NOT NULL) END AS brand
        FROM brands GROUP BY prefix"""


def _joined_by_brand(prefixes: str) -> str:
    return f"""
        SELECT string_agg(prefix, ' ' ORDER BY entities DESC, prefix) AS prefix, sum(entities) AS entities,
            min_by(brand, (-entities, prefix)) AS brand
        FROM ({prefixes}) GROUP BY {_BRAND_KEY}, CASE WHEN brand IS NULL THEN prefix END"""


def company_key(harvest: Harvest, id_type: str) -> str:
    """SQL for the prefix of a GTIN or a DOI."""
    if id_type == "doi":
        return "split_part(id, '/', 1)"
    harvest.define("company_prefix", _company_prefixes)
    # GTIN-8s are handed out one by one, so they have no company prefix.
    return f"CASE WHEN NOT {IS_GTIN_8} THEN company_prefix(id[2:]) END"


def _company_prefixes(numbers: pa.Array) -> pa.Array:
    prefixes = []
    listed = "none yet"
    for number in numbers.to_pylist():
        # The numbers come sorted, so most have the prefix of the one before.
        if not number.startswith(listed):
            found = GS1CompanyPrefix.extract(number)
            if found is None:
                prefixes.append(number[:USUAL_PREFIX_LENGTH])
                continue
            listed = found.value
        prefixes.append(listed)
    return pa.array(prefixes, pa.string())
