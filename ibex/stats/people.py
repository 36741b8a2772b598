"""Reports on email addresses, which are counted and never listed."""

from ibex.stats.harvest import Harvest
from ibex.stats.table import AT_SIGN, Scope, Table
from ibex.web.lexicon import word_list

_SUFFIX = r",? (?:[JS]r\.?|II|III|IV)$"
_PARTICLES = "al|bin|da|das|de|del|della|den|der|di|dos|du|el|la|le|ten|ter|van|von|zu"
# A single word may be either part, so it counts only as a full name. An initial is no first name.
_PARTS = {
    "first": r"regexp_extract(ordered, '^(\pL[\pL\pM''’-]+) ', 1)",
    "last": rf"""regexp_extract(ordered,
                 ' ((?:(?i:{_PARTICLES}) )*\pL[\pL\pM''’-]+)$', 1)""",
    "full": "name",
}


def email_domains(harvest: Harvest, scope: Scope) -> Table:
    columns = {"domain": str, "addresses": int, "share": float}
    table = Table("email-domains", "Addresses by mail domain", columns)
    if "email" in harvest.types:
        ranking = harvest.ranking(
            f"SELECT split_part(id, '@', -1) AS key FROM {harvest.entities('email')}", scope
        )
        table.add_ranking(ranking.rows(), ranking.length, "mail domains")
    return table


def names(harvest: Harvest, scope: Scope) -> Table:
    columns = {"part": str, "name": str, "addresses": int, "share": float}
    table = Table("names", "Most common names of people", columns)
    if "email" in harvest.types:
        harvest.rows(f"CREATE OR REPLACE TEMP TABLE people AS {_people(harvest)}")
        for part, expression in _PARTS.items():
            # Some pages write names in capitals, and those count with the usual spelling.
            ranking = harvest.ranking(
                f"SELECT lower({expression}) AS key FROM people WHERE {expression} <> ''", scope
            )
            usual = harvest.mapping(
                f"""SELECT lower(spelling), spelling FROM (SELECT {expression} AS spelling FROM people)
                    WHERE lower(spelling) IN {harvest.among(ranking.counts)} GROUP BY spelling
                    ORDER BY spelling NOT IN (upper(spelling), lower(spelling)), count(*), spelling DESC"""
            )
            rows = ((part, usual[key], count, share) for key, count, share in ranking.rows())
            table.add_ranking(rows, ranking.length, f"{part} names", part)
    return table


def _people(harvest: Harvest) -> str:
    """SQL for each name as it is written, and `ordered` with the given name first and no suffix."""
    given, family = word_list("given"), word_list("family")
    return rf"""
        SELECT name, CASE
            WHEN regexp_matches(bare, '^\S+, ') THEN regexp_replace(bare, '^(.*?), (.*)$', '\2 \1')
            WHEN regexp_matches(bare, '^\p{{Lu}}{{4,}} \p{{Lu}}\p{{Ll}}')
                 OR (len(words) = 2 AND words[1] IN {harvest.among(family - given)}
                     AND words[2] IN {harvest.among(given)})
                THEN regexp_replace(bare, '^(\S+) (.*)$', '\2 \1')
            ELSE bare END AS ordered
        FROM (SELECT name, regexp_replace(name, '{_SUFFIX}', '') AS bare,
                     string_split(strip_accents(lower(bare)), ' ') AS words
              FROM {harvest.entities("email")} WHERE NOT regexp_matches(name, '{AT_SIGN}'))"""
