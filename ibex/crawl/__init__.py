"""Fetch sites into WARC archives, politely and with the important pages first."""

from typing import TYPE_CHECKING

from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.crawl.run import fetch as fetch
    from ibex.crawl.settings import Settings as Settings
    from ibex.crawl.summary import CrawlSummary as CrawlSummary

_HOMES = {"CrawlSummary": ".summary", "Settings": ".settings", "fetch": ".run"}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
