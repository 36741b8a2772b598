"""Find entities by part of a name or an alias, for any number of queries at once."""

import json

from ibex.engine import quoted
from ibex.stats.harvest import Harvest
from ibex.support.display import printable

MAX_WORDS = 50
# Up to this many queries, it is quickest to try each on every name.
_FEW_QUERIES = 50
_CLUE_LENGTH = 10
_SHAPE = '[{"number": "INT", "words": ["VARCHAR"], "clue": "VARCHAR"}]'


def search_names(harvest: Harvest, queries: list[str], limit: int) -> dict[str, list[tuple[str, str]]]:
    """Names that hold every word, whatever the case and accents: exact ones first, then the best known."""
    found: dict[str, list[tuple[str, str]]] = {query: [] for query in queries}
    asked = []
    for number, query in enumerate(queries):
        words = printable(query).split()[:MAX_WORDS]
        # Punctuation alone names nothing. The longest word is the likeliest to be rare.
        if telling := [word for word in words if any(map(str.isalnum, word))]:
            asked.append({"number": number, "words": words, "clue": max(telling, key=len)})
    for number, id_type, entity_id in harvest.stream(_matches(harvest, asked, limit)) if asked else ():
        found[queries[number]].append((id_type, entity_id))
    return found


def _matches(harvest: Harvest, asked: list[dict], limit: int) -> str:
    named = " UNION ALL ".join(
        f"SELECT {quoted(id_type)} AS type, id, {name} AS name, domains FROM {harvest.entities(id_type)}"
        for id_type in harvest.types
        for name in ("name", "unnest(aliases)")
    )
    order = "folded <> array_to_string(words, ' '), domains DESC, length(name), type, id"
    return f"""
        WITH names AS NOT MATERIALIZED (SELECT *, {_folded("name")} AS folded FROM ({named})),
             asked AS (
                SELECT number, [{_folded("word")} FOR word IN words] AS words,
                       left({_folded("clue")}, {_CLUE_LENGTH}) AS clue
                FROM (SELECT unnest(from_json({quoted(json.dumps(asked))}, '{_SHAPE}'), max_depth := 2)))
        SELECT number, type, id FROM (
            FROM {_with_clues(len(asked))} WHERE list_bool_and([contains(folded, word) FOR word IN words])
            QUALIFY row_number() OVER (PARTITION BY number, type, id ORDER BY {order}) = 1)
        QUALIFY row_number() OVER (PARTITION BY number ORDER BY {order}) <= {limit}
        ORDER BY {order}"""


def _with_clues(queries: int) -> str:
    """Each name with each query whose clue it holds."""
    if queries <= _FEW_QUERIES:
        return "names JOIN asked ON contains(folded, clue)"
    # A clue has no space, so it lies within a word, and names have far fewer different words than words.
    return """(
        WITH name_words AS NOT MATERIALIZED (SELECT *, unnest(string_split(folded, ' ')) AS part FROM names),
             sizes AS (SELECT DISTINCT length(clue) AS size FROM asked),
             pieces AS (
               SELECT part, unnest([substr(part, n, size) FOR n IN range(1, length(part) - size + 2)]) AS clue
               FROM (SELECT DISTINCT part FROM name_words), sizes)
        SELECT DISTINCT type, id, name, domains, folded, clue
        FROM name_words JOIN (FROM pieces SEMI JOIN asked USING (clue)) USING (part)
    ) JOIN asked USING (clue)"""


def _folded(expression: str) -> str:
    return f"replace(strip_accents(lower({expression})), '’', '''')"
