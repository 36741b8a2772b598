"""Find entities by an identifier in any spelling, or by part of a name."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ibex.display import printable
from ibex.errors import UsageError
from ibex.ids import installed_types, readings
from ibex.stats.entity import Entity, entities
from ibex.stats.harvest import Harvest, open_harvest, quoted
from ibex.stats.id_lists import number_readings
from ibex.stats.table import DEFAULT_TOP, Scope
from ibex.userfiles import FilePath

MAX_NAME_SEARCHES = 100
MAX_NAME_WORDS = 50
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
    """The matches of each query, in the order asked. A name gives at most `top` of them (0: all).

    Each search for part of a name reads every name. So with more than 100 queries that are no identifiers,
    only whole names match, which takes one reading for all.
    """
    asked = list(dict.fromkeys([queries] if isinstance(queries, str) else queries))
    limit = Scope(top).limit
    if sources < 0:
        raise UsageError(f"sources must be 0 or more, not {sources}")
    with open_harvest(folder, type) as harvest:
        id_types = installed_types(harvest.types)
        keys = {query: readings(printable(query).strip(), id_types) for query in asked}
        names = [query for query in asked if not keys[query]]
        if len(names) <= MAX_NAME_SEARCHES:
            keys |= {name: _by_name(harvest, printable(name), limit) for name in names}
        else:
            keys |= _by_whole_name(harvest, names, limit)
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


def _by_whole_name(harvest: Harvest, texts: list[str], limit: int) -> dict[str, list[_Key]]:
    wanted = {text: " ".join(printable(text).split()) for text in texts}
    named = " UNION ALL ".join(
        f"SELECT {quoted(id_type)} AS type, * FROM {harvest.entities(id_type)}" for id_type in harvest.types
    )
    hits = defaultdict(list)
    for text, id_type, entity_id in harvest.stream(
        f"""SELECT text, type, id FROM ({named}) JOIN {harvest.among(set(wanted.values()))} AS asked(text)
                ON {_folded("name")} = {_folded("text")}
            QUALIFY row_number() OVER (PARTITION BY text ORDER BY domains DESC, type, id) <= {limit}
            ORDER BY domains DESC, type, id"""
    ):
        hits[text].append((id_type, entity_id))
    return {text: list(hits[name]) for text, name in wanted.items()}


def _by_name(harvest: Harvest, text: str, limit: int) -> list[_Key]:
    """Names that hold every word, whatever the case and accents: exact ones first, then the best known."""
    words = text.split()[:MAX_NAME_WORDS]
    if not words:
        return []
    holds_all = " AND ".join(f"contains({_folded('name')}, {_folded(quoted(word))})" for word in words)
    hits = " UNION ALL ".join(
        f"SELECT {quoted(id_type)} AS type, * FROM {harvest.entities(id_type)} WHERE {holds_all}"
        for id_type in harvest.types
    )
    return harvest.rows(
        f"""SELECT type, id FROM ({hits})
            ORDER BY {_folded("name")} <> {_folded(quoted(" ".join(words)))},
                     domains DESC, length(name), type, id
            LIMIT {limit}"""
    )


def _folded(expression: str) -> str:
    return f"replace(strip_accents(lower({expression})), '’', '''')"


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
