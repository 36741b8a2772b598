"""The body, title, authors, date and keywords of pages whose subject is the article itself."""

from typing import TYPE_CHECKING

from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.articles.declared import declares_article as declares_article
    from ibex.articles.extractor import Extractor as Extractor
    from ibex.articles.job import extract as extract
    from ibex.articles.saved import article_text as article_text
    from ibex.articles.saved import read_article as read_article
    from ibex.articles.training.run import train as train

_HOMES = {
    "Extractor": ".extractor",
    "declares_article": ".declared",
    "extract": ".job",
    "article_text": ".saved",
    "read_article": ".saved",
    "train": ".training.run",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
