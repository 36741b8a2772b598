"""Find entities by an identifier in any spelling, or by part of a name."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ibex.errors import UsageError
from ibex.ids import installed_types, readings
from ibex.stats.entity import Entity, entities
from ibex.stats.harvest import Harvest, open_harvest
from ibex.stats.id_lists import number_readings
from ibex.stats.name_search import search_names
from ibex.stats.table import DEFAULT_TOP, Scope
from ibex.support.display import printable
from ibex.userfiles import FilePath

_Key = tuple[str, str]


@dataclass
class Match(Entity):
    """`sources` are some of its pages, the one that shows the name first. `query` is what found it."""

    sources: list[str]
    query: str


def lookup(
    folder: FilePath,
    queries: str | Iterable[str],
    *,
    type: str | None = None,
    top: int = DEFAULT_TOP,
    sources: int = 5,
) -> list[Match]:
    """The matches of each query, in the order asked. A name gives at most `top` of them (0: all)."""
    asked = list(dict.fromkeys([queries] if isinstance(queries, str) else queries))
    limit = Scope(top).limit
    if sources < 0:
        raise UsageError(f"sources must be 0 or more, not {sources}")
    with open_harvest(folder, type) as harvest:
        id_types = installed_types(harvest.types)
        keys = {query: readings(printable(query).strip(), id_types) for query in asked}
        names = [query for query in asked if not keys[query]]
        keys |= search_names(harvest, names, limit)
        missing = [id_type for id_type in harvest.types if id_type not in id_types]
        unread = set(names)
        for query in asked:
            # An ID as stored is always found, even a DOI whose end reads like a sentence's.
            as_stored = harvest.types if query in unread else [*missing, *dict(keys[query])]
            text = printable(query).strip()
            keys[query][:0] = [(id_type, text) for id_type in as_stored] + number_readings(text, id_types)
        found = _fetch(harvest, {key for each in keys.values() for key in each}, sources)
    return [
        Match(**vars(found[key][0]), sources=found[key][1], query=query)
        for query in asked
        for key in dict.fromkeys(keys[query])
        if key in found
    ]


def _fetch(harvest: Harvest, keys: set[_Key], sources: int) -> dict[_Key, tuple[Entity, list[str]]]:
    found = {}
    for id_type in harvest.types:
        if ids := {entity_id for key_type, entity_id in keys if key_type == id_type}:
            condition = f"id IN {harvest.among(ids)}"
            pages = _pages(harvest, id_type, condition, sources)
            for entity in entities(harvest, id_type, condition):
                urls = dict.fromkeys(filter(None, [entity.url, *pages[entity.id]]))
                found[id_type, entity.id] = entity, list(urls)[:sources]
    return found


def _pages(harvest: Harvest, id_type: str, condition: str, count: int) -> defaultdict[str, list[str]]:
    """Each site gets a turn, and pages about the entity come before pages that list it."""
    pages = defaultdict(list)
    for entity_id, url in harvest.stream(
        f"""SELECT id, url FROM (
                SELECT id, url, bool_or(own) AS about,
                       row_number() OVER (PARTITION BY id, domain ORDER BY bool_or(own) DESC, url) AS turn
                FROM {harvest.mentions(id_type)} WHERE {condition} GROUP BY id, domain, url)
            QUALIFY row_number() OVER (PARTITION BY id ORDER BY turn, about DESC, url) <= {count}
            ORDER BY turn, about DESC, url"""
    ):
        pages[entity_id].append(url)
    return pages
