"""What a row of the page opens to: some of its things, and the command that exports them all."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ibex.engine import quoted
from ibex.engine.masking import PERSONAL_TYPES
from ibex.ids import installed_types
from ibex.stats.groups import SOURCE_KEYS, group_key
from ibex.stats.harvest import Harvest
from ibex.stats.page.privacy import is_showable, link_to, masked
from ibex.stats.table import ADDRESS_MASK
from ibex.web import host_of

THINGS_SHOWN = 5
# With `--top 0`, later rows of a ranking give only their command, which keeps the page small.
ROWS_WITH_THINGS = 500
# More are drawn than shown, as many have no name, or that of another size or edition.
_DRAWN = 40


@dataclass(frozen=True)
class Thing:
    id: str
    name: str | None
    link: str | None

    @property
    def host(self) -> str:
        return host_of(self.link or "")


@dataclass(frozen=True)
class Opening:
    things: Sequence[Thing]
    commands: Sequence[str]
    is_withheld: bool


class Opener:
    def __init__(self, harvest: Harvest) -> None:
        self._harvest = harvest
        # A path that the page cannot show is left out, and the commands are then run in that folder.
        self.folder = folder if is_showable(folder := str(harvest.result.store)) else "."
        # A type that is not installed may be personal too, for all that ibex can tell.
        known = installed_types(harvest.types)
        self._listed = {name for name, kind in known.items() if kind.thing != "person"} - PERSONAL_TYPES

    def open_rows(self, rows: Sequence[dict[str, Any]], grouping: str, column: str) -> None:
        """Give each row of a report its `opening`. `column` names the row's type, site, country and so on."""
        for id_type in self._harvest.types:
            of_type = [row for row in rows if row["type"] == id_type and row["entities"]]
            # A brand's row stands for all of its prefixes.
            groups = [row[column].split() if grouping == "company" else [row[column]] for row in of_type]
            keys = [key for group in groups[:ROWS_WITH_THINGS] for key in group]
            is_listed = id_type in self._listed
            things = self._things(id_type, grouping, keys) if keys and is_listed else {}
            for row, group in zip(of_type, groups, strict=True):
                shown = _varied(thing for key in group for thing in things.get(key, ()))
                commands = [command for key in group if (command := self._command(id_type, grouping, key))]
                row["opening"] = Opening(shown, commands, not is_listed)

    def _command(self, id_type: str, grouping: str, key: str) -> str | None:
        if ADDRESS_MASK in key or not is_showable(key):
            return None
        group = [] if grouping == "type" else [f"--{grouping}", key]
        return shlex.join(["ibex", "export", self.folder, "--type", id_type, *group])

    def _things(self, id_type: str, grouping: str, keys: list[str]) -> dict[str, list[Thing]]:
        harvest = self._harvest
        drawn = harvest.mapping(
            f"""SELECT key, max_by({{'id': id, 'url': url}}, rank, {_DRAWN})
                FROM ({self._ranked(id_type, grouping)}) WHERE key IN {harvest.among(keys)} GROUP BY key"""
        )
        ids = {each["id"] for of_key in drawn.values() for each in of_key}
        names = harvest.mapping(
            f"SELECT id, name FROM {harvest.entities(id_type)} WHERE id IN {harvest.among(ids)}"
        )
        return {
            key: _varied(Thing(each["id"], names.get(each["id"]), link_to(each["url"])) for each in of_key)
            for key, of_key in drawn.items()
        }

    def _ranked(self, id_type: str, grouping: str) -> str:
        """SQL for `key`, `id`, `url` and `rank`. A hash breaks ties, so one harvest always gives one page."""
        harvest = self._harvest
        key = quoted(id_type) if grouping == "type" else group_key(harvest, grouping, id_type)
        if grouping in SOURCE_KEYS:
            # A site's things link to that site's pages, and those with a page of their own come first.
            table, merit = harvest.mentions(id_type), "own::INT"
        else:
            table = harvest.entities(id_type)
            merit = (
                "CASE WHEN name IS NULL THEN 0 ELSE least(domains, 999) + 1000 * (confidence >= 0.9)::INT END"
            )
        rank = f"(coalesce({merit}, 0)::BIGINT << 48) + (hash(id, url) >> 16)::BIGINT"
        return f"SELECT {key} AS key, id, url, {rank} AS rank FROM {table}"


def _varied(things: Iterable[Thing]) -> list[Thing]:
    """The first few, each name once, and those with a name and a link before the others."""
    chosen: dict[str, Thing] = {}
    for thing in sorted(things, key=lambda thing: (not thing.name, not thing.link)):
        if masked(text := f"{thing.id} {thing.name}") == text:
            chosen.setdefault((thing.name or thing.id).casefold(), thing)
    return list(chosen.values())[:THINGS_SHOWN]
