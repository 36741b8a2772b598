"""Turn web crawls into tables of things."""

from typing import TYPE_CHECKING

from ibex.errors import IbexError, UsageError
from ibex.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.engine import Cluster as Cluster
    from ibex.entities import harvest as harvest

_HOMES = {
    "Cluster": ".engine",
    "Slurm": ".engine",
    "status": ".engine",
    "evaluate": ".entities",
    "explain": ".entities",
    "harvest": ".entities",
    "merge": ".entities",
    "export": ".stats",
    "lookup": ".stats",
    "articles": ".articles",
    "attributes": ".attributes",
    "crawl": ".crawl",
    "stats": ".stats",
}
__all__ = ["IbexError", "UsageError"]
__all__ += list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
