"""A page's offers: what its markup states, checked and completed by what it prints."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

import numpy as np

from ibex.engine.masking import masked_text
from ibex.entities.offers import details, lists, stated, words
from ibex.entities.offers.availability import stock_features
from ibex.entities.offers.features import page_features
from ibex.entities.offers.hints import printed_skus
from ibex.entities.offers.main_price import LIKELY, ranked_prices, settle_price
from ibex.entities.offers.main_product import ALIKE, complete, own_product
from ibex.entities.offers.model import Model
from ibex.entities.offers.offer import IN_STOCK, OUT_OF_STOCK, Offer
from ibex.entities.offers.stated import Product, Variant
from ibex.entities.offers.variants import with_variants
from ibex.entities.offers.view import View
from ibex.learning.forest import Forest
from ibex.web import Page, letters

Key = tuple[str, str]  # A type and a canonical ID.
_TEXTS = ("Article", "Posting", "Recipe")
# Chances that a page sells one thing. Its product in markup, or a clear price, makes up for a lower one.
_SURE, _POSSIBLE, _SURE_WITH_PRODUCT, _UNLIKELY = 0.7, 0.4, 0.2, 0.1
_CLEAR = 0.55  # The chance of a price.
_UNDER_HEADLINE = 8  # Blocks.
_LONGEST_TEXT = 500
_PROSE_FOR_A_ROW = 500  # Characters.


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
    is_priced = others or tags.offer.price or (own and own.has_price)
    if not (is_priced or any(each.value for each in view.prices) or _is_article(view)):
        complete(tags, Variant(stated.in_scripts(view), []))
    if len(view.blocks):
        variants, others = _checked(view, model, own, tags, others)
        if len(variants) == 1 and not any(each.offer.confidence == lists.CONFIDENCE for each in others):
            variants = with_variants(view, variants[0], identify)
    elif variants or tags.offer.price:  # Scripts make the whole page.
        variants = variants or [Variant(Offer(), [])]
        complete(variants[0], tags)
        offer = variants[0].offer
        offer.main, offer.name, offer.price = True, offer.name or view.name, offer.price or None
    offers: dict[tuple, Offer] = {}
    for offer, codes, _ in variants + others:
        if offer.main or offer.price:
            offer.type, offer.id = identify(codes) or (None, None)
            _tidy(offer, view)
            offers.setdefault((offer.id, offer.sku, offer.name, offer.price, offer.currency), offer)
    return list(offers.values())


def _is_article(view: View) -> bool:
    return any(kind in item.type for item in view.document.items for kind in _TEXTS)


def _checked(
    view: View, model: Model, own: Product | None, tags: Variant, others: list[Variant]
) -> tuple[list[Variant], list[Variant]]:
    """The variants of the page's own product, and the other things that it offers."""
    variants = own.variants if own else []
    is_stated = any(each.offer.price or each.offer.availability for each in variants) or tags.offer.price
    is_article = _is_article(view)
    is_named = own is not None and view.likeness(own.name or "") > ALIKE
    if not is_named and (is_article or (others and not tags.offer.price)):
        is_stated = False  # It may be an advertisement, the subscription, or the first on a shelf.
    if is_stated and _is_shelf(view, model, [*variants, tags]):
        return [], others or lists.cards(view)
    rows = [] if others or len(variants) > 1 else lists.table_rows(view) or lists.lines(view)
    is_list = len(others) > 2 or (rows and (not view.buttons or lists.is_price_list(view)))
    chance = 1 if is_stated else 0 if is_list else _chance(model.pages, page_features(view))
    is_sure = chance > (_SURE_WITH_PRODUCT if is_named and not is_article else _SURE)
    if is_sure or chance > _POSSIBLE:
        variants = _with_main(view, variants or [Variant(Offer(), [])], tags, model)
        main = variants[0].offer
        is_known = main.price or own or (main.sku and main.brand) or main.availability == OUT_OF_STOCK
        if is_known and (is_sure or (main.confidence or 0) > _CLEAR):
            return variants, others or rows
    listed = others or rows or lists.cards(view)
    # A few prices beside a long text are advertisements, or what the text is about.
    is_aside = (is_article or not others) and len(listed) * _PROSE_FOR_A_ROW < view.prose
    return [], [] if is_aside else listed


def _is_shelf(view: View, model: Model, variants: list[Variant]) -> bool:
    """Shops state a whole category as one product without a code, to get stars in search results."""
    if any(each.offer.sku or any(each.codes) for each in variants) or not view.blocks_with(words.OF_A_SHELF):
        return False
    return _chance(model.pages, page_features(view)) < _UNLIKELY and bool(lists.cards(view))


def _chance(forest: Forest, features: list[float]) -> float:
    return float(forest.chances(np.array([features], np.float32).T)[0])


def _with_main(view: View, variants: list[Variant], tags: Variant, model: Model) -> list[Variant]:
    ranking = ranked_prices(view, model.prices)
    best = ranking[0][0].value if ranking else None
    query, printed = view.page.url.partition("?")[2], printed_skus(view)
    shown_skus = details.named_as_sku(printed)
    main = max(
        variants,
        key=lambda each: (
            bool(query) and each.url.endswith(f"?{query}"),
            each.offer.price == best,
            letters(each.offer.sku or "") in shown_skus,
            bool(each.offer.price),
            each.offer.availability != OUT_OF_STOCK,
        ),
    )
    offer = main.offer
    if offer.price and offer.price == tags.offer.list_price and tags.offer.price:
        offer.price, offer.list_price = tags.offer.price, offer.price
    complete(main, tags if len(variants) == 1 else Variant(replace(tags.offer, sku=None), []))
    shown = settle_price(view, offer, ranking)
    # Markup may hold a placeholder for the name, or only the colour.
    is_misnamed = (
        len(variants) == 1 and not view.likeness(offer.name or "") and view.likeness(view.name) > ALIKE
    )
    offer.main, offer.name = (
        True,
        offer.name if offer.name and not (is_misnamed and view.headline) else view.name,
    )
    if len(variants) == 1 or not any(each.offer.sku for each in variants):
        offer.sku = details.best_sku(view, offer.sku, printed, model.skus)
    offer.brand = details.best_brand(view, offer.brand, model.brands)
    if not offer.availability:
        offer.availability = (
            OUT_OF_STOCK if _chance(model.stock, stock_features(view, shown)) > LIKELY else IN_STOCK
        )
    is_apart = shown is not None and not 0 <= shown.block - view.top <= _UNDER_HEADLINE
    if offer.availability == OUT_OF_STOCK and is_apart and (offer.confidence or 1) < LIKELY:
        offer.price = offer.confidence = None  # It is that of something offered in its place.
    rest = [each for each in variants if each is not main]
    for each in rest:
        each.offer.name, each.offer.brand = each.offer.name or view.name, each.offer.brand or offer.brand
    return [main, *rest]


def _tidy(offer: Offer, view: View) -> None:
    if offer.price is not None:
        offer.confidence = offer.confidence or stated.CONFIDENCE
        offer.currency = offer.currency or view.currency
    if offer.price is None or (offer.list_price or 0) <= offer.price:
        offer.list_price = None
    image, offer.image = offer.image, None
    with suppress(ValueError):  # Of a malformed address.
        if image and not image.startswith("data:"):
            offer.image = urljoin(view.page.url, image)
    offer.name, offer.sku, offer.brand = (
        masked_text(text[:_LONGEST_TEXT]) if text else None for text in (offer.name, offer.sku, offer.brand)
    )
