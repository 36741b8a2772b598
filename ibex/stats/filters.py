"""Which rows an export wants, as SQL."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ibex.engine import quoted
from ibex.errors import UsageError
from ibex.stats.groups import HOST, SOURCE_KEYS, group_key
from ibex.stats.harvest import Harvest
from ibex.stats.table import Scope


@dataclass(frozen=True)
class Filters:
    """`groups` maps site, host, country or company to the one that is wanted."""

    min_confidence: float
    domains: frozenset[str]
    groups: Mapping[str, str]

    @classmethod
    def of(
        cls, min_confidence: float, domain: str | Iterable[str] | None, groups: Mapping[str, str | None]
    ) -> "Filters":
        if not 0 <= min_confidence <= 1:
            raise UsageError(f"the least confidence must be between 0 and 1, not {min_confidence}")
        # A name from the command line may hold bytes that SQL cannot.
        named = {
            grouping: name.strip().encode(errors="replace").decode()
            for grouping, name in groups.items()
            if name is not None
        }
        return cls(min_confidence, frozenset() if domain in (None, ()) else _spellings(domain), named)

    def confident(self) -> list[str]:
        return [f"confidence >= '{float(self.min_confidence)}'::DOUBLE"] if self.min_confidence else []

    def in_domain(self) -> list[str]:
        pattern = rf"(?:^|\.)(?:{'|'.join(map(re.escape, sorted(self.domains)))})$"
        return [f"regexp_matches({HOST}, {quoted(pattern)})"] if self.domains else []

    def conditions(self, harvest: Harvest, table: str, id_type: str) -> tuple[list[str], list[str]]:
        """For entities or mentions: conditions on the row itself, and those that join the other table."""
        on_id, on_page = list[str](), self.in_domain()
        for grouping, name in self.groups.items():
            condition = f"lower({group_key(harvest, grouping, id_type)}) = lower({quoted(name)})"
            (on_page if grouping in SOURCE_KEYS else on_id).append(condition)
        if table == "entities":
            own, others, other_table = self.confident(), on_page, harvest.mentions(id_type)
        else:
            own, others, other_table = on_page, self.confident(), harvest.entities(id_type)
        joined = [f"id IN (SELECT id FROM {other_table} WHERE {all_of(others)})"] if others else []
        return own + on_id, joined

    def check_country(self, harvest: Harvest) -> None:
        """A country has many spellings, and a wrong one must not look like a country with no products."""
        if (wanted := self.groups.get("country")) is None:
            return
        from ibex.stats.geography import countries

        names = dict.fromkeys(row["country"] for row in countries(harvest, Scope(0)).records())
        if wanted.lower() not in map(str.lower, names):
            known = ", ".join(sorted(names)) or "none, as only GTINs and ISBNs have one"
            raise UsageError(f"{harvest.result.store} has no country {wanted!r}; it has {known}")


def all_of(conditions: Iterable[str]) -> str:
    return " AND ".join(conditions) or "true"


def _spellings(domain: str | Iterable[str] | None) -> frozenset[str]:
    """Domains are read as a page job reads them. An archive may spell a host in Unicode or in ASCII."""
    from ada_url import idna_to_unicode

    from ibex.archive import Selection

    domains = Selection.of(domain=domain).domains
    return domains.union(map(idna_to_unicode, domains))
