"""Reports on how much was caught, and on which sites."""

from ibex.stats.groups import SOURCE_KEYS
from ibex.stats.harvest import Harvest
from ibex.stats.table import Scope, Table

# Column -> (label for people, condition). A name that is less likely than 0.5 is not given.
CONFIDENCE_BANDS = {
    "confidence_from_90": ("0.9 and up", "confidence >= 0.9"),
    "confidence_70_to_90": ("0.7 to 0.9", "confidence >= 0.7 AND confidence < 0.9"),
    "confidence_50_to_70": ("0.5 to 0.7", "confidence >= 0.5 AND confidence < 0.7"),
}
SITE_BANDS = {
    "on_10_plus_sites": ("10 or more sites", "domains >= 10"),
    "on_3_to_9_sites": ("3 to 9 sites", "domains BETWEEN 3 AND 9"),
    "on_2_sites": ("2 sites", "domains = 2"),
    "on_1_site": ("1 site", "domains <= 1"),
}


def overview(harvest: Harvest, scope: Scope) -> Table:
    bands = CONFIDENCE_BANDS | SITE_BANDS
    counted = {"entities": int, "named": int, "share_named": float, "pages": int, "domains": int}
    table = Table("overview", "Entities by type", {"type": str} | counted | dict.fromkeys(bands, int))
    in_bands = ", ".join(f"count(*) FILTER ({condition})" for _, condition in bands.values())
    for id_type in harvest.types:
        [(entities, named, *banded)] = harvest.rows(
            f"SELECT count(*), count(name), {in_bands} FROM {harvest.entities(id_type)}"
        )
        mentions = harvest.mentions(id_type)
        [(pages,)] = harvest.rows(f"SELECT count(*) FROM (SELECT DISTINCT url FROM {mentions})")
        [(sites,)] = harvest.rows(f"SELECT count(DISTINCT nullif(domain, '')) FROM {mentions}")
        table.add([(id_type, entities, named, named / entities if entities else None, pages, sites, *banded)])
    return table


def domains(harvest: Harvest, scope: Scope, *, by_pages_too: bool = False) -> Table:
    """The sites with the most entities, and with `by_pages_too` also those with the most pages."""
    columns = {"type": str, scope.by: str, "entities": int, "pages": int, "share": float}
    table = Table("domains", "Richest sources", columns)
    for id_type in harvest.types:
        seen = f"(SELECT {SOURCE_KEYS[scope.grouping]} AS key, id, url FROM {harvest.mentions(id_type)})"
        with_ids, with_urls = (f"SELECT DISTINCT key, {column} FROM {seen}" for column in ("id", "url"))
        ranking = harvest.ranking(with_ids, scope)
        entities = ranking.counts
        pages = harvest.ranking(with_urls, scope).counts if by_pages_too else {}
        entities |= _counts(harvest, with_ids, pages.keys() - entities.keys())
        pages |= _counts(harvest, with_urls, entities.keys() - pages.keys())
        total = harvest.count(id_type)
        rows = ((id_type, key, count, pages[key], count / total) for key, count in entities.items())
        table.add_ranking(rows, ranking.length, f"{scope.by}s for {id_type}", id_type)
    return table


def _counts(harvest: Harvest, pairs: str, sites: set[str]) -> dict[str, int]:
    return harvest.ranking(f"{pairs} WHERE key IN {harvest.among(sites)}", Scope(0)).counts if sites else {}
