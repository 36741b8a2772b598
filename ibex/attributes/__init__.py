"""Label one site, and extract the same attributes from every site of its kind."""

from typing import TYPE_CHECKING

from ibex.support.lazy import lazy_names

if TYPE_CHECKING:
    from ibex.attributes.evaluation import evaluate as evaluate
    from ibex.attributes.extraction.job import extract as extract
    from ibex.attributes.learning.job import learn as learn

_HOMES = {"evaluate": ".evaluation", "extract": ".extraction.job", "learn": ".learning.job"}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
