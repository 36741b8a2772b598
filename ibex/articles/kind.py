"""Whether a page is an article, or a listing, an error page or something else."""

import re
from typing import Literal

import numpy as np

from ibex.articles.body.measures import STOP
from ibex.articles.reading import Located

PageKind = Literal["article", "listing", "error", "other"]

_ERROR = re.compile(
    r"^\W*(?:40[0-4]|410|429|50[0-4])\W*(?:$|[-|–])|(?:error|fehler|erreur|erro|errore|ошибка"
    r"|http)\W{0,3}[45]\d\d\b|\b[45]\d\d\W{1,3}(?:error|fehler|forbidden|not |page|seite|bad |service"
    r"|unauth)|^\W*(?:server |database )?error\W*$|internal server error|service unavailable"
    r"|bad gateway|(?:page|file|article|post|content|^)\s?(?:was )?not found\W*(?:$|[-|–])"
    r"|nothing found|access denied|page (?:you .{0,25})?(?:can.?t|cannot|could ?n.t|does ?n.t|is ?n.t"
    r"|no longer) (?:be found|exist|avail)|(?:can.?t|couldn.t|cannot) find (?:that|the|this) page"
    r"|something went wrong\W*$|just a moment\W*$|attention required|are you a robot|under maintenance"
    r"|seite (?:\w+ ){0,2}nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada"
    r"|pagina (?:non trovata|niet gevonden)|nie znaleziono|страница не найдена|sayfa bulunamadı"
    r"|页面.{0,2}不存在|找不到[网網页頁]|页面未找到|見つかりません|찾을 수 없",
    re.IGNORECASE,
)
_FRONT_ADDRESS = re.compile(r"https?://[^/?]+/?(?:(?:index|default|home)\.\w+)?$", re.IGNORECASE)
_LISTING_ADDRESS = re.compile(
    r"/(?:tags?|category|categories|topics?|authors?|search)(?:/[^/.]*)?/?(?:$|\?)|/page/\d+/?$"
    r"|[?&](?:q|s|query)=."
)
_BUY = re.compile(
    r"add to (?:cart|basket|bag)|in den (?:warenkorb|einkaufswagen)|ajouter au panier|añadir a[l ]"
    r"|al carrello|ao carrinho|in winkelwagen|do koszyka|в корзину|加入[购購]物|カートに入れる"
)
_LISTING_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})
_SHORTEST = 200  # Sizes are in Latin characters or their like.
_SHORT = 500
_LONG = 4000
_MAX_TEASER = 700
_MIN_TEASERS = 3


def kind_of(page: Located, body: list[int]) -> PageKind:
    reading = page.reading
    declared, measures = reading.declared, reading.measures
    unlinked = measures.size * (1 - measures.linked)
    size = unlinked[body].sum()
    headline = "" if reading.headline is None else measures.texts[reading.headline]
    said_article = len(declared.articles) == 1 or "article:published_time" in declared.meta
    if size < (_SHORTEST if said_article else _SHORT) and (
        _ERROR.search(declared.title) or _ERROR.search(headline)
    ):
        return "error"
    teasers, in_teasers = _teasers(page)
    own = (unlinked * ~in_teasers)[body].sum()
    mostly_teasers = (
        own < _SHORTEST / 2 and size < _LONG if said_article else own < max(2 * _SHORTEST, size / 4)
    )
    if teasers >= _MIN_TEASERS and mostly_teasers:
        return "listing"
    if said_article:
        return "article" if size >= _SHORTEST / 4 else "other"
    if declared.types & _LISTING_TYPES or (size < _LONG and _LISTING_ADDRESS.search(declared.url)):
        return "listing"
    if size < _LONG and (_FRONT_ADDRESS.match(declared.url) or _sells(page)):
        return "other"
    # A page that does not call itself an article needs running text, and the model must be sure of it.
    sure = unlinked[(page.chances > 0.5) & ((measures.size > 80) | (measures.last_kind == STOP))].sum()
    return "article" if sure >= _SHORTEST else "other"


def _sells(page: Located) -> bool:
    declared, texts = page.reading.declared, page.reading.measures.texts
    if "Product" in declared.types or any("product" in kind for kind in declared.in_meta("og:type")):
        return True
    buttons = [text for text in texts[page.top : page.top + 60] if len(text) < 30]
    return "price" in declared.meta or bool(_BUY.search("\n".join(buttons).lower()))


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
