"""Whether a page is an article, or a listing, an error page or something else."""

import re
from typing import Literal, cast

import numpy as np
from lxml import etree

from ibex.articles.body.features import running
from ibex.articles.body.measures import STOP
from ibex.articles.reading import Located
from ibex.web import host_of

PageKind = Literal["article", "listing", "error", "other"]

_ERROR = re.compile(
    r"^\W*(?:40[0-4]|410|429|50[0-4])\W*(?:$|[-|–])|^\W*404\b|(?:error|fehler|erreur|erro|errore|ошибка"
    r"|http)\W{0,3}[45]\d\d\b|\b[45]\d\d\W{1,3}(?:error|fehler|forbidden|not |page|seite|bad |service"
    r"|unauth)|^\W*(?:server |database )?error\W*$|internal server error|service unavailable"
    r"|bad gateway|(?:page|file|article|post|content|^)\s?(?:was )?not found\W*(?:$|[-|–])"
    r"|nothing found|access denied|page (?:you .{0,25})?(?:can.?t|cannot|could ?n.t|does ?n.t|is ?n.t"
    r"|no longer) (?:be found|exist|avail)|(?:can.?t|couldn.t|cannot) find (?:that|the|this) page"
    r"|something went wrong\W*$|just a moment\W*$|attention required|are you a robot|under maintenance"
    r"|seite (?:\w+ ){0,2}nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada"
    r"|pagina (?:non trovata|niet gevonden)|nie znaleziono|страница не найдена|sayfa bulunamadı"
    r"|页面.{0,2}不存在|找不到[网網页頁]|页面未找到|見つかりません|찾을 수 없"
    r"|الصفحة غير موجودة|(?:पेज|पृष्ठ) नहीं मिला|ไม่พบหน้า|không tìm thấy trang|halaman tidak ditemukan",
    re.IGNORECASE,
)
_FRONT_ADDRESS = re.compile(r"https?://[^/?]+/?(?:(?:index|default|home)\.\w+)?$", re.IGNORECASE)
_LISTING_ADDRESS = re.compile(
    r"/(?:tags?|category|categories|topics?|authors?|search)(?:/[^/.]*)?/?(?:$|\?)|/page/\d+/?$"
    r"|[?&](?:q|s|query)=."
)
_BUY = re.compile(
    r"add (?:.{1,150} )?to (?:\w+ ){0,2}(?:cart|basket|bag)\b"
    r"|in den (?:warenkorb|einkaufswagen)|ajouter au panier|añadir al? (?:la )?(?:carrito|cesta)"
    r"|al carrello|ao carrinho|in winkelwagen|do koszyka|в корзину|加入[购購]物|カートに入れる"
)
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[€£₽円元]|zł|kr\b|eur\b|chf\b)")
_picture_captions = etree.XPath(
    "//input[@type='submit']/@value | //input/@alt | //img/@alt", smart_strings=False
)
_LISTING_TYPES = frozenset({"CollectionPage", "SearchResultsPage"})
_SHORTEST = 200  # Sizes are in Latin characters or their like.
_SHORT = 500
_LONG = 4000
_MAX_TEASER = 700
_MIN_TEASERS = 3
_MIN_PLAIN_TEASERS = 5
_MAX_STYLES = 20


