"""The harvest: identifiers and their names."""

from typing import TYPE_CHECKING

from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.entities.corrections.correcting import correct as correct
    from ibex.entities.corrections.correcting import withdraw as withdraw
    from ibex.entities.evaluation import evaluate as evaluate
    from ibex.entities.explanation import explain as explain
    from ibex.entities.facts.columns import FACT_TYPES as FACT_TYPES
    from ibex.entities.facts.columns import FactColumns as FactColumns
    from ibex.entities.gold import sample as sample
    from ibex.entities.harvesting import harvest as harvest
    from ibex.entities.harvesting import merge as merge
    from ibex.entities.one_page import harvest_page as harvest_page
    from ibex.entities.one_page import page_offers as page_offers
    from ibex.entities.stored import StoredHarvest as StoredHarvest

_HOMES = {
    "FACT_TYPES": ".facts.columns",
    "FactColumns": ".facts.columns",
    "StoredHarvest": ".stored",
    "correct": ".corrections.correcting",
    "withdraw": ".corrections.correcting",
    "evaluate": ".evaluation",
    "explain": ".explanation",
    "harvest": ".harvesting",
    "harvest_page": ".one_page",
    "merge": ".harvesting",
    "page_offers": ".one_page",
    "sample": ".gold",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
