"""A page's offers: what its markup states, checked and completed by what it prints."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

import numpy as np

from ibex.entities.offers import details, lists, stated, words
from ibex.entities.offers.features import candidates, page_features, price_features
from ibex.entities.offers.model import Model, page_column
from ibex.entities.offers.offer import OUT_OF_STOCK, Offer
from ibex.entities.offers.printed import Printed
from ibex.entities.offers.stated import Product, Variant
from ibex.entities.offers.view import View
from ibex.web import Page, letters

Key = tuple[str, str]  # A type and a canonical ID.
_SELLS = 0.5  # The least chance that a page without markup is about one thing for sale.
# Of a printed price: to be given at all, to overrule a struck price in markup, and an unprinted one.
_PLAUSIBLE, _LIKELY, _SURE = 0.05, 0.5, 0.75
_CHECKED = 0.98  # The confidence of a price that is both stated and printed.
_LONGEST_TEXT = 500
_ALIKE = 0.5  # A name and the title.
_PROSE_FOR_A_ROW = 500  # Characters.


class Ranking:
    """The printed prices that may be the main one, the best first."""

    def __init__(self, view: View, model: Model) -> None:
        self._view, self._model, prices = view, model, candidates(view)
        self._table = price_features(view, prices)
        self._chances = model.prices.chances(self._table) if prices else np.zeros(0, np.float32)
        self.prices = [
            (prices[n], float(self._chances[n])) for n in np.argsort(-self._chances, kind="stable")
        ]

    def sells_one_thing(self) -> bool:
        column = page_column(page_features(self._view), self._table, self._chances)
        return bool(self._model.pages.chances(column[:, None])[0] > _SELLS)


def read_offers(
    page: Page, model: Model, identify: Callable[[Sequence[str]], Key | None] = lambda codes: None
) -> list[Offer]:
    """The main offer, if there is one, comes first. `identify` picks an identifier among some codes."""
    view = View(page)
    products = stated.stated_products(view.document, view.local)
    own, tags = own_product(view, products), stated.in_meta_tags(view.document, view.local)
    others = [
        each for product in products if product is not own for each in product.variants if each.offer.price
    ]
    variants = list(own.variants) if own else []
    if len(view.blocks):
        variants, others = _checked(view, Ranking(view, model), own, tags, others)
    elif variants:
        variants[0].offer.main = True
    offers: dict[tuple, Offer] = {}
    for offer, codes, _ in variants + others:
        if offer.main or offer.price:
            offer.type, offer.id = identify(codes) or (None, None)
            _tidy(offer, view)
            offers.setdefault((offer.id, offer.sku, offer.name, offer.price, offer.currency), offer)
    return list(offers.values())


def _checked(
    view: View, ranking: Ranking, own: Product | None, tags: Variant, others: list[Variant]
) -> tuple[list[Variant], list[Variant]]:
    """The variants of the page's own product, and the other things that it offers."""
    variants = own.variants if own else []
    is_stated = any(each.offer.price or each.offer.availability for each in variants) or tags.offer.price
    is_article = any("Article" in item.type or "Posting" in item.type for item in view.document.items)
    if is_article and not (own and view.likeness(own.name or "") > _ALIKE):
        is_stated = False  # It is an advertisement, or the subscription.
    rows = [] if others or len(variants) > 1 else lists.table_rows(view)
    is_list = len(others) > 2 or (rows and not view.buttons)
    if is_stated or (not is_list and ranking.sells_one_thing()):
        variants = _with_main(view, variants or [Variant(Offer(), [])], tags, ranking)
        main = variants[0].offer
        if main.price or main.sku or main.brand or main.availability == OUT_OF_STOCK:
            return variants, others or rows
    listed = others or rows or lists.cards(view)
    # A few prices beside a long text are advertisements, or what the text is about.
    is_aside = (is_article or not others) and len(listed) * _PROSE_FOR_A_ROW < view.prose
    return [], [] if is_aside else listed


def own_product(view: View, products: list[Product]) -> Product | None:
    """The one that the page is about. Themes and plug-ins often state it twice, so its copies are removed."""
    free = [each for each in products if not each.is_listed]
    fits = {
        id(each): view.likeness(each.name or (view.name if each.has_price else "")) + 0.1 * each.has_price
        for each in free
    }
    best = max(free, key=lambda each: fits[id(each)], default=None)
    if best is None:
        return None
    name, headline = letters(best.name or ""), letters(view.name)
    is_headline = bool(name and headline) and (name in headline or headline in name)
    if len({each.name for each in free}) > 2 and fits[id(best)] < _ALIKE and not is_headline:
        return None
    copies = [
        each for each in free if not each.name or letters(each.name) in (name, headline) or each is best
    ]
    own = max(copies, key=lambda each: (each.has_price, len(each.variants)))
    for copy in copies:
        if copy is not own:
            products.remove(copy)
            if len(own.variants) == len(copy.variants) == 1:
                _complete(own.variants[0], copy.variants[0])
            for variant in own.variants:
                variant.offer.brand = variant.offer.brand or copy.variants[0].offer.brand
    return own


