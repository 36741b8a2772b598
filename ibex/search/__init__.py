"""Index a crawl, search it, learn its ranking, and serve it."""

from typing import TYPE_CHECKING, Any

from ibex.support.extras import require
from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.search.building.build import build_index as build_index
    from ibex.search.index import SearchIndex as SearchIndex
    from ibex.search.index import open_index as open_index
    from ibex.search.query_files import read_queries as read_queries
    from ibex.search.ranking.training import train_ranker as train_ranker
    from ibex.search.results import Hit as Hit
    from ibex.search.results import Results as Results
    from ibex.search.web.server import serve as serve
    from ibex.search.writing import write_results as write_results
    from ibex.search.writing import write_run as write_run

_HOMES = {
    "Hit": ".results",
    "Results": ".results",
    "SearchIndex": ".index",
    "build_index": ".building.build",
    "open_index": ".index",
    "read_queries": ".query_files",
    "serve": ".web.server",
    "train_ranker": ".ranking.training",
    "write_results": ".writing",
    "write_run": ".writing",
}
__all__ = list(_HOMES)
_load = lazy_names(__name__, _HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        require("search")
    return _load(name)
