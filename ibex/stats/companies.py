"""The report on who issued the identifiers: companies for products, registrants for documents."""

import pyarrow as pa
from biip.gs1_prefixes import GS1CompanyPrefix

from ibex.stats.geography import IS_GTIN_8
from ibex.stats.harvest import Harvest
from ibex.stats.table import Scope, Table

USUAL_PREFIX_LENGTH = 7


def companies(harvest: Harvest, scope: Scope) -> Table:
    columns = {"type": str, "prefix": str, "entities": int, "share": float}
    table = Table("companies", "Products by company prefix, and documents by DOI prefix", columns)
    for id_type, what in (("gtin", "company prefixes"), ("doi", "DOI prefixes")):
        if id_type in harvest.types:
            keys = f"SELECT {company_key(harvest, id_type)} AS key FROM {harvest.entities(id_type)}"
            ranking = harvest.ranking(keys, scope)
            table.add_ranking(((id_type, *row) for row in ranking.rows()), ranking.length, what, id_type)
    return table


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
