"""Whether a page is an article, or a listing, an error page or something else."""

import re
from typing import Literal

import numpy as np

from ibex.articles.reading import Located

PageKind = Literal["article", "listing", "error", "other"]

_ERROR = re.compile(
    r"^\W*(?:40[0-4]|410|429|50[0-4])\W*$|(?:error|fehler|erreur|erro|errore|ошибка|http)\W{0,3}[45]\d\d\b"
    r"|\b[45]\d\d\W{1,3}(?:error|fehler|forbidden|not |page|seite|bad |service|unauth)|^\W*(?:server |database )?error\W*$"
    r"|(?:page|file|article|post|content|nothing|^)\s?(?:was )?not found\W*(?:$|[-|–])|nothing found|access denied"
    r"|page (?:you .{0,25})?(?:can.?t|cannot|could ?n.t|does ?n.t|is ?n.t|no longer) (?:be found|exist|available)"
    r"|(?:can.?t|couldn.t|cannot) find (?:that|the|this) page|internal server error|service unavailable|bad gateway"
    r"|just a moment\W*$|attention required|are you a robot|under maintenance|seite (?:\w+ ){0,2}nicht gefunden"
    r"|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina (?:non trovata|niet gevonden)"
    r"|nie znaleziono|страница не найдена|sayfa bulunamadı|页面不存在|找不到[网網页頁]|页面未找到|見つかりません|찾을 수 없",
    re.IGNORECASE,
)
_LISTING_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})
_MIN_ARTICLE = 200  # Sizes are in Latin characters or their like.
_MAX_ERROR = 1000
_MAX_TEASER = 700
_MIN_TEASERS = 3


def kind_of(page: Located, body: list[int]) -> PageKind:
    reading = page.reading
    declared, measures = reading.declared, reading.measures
    size = (measures.size * (1 - measures.linked))[body].sum()
    if size < _MAX_ERROR:
        headline = "" if reading.headline is None else measures.texts[reading.headline]
        if _ERROR.search(declared.title) or _ERROR.search(headline):
            return "error"
    said_article = len(declared.articles) == 1 or "article:published_time" in declared.meta
    if not said_article and declared.types & _LISTING_TYPES:
        return "listing"
    teasers, in_teasers = _teasers(page)
    own = (measures.size * (1 - measures.linked) * ~in_teasers)[body].sum()
    if teasers >= _MIN_TEASERS and own < (
        _MIN_ARTICLE / 2 if said_article else max(2 * _MIN_ARTICLE, size / 4)
    ):
        return "listing"
    sells = "Product" in declared.types or any("product" in kind for kind in declared.in_meta("og:type"))
    if sells and not declared.articles and not said_article:
        return "other"
    return "article" if size >= (_MIN_ARTICLE / 2 if said_article else _MIN_ARTICLE) else "other"


def _teasers(page: Located) -> tuple[int, np.ndarray]:
    """How many short texts stand under linked headings of one style, and which blocks those are."""
    reading = page.reading
    measures, evidence = reading.measures, reading.evidence
    linked = evidence.is_heading & (measures.linked > 0.8) & ~evidence.foreign
    for address, _, block in reading.layout.links if linked.any() else ():
        if address.startswith("#") and block < measures.count:
            linked[block] = False  # A heading that links to itself.
    if not linked.any():
        return 0, linked
    linked &= evidence.kind == np.bincount(evidence.kind[linked]).argmax()
    section = np.bincount(evidence.heading, measures.size, measures.count)
    # A blog's front page shows whole posts: there the body is spread over many linked headings.
    kept = np.bincount(evidence.heading, measures.size * page.chances, measures.count)
    teasers = linked & ((section < _MAX_TEASER) | (kept < kept.sum() / 2) | ((kept[linked] > 100).sum() > 2))
    return int(teasers.sum()), teasers[evidence.heading]
