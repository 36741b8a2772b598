"""The groups that reports count, as SQL, so that an export of one holds just what was counted."""

from ibex.stats.harvest import Harvest

# ibex.web.host_of, for DuckDB: to import it would slow the start of every export.
# Capturing is slow there, so plain addresses are just split.
HOST = r"""CASE WHEN regexp_matches(url, '^https?://[a-z0-9.-]*[a-z]/') THEN split_part(url, '/', 3)
    ELSE rtrim(lower(regexp_extract(
        url, '^\s*[A-Za-z][\w+.-]*://(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:\s]*)', 1)), '.') END"""
# These are read from a mention. A country or a company is read from the ID.
SOURCE_KEYS = {
    "site": "coalesce(nullif(domain, ''), 'unknown')",
    "host": f"coalesce(nullif({HOST}, ''), 'unknown')",
}


def group_key(harvest: Harvest, grouping: str, id_type: str) -> str:
    """SQL for a row's site, host, country or company. The GS1 and ISBN ranges load only when needed."""
    if grouping == "country" and id_type in ("gtin", "isbn"):
        from ibex.stats.geography import country_key

        return country_key(harvest, id_type)
    if grouping == "company" and id_type in ("gtin", "doi"):
        from ibex.stats.companies import company_key

        return company_key(harvest, id_type)
    return SOURCE_KEYS.get(grouping, "NULL::VARCHAR")
