"""The report on which shops have things for sale."""

from ibex.stats.groups import SOURCE_KEYS
from ibex.stats.harvest import Harvest
from ibex.stats.table import Scope, Table

_COUNTS = {
    "offers": "count(*)",
    "pages": "count(DISTINCT url)",
    "priced": "count(price)",
    "identified": "count(id)",
}


def offers(harvest: Harvest, scope: Scope, *, by_pages_too: bool = False) -> Table:
    """The shops with the most offers, and with `by_pages_too` also those with the most pages."""
    table = Table(
        "offers", "Offers by shop", {scope.by: str} | dict.fromkeys(_COUNTS, int) | {"share": float}
    )
    settings = harvest.result.settings
    if not settings.get("offers"):
        table.notes.append("This harvest has no offers: harvest it again with --offers.")
        return table
    # An offer without an identifier has no type, and counts unless types are left out.
    wanted = "true" if harvest.types == list(settings["types"]) else f"type IN {harvest.among(harvest.types)}"
    counts = ", ".join(f"{count} AS {column}" for column, count in _COUNTS.items())
    is_leader = " OR ".join(
        f"row_number() OVER (ORDER BY {column} DESC, shop) <= {scope.limit}"
        for column in (("offers", "pages") if by_pages_too else ("offers",))
    )
    head = harvest.rows(
        f"""SELECT *, offers / sum(offers) OVER (), count(*) OVER () FROM (
                SELECT {SOURCE_KEYS[scope.grouping]} AS shop, {counts}
                FROM {harvest.table("offers")} WHERE {wanted} GROUP BY shop
            ) QUALIFY {is_leader} ORDER BY offers DESC, shop"""
    )
    table.add_ranking((row[:-1] for row in head), head[0][-1] if head else 0, "shops")
    if not head:
        table.notes.append("No offers were found.")
    return table