def kind_of(page: Located, body: list[int]) -> PageKind:
    reading = page.reading
    declared, measures = reading.declared, reading.measures
    unlinked = measures.size * (1 - measures.linked)
    size = unlinked[body].sum()
    said_article = len(declared.articles) == 1 or "article:published_time" in declared.meta
    if said_article and size >= _LONG:
        return "article"
    headline = "" if reading.headline is None else measures.texts[reading.headline]
    teasers, in_teasers = _teasers(page)
    if teasers < _MIN_TEASERS and not said_article:
        teasers, in_teasers = _plain_teasers(page)
    own = (unlinked * ~in_teasers)[body].sum()
    if (size if said_article else own) < (_SHORTEST if said_article else _SHORT):
        # Under a headline such as "Oops!", the first lines say what happened.
        lines = measures.texts[page.top : page.top + 3] if size < _SHORT and not said_article else ()
        if any(_ERROR.search(text[:_SHORT]) for text in (declared.title, headline, *lines)):
            return "error"
    mostly_teasers = own < (_SHORTEST / 2 if said_article else max(2 * _SHORTEST, size / 4))
    if teasers >= _MIN_TEASERS and mostly_teasers:
        return "listing"
    if said_article:
        return "article" if size >= _SHORTEST / 4 else "other"
    if declared.types & _LISTING_TYPES or (size < _LONG and _LISTING_ADDRESS.search(declared.url)):
        return "listing"
    if _has_buy_button(page) or (size < _LONG and (_FRONT_ADDRESS.match(declared.url) or _is_product(page))):
        return "other"
    # A page that does not call itself an article needs running text, and the model must be sure of it.
    sure = unlinked[(page.chances > 0.5) & ((measures.size > 80) | (measures.last_kind == STOP))].sum()
    return "article" if sure >= _SHORTEST else "other"


def _is_product(page: Located) -> bool:
    declared = page.reading.declared
    in_meta = "price" in declared.meta or any("product" in kind for kind in declared.in_meta("og:type"))
    return in_meta or "Product" in declared.types


def _has_buy_button(page: Located) -> bool:
    """Round the headline. Further down, an article may offer what it speaks of."""
    texts = page.reading.measures.texts[max(page.top - 150, 0) : page.top + 60]
    lines = "\n".join([text for text in texts if len(text) < 30]).lower()
    if _BUY.search(lines):
        return True
    # A button that is a picture has no place among the blocks, so a price must show that it is the page's.
    captions = _picture_captions(page.reading.tree) if _PRICE.search(lines) else []
    return any(_BUY.match(caption.lower()) for caption in cast(list[str], captions))


def _plain_teasers(page: Located) -> tuple[int, np.ndarray]:
    """The same for like links into the site, such as "Read more", that cut the text into short pieces."""
    reading = page.reading
    measures, evidence = reading.measures, reading.evidence
    start = 0 if reading.headline is None else reading.headline
    none = np.zeros(measures.count, bool)
    linked = (measures.linked > 0.6) & ~evidence.foreign & (measures.place > start)
    if linked.sum() < _MIN_PLAIN_TEASERS:
        return 0, none
    host, inward = host_of(reading.declared.url), none.copy()
    for address, _, block in reading.layout.links:
        if block < measures.count and linked[block] and not address.startswith("#"):
            inward[block] = host_of(address) in ("", host)
    prose = running(measures.size * (1 - measures.linked) * (page.chances > 0.3) * ~evidence.foreign)
    for style in np.flatnonzero(np.bincount(evidence.style[inward]) >= _MIN_PLAIN_TEASERS)[:_MAX_STYLES]:
        places = np.flatnonzero(inward & (evidence.style == style))
        between = np.diff(prose[places])
        is_index = prose[-1] < _SHORTEST and places[0] <= start + 3 and measures.size[places].mean() > 25
        if is_index or (np.median(between) > 60 and between.max() < _MAX_TEASER):
            return len(places), (measures.place >= places[0] - 3) & (measures.place <= places[-1] + 3)
    return 0, none


def _teasers(page: Located) -> tuple[int, np.ndarray]:
    """How many short texts stand under linked headings of one style, and which blocks those are."""
    reading = page.reading
    measures, evidence = reading.measures, reading.evidence
    linked = measures.is_heading & (measures.linked > 0.8) & ~evidence.foreign
    for address, _, block in reading.layout.links if linked.any() else ():
        if address.startswith("#") and block < measures.count:
            linked[block] = False  # A heading that links to itself.
    if not linked.any():
        return 0, linked
    linked &= measures.kind == np.bincount(measures.kind[linked]).argmax()
    section = np.bincount(evidence.heading, measures.size, measures.count)
    # A blog's front page shows whole posts: there the body is spread over many linked headings.
    kept = np.bincount(evidence.heading, measures.size * page.chances, measures.count)
    teasers = linked & ((section < _MAX_TEASER) | (kept < kept.sum() / 2) | ((kept[linked] > 100).sum() > 2))
    return int(teasers.sum()), teasers[evidence.heading]