def _complete(variant: Variant, other: Variant) -> None:
    offer = variant.offer
    if not offer.price and other.offer.price:
        offer.price, offer.list_price = other.offer.price, other.offer.list_price
        offer.currency = other.offer.currency or offer.currency
    for name in ("name", "sku", "brand", "currency", "availability", "image"):
        setattr(offer, name, getattr(offer, name) or getattr(other.offer, name))
    variant.codes.extend(other.codes)


def _with_main(view: View, variants: list[Variant], tags: Variant, ranking: Ranking) -> list[Variant]:
    best = ranking.prices[0][0].value if ranking.prices else None
    query = view.page.url.partition("?")[2]
    main = max(
        variants,
        key=lambda each: (
            bool(query) and each.url.endswith(f"?{query}"),
            each.offer.price == best,
            bool(each.offer.price),
            each.offer.availability != OUT_OF_STOCK,
        ),
    )
    offer = main.offer
    if offer.price and offer.price == tags.offer.list_price and tags.offer.price:
        offer.price, offer.list_price = tags.offer.price, offer.price
    _complete(main, tags if len(variants) == 1 else Variant(replace(tags.offer, sku=None), []))
    shown = _settle_price(view, offer, ranking)
    offer.main, offer.name = True, offer.name or view.name
    offer.sku = offer.sku or details.printed_sku(view)
    # Some themes state the shop's title as the brand.
    offer.brand = (offer.brand or details.printed_brand(view) or "").partition(" | ")[0] or None
    offer.availability = offer.availability or details.printed_availability(
        view, shown.block if shown else None
    )
    if offer.availability == OUT_OF_STOCK and (offer.confidence or 1) < _LIKELY:
        offer.price = offer.confidence = None  # It is that of something offered in its place.
    rest = [each for each in variants if each is not main]
    for each in rest:
        each.offer.brand = each.offer.brand or offer.brand
    return [main, *rest]


def _settle_price(view: View, offer: Offer, ranking: Ranking) -> Printed | None:
    """Markup holds, unless the page surely prints another price and strikes or lacks the stated one."""
    best, chance = ranking.prices[0] if ranking.prices else (None, 0.0)
    same = [each for each, _ in ranking.prices if offer.price and abs(each.value - offer.price) < 0.006]
    is_struck = any(view.names.is_struck(each.element) for each in same)
    shown = same[0] if same else None
    is_outdated = (
        best is not None and best is not shown and chance > (_LIKELY if is_struck else 1 if same else _SURE)
    )
    if best and (is_outdated or (not offer.price and chance > _PLAUSIBLE)):
        if offer.price and best.currency not in (offer.currency, None) and not _shares_sign(view, best):
            offer.currency, offer.list_price = best.currency, None
        offer.price, offer.confidence, shown = best.value, round(chance, 3), best
    elif same:
        offer.confidence = _CHECKED
    elif not offer.price:
        offer.price = None  # Templates state 0 for a price that they lack.
    if shown:
        offer.currency = offer.currency or shown.currency
        near = (each for each, _ in ranking.prices if abs(each.block - shown.block) <= 3)
        former = (each.value for each in near if each.value > shown.value and _is_former(view, each))
        offer.list_price = offer.list_price or next(former, None)
    return shown


def _shares_sign(view: View, price: Printed) -> bool:
    """Then the markup knows better which dollar or crown it is."""
    return any(sign in view.blocks.text[price.start : price.end] for sign in ("$", "kr", "¥", "Rs"))


def _is_former(view: View, price: Printed) -> bool:
    before = view.blocks.text[max(0, price.start - 20) : price.start].lower()
    return view.names.is_struck(price.element) or bool(words.FORMER.search(before))


def _tidy(offer: Offer, view: View) -> None:
    if offer.price is not None:
        offer.confidence = offer.confidence or stated.CONFIDENCE
        if not offer.currency:
            offer.currency = next((each.currency for each in view.prices if each.currency), view.local)
    if offer.price is None or (offer.list_price or 0) <= offer.price:
        offer.list_price = None
    image, offer.image = offer.image, None
    with suppress(ValueError):  # Of a malformed address.
        if image and not image.startswith("data:"):
            offer.image = urljoin(view.page.url, image)
    offer.name, offer.sku, offer.brand = (
        text[:_LONGEST_TEXT] if text else None for text in (offer.name, offer.sku, offer.brand)
    )
