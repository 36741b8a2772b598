"""The report on who issued the identifiers: companies for products, registrants for documents."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from biip.gs1_prefixes import GS1CompanyPrefix

from ibex.stats.geography import IS_GTIN_8
from ibex.stats.harvest import Harvest
from ibex.stats.table import AT_SIGN, Scope, Table

NAMES_SAMPLED = 200
USUAL_PREFIX_LENGTH = 7
_MAX_BRAND_WORDS = 3
_NO_BRANDS = {"&", "a", "an", "and", "de", "der", "die", "for", "la", "le", "new", "of", "the", "with"}


def companies(harvest: Harvest, scope: Scope) -> Table:
    columns = {"type": str, "prefix": str, "brand": str, "entities": int, "share": float}
    table = Table("companies", "Products by company prefix, and documents by DOI prefix", columns)
    if "gtin" in harvest.types:
        _add_products(table, harvest, scope)
    if "doi" in harvest.types:
        ranking = harvest.ranking(
            f"SELECT split_part(id, '/', 1) AS key FROM {harvest.entities('doi')}", scope
        )
        rows = (("doi", prefix, None, count, share) for prefix, count, share in ranking.rows())
        table.add_ranking(rows, ranking.length, "DOI prefixes")
    return table


def _add_products(table: Table, harvest: Harvest, scope: Scope) -> None:
    # GTIN-8s are handed out one by one, so they have no company prefix.
    products = f"{harvest.entities('gtin')} WHERE NOT {IS_GTIN_8}"
    harvest.define("company_prefix", _company_prefixes)
    ranking = harvest.ranking(f"SELECT company_prefix(id[2:]) AS key FROM {products}", scope)
    sampled = harvest.stream(
        f"""SELECT company_prefix(id[2:]) AS prefix, name FROM {products}
            AND id[2:5] IN {harvest.among({prefix[:4] for prefix in ranking.counts})}
            AND NOT regexp_matches(name, '{AT_SIGN}') AND prefix IN {harvest.among(ranking.counts)}
            QUALIFY row_number() OVER (PARTITION BY prefix ORDER BY hash(id)) <= {NAMES_SAMPLED}
            ORDER BY prefix, name"""
    )
    brands = {key: brand_of([name for _, name in rows]) for key, rows in groupby(sampled, itemgetter(0))}
    total = harvest.count("gtin")
    rows = (("gtin", key, brands.get(key), count, count / total) for key, count in ranking.counts.items())
    table.add_ranking(rows, ranking.length, "company prefixes")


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


def brand_of(names: Sequence[str]) -> str | None:
    """The words that open some of the names and stand in most of them. One name shows no brand."""
    worded = [[word for part in name.split() if (word := part.strip(',:;|®™()"“”–—-'))] for name in names]
    lines = [f" {' '.join(words).casefold()} " for words in worded]
    spellings = Counter(
        " ".join(words[:length])
        for words in worded
        for length in range(1, min(len(words), _MAX_BRAND_WORDS) + 1)
        if words[length - 1].casefold() not in _NO_BRANDS
        and all(any(map(str.isalpha, word)) for word in words[:length])
    )
    opens: Counter[str] = Counter()
    for spelling, count in spellings.items():
        opens[spelling.casefold()] += count
    holders = {phrase: sum(f" {phrase} " in line for line in lines) for phrase in opens}
    shared = [phrase for phrase, count in holders.items() if count > max(1, len(names) / 2)]
    if not shared:
        return None
    brand = max(shared, key=lambda phrase: (opens[phrase], holders[phrase], -len(phrase)))
    # "Dr." is no brand without "Oetker", but the next word of a few names may be just one product line.
    for longer in sorted(shared, key=len):
        is_settled = holders[brand] >= 10 or len(brand) <= 3
        if longer.startswith(f"{brand} ") and is_settled and holders[longer] >= 0.95 * holders[brand]:
            brand = longer
    return next(spelling for spelling, _ in spellings.most_common() if spelling.casefold() == brand)
