"""Reports on a harvest, look-ups in it, and exports of it."""

from typing import TYPE_CHECKING

from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.stats.card import card_details as card_details
    from ibex.stats.card import card_text as card_text
    from ibex.stats.entity import Entity as Entity
    from ibex.stats.exporting import export as export
    from ibex.stats.finding import Match as Match
    from ibex.stats.finding import lookup as lookup
    from ibex.stats.id_lists import parse_queries as parse_queries
    from ibex.stats.page import write_html as write_html
    from ibex.stats.reports import report as report
    from ibex.stats.reports import tables as tables
    from ibex.stats.table import AT_SIGN as AT_SIGN
    from ibex.stats.writing import write_matches as write_matches
    from ibex.stats.writing import write_tables as write_tables

# Each report's module. It loads on use, so the overview does not wait for the GS1 and ISBN ranges.
REPORTS = {
    "overview": ".sources",
    "domains": ".sources",
    "email-domains": ".people",
    "names": ".people",
    "countries": ".geography",
    "companies": ".companies",
    "trade": ".geography",
    "years": ".years",
    "offers": ".shops",
}

_HOMES = {
    "AT_SIGN": ".table",
    "Entity": ".entity",
    "Match": ".finding",
    "card_details": ".card",
    "card_text": ".card",
    "export": ".exporting",
    "lookup": ".finding",
    "parse_queries": ".id_lists",
    "report": ".reports",
    "tables": ".reports",
    "write_html": ".page",
    "write_matches": ".writing",
    "write_tables": ".writing",
}
__all__ = ["REPORTS"]
__all__ += list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
