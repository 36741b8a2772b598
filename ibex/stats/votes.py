"""Each entity's attributes. They all come from one page, so that a price keeps its currency."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from ibex.stats.harvest import Harvest

Attributes = dict[str, list[str]]
# The part of an ID that all its spellings hold.
_CORE = {"isbn": "id[4:12]", "gtin": "ltrim(id, '0')"}


def own_values(harvest: Harvest, id_type: str, condition: str) -> str:
    """SQL for the values on the pages whose own subject is an ID that meets `condition`.

    Of several editions or variants, a page's values go to the one that its address or a value spells.
    """
    mentions, core = harvest.mentions(id_type), _CORE.get(id_type, "id")
    spelling = "replace({}, '-', '')" if id_type in _CORE else "lower({})"
    is_spelt = " OR ".join(f"contains({spelling.format(column)}, {core})" for column in ("url", "value"))
    return f"""(
        WITH pages AS (SELECT DISTINCT id, domain, url FROM {mentions} WHERE own AND {condition}),
             subjects AS (SELECT url, count(DISTINCT id) AS n FROM {mentions} SEMI JOIN pages USING (url)
                          WHERE own GROUP BY url)
        SELECT id, attribute, domain, url, value, coalesce(confidence, 0) AS confidence
        FROM pages JOIN subjects USING (url) JOIN {harvest.attributes} USING (url) WHERE value <> ''
        QUALIFY n = 1 OR bool_or({is_spelt}) OVER (PARTITION BY id, url))"""


def voted_attributes(harvest: Harvest, id_type: str, condition: str) -> Iterator[tuple[str, Attributes]]:
    """Yield the IDs that have attributes, in order. The page wins whose values most other sites give too."""
    if not harvest.attributes:
        return
    rows = harvest.stream(
        rf"""WITH stated AS (
                SELECT id, domain, url, attribute,
                       trim(regexp_replace(lower(value), '\s+', ' ', 'g'), '.,;: ') AS folded,
                       min(value) AS spelling, max(confidence) AS sure
                FROM {own_values(harvest, id_type, condition)} GROUP BY ALL),
             backing AS (
                SELECT id, attribute, folded, count(DISTINCT domain) - 1 AS others FROM stated GROUP BY ALL),
             winners AS (
                SELECT id, url FROM stated JOIN backing USING (id, attribute, folded) GROUP BY id, url
                QUALIFY row_number() OVER (
                    PARTITION BY id ORDER BY sum(others) DESC, round(sum(sure), 6) DESC, url) = 1)
            SELECT id, attribute, spelling FROM stated SEMI JOIN winners USING (id, url)
            ORDER BY id, attribute, sure DESC, spelling"""
    )
    for entity_id, of_entity in groupby(rows, itemgetter(0)):
        by_name = groupby(of_entity, itemgetter(1))
        yield entity_id, {name: [row[2] for row in values] for name, values in by_name}
