"""Turn web crawls into tables of things."""

from typing import TYPE_CHECKING

from ibex.errors import IbexError, UsageError
from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.engine import Cluster as Cluster
    from ibex.engine import Slurm as Slurm
    from ibex.engine import estimate as estimate
    from ibex.engine import status as status
    from ibex.entities import correct as correct
    from ibex.entities import evaluate as evaluate
    from ibex.entities import explain as explain
    from ibex.entities import harvest as harvest
    from ibex.entities import harvest_page as harvest_page
    from ibex.entities import merge as merge
    from ibex.entities import page_offers as page_offers
    from ibex.entities import withdraw as withdraw
    from ibex.forgetting import forget as forget
    from ibex.stats import export as export
    from ibex.stats import lookup as lookup
    from ibex.userfiles import assume_encoding as assume_encoding

_HOMES = {
    "Cluster": ".engine",
    "Slurm": ".engine",
    "estimate": ".engine",
    "status": ".engine",
    "correct": ".entities",
    "withdraw": ".entities",
    "evaluate": ".entities",
    "explain": ".entities",
    "harvest": ".entities",
    "harvest_page": ".entities",
    "merge": ".entities",
    "page_offers": ".entities",
    "forget": ".forgetting",
    "export": ".stats",
    "lookup": ".stats",
    "assume_encoding": ".userfiles",
    "articles": ".articles",
    "attributes": ".attributes",
    "crawl": ".crawl",
    "search": ".search",
    "stats": ".stats",
}
__all__ = ["IbexError", "UsageError"]
__all__ += list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
