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


def domains(harvest: Harvest, scope: Scope) -> Table:
    columns = {"type": str, scope.by: str, "entities": int, "pages": int, "share": float}
    table = Table("domains", "Richest sources", columns)
    site = SOURCE_KEYS[scope.grouping]
    for id_type in harvest.types:
        seen = f"(SELECT {site} AS site, id, url FROM {harvest.mentions(id_type)})"
        ranking = harvest.ranking(f"SELECT site AS key FROM (SELECT DISTINCT site, id FROM {seen})", scope)
        pages = harvest.mapping(
            f"""SELECT site, count(*) FROM (
                        SELECT DISTINCT site, url FROM {seen} WHERE site IN {harvest.among(ranking.counts)}
                    ) GROUP BY site"""
        )
        total = harvest.count(id_type)
        rows = ((id_type, key, count, pages[key], count / total) for key, count in ranking.counts.items())
        table.add_ranking(rows, ranking.length, f"{scope.by}s for {id_type}")
    return table
