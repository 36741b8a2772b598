"""The price of a page's main offer: the stated one, weighed against those that the page prints."""

from itertools import islice

from ibex.entities.offers import words
from ibex.entities.offers.features import candidates, price_features
from ibex.entities.offers.offer import Offer
from ibex.entities.offers.printed import Printed
from ibex.entities.offers.view import View, slot_of
from ibex.learning.forest import Forest

# Of a printed price: to be given at all, to overrule a struck price in markup, and an unprinted one.
_PLAUSIBLE, LIKELY, _SURE = 0.05, 0.5, 0.75
_NEAR = 5  # Blocks between a price and its list price.
_CHECKED = 0.98  # The confidence of a price that is both stated and printed.


Ranking = list[tuple[Printed, float]]  # The printed prices that may be the main one, the best first.


def ranked_prices(view: View, forest: Forest) -> Ranking:
    prices = candidates(view)
    chances = forest.chances(price_features(view, prices)).tolist() if prices else []
    return sorted(zip(prices, chances, strict=True), key=lambda each: -each[1])


def settle_price(view: View, offer: Offer, ranking: Ranking) -> Printed | None:
    """Markup holds, unless the page surely prints another price and strikes or lacks the stated one."""
    best, chance = ranking[0] if ranking else (None, 0.0)
    values = {each.value for each, _ in ranking}
    if (
        offer.price
        and offer.price not in values
        and offer.price % 1
        and round(offer.price * 1000, 3) in values
    ):
        offer.price = round(offer.price * 1000, 3)  # Its "1.299" has the point of thousands.
    same = [each for each, _ in ranking if offer.price and abs(each.value - offer.price) < 0.006]
    same = [each for each in same if not _is_foreign(view, each, offer)]
    is_struck = any(_is_former(view, each) for each in same)
    shown = same[0] if same else None
    is_outdated = (
        best is not None and best is not shown and chance > (LIKELY if is_struck else 1 if same else _SURE)
    )
    least = LIKELY if best and view.card_of(best.element) else _PLAUSIBLE
    if best and (is_outdated or (not offer.price and chance > least)):
        if _is_foreign(view, best, offer):
            offer.currency, offer.list_price = best.currency, None
        offer.price, offer.confidence, shown = best.value, round(chance, 3), best
    elif same:
        offer.confidence = _CHECKED
    elif not offer.price:
        offer.price = None  # Templates state 0 for a price that they lack.
    if shown:
        offer.currency = offer.currency or shown.currency
        if (offer.list_price or 0) <= shown.value:
            offer.list_price = _list_price(view, shown, ranking)
    return shown


def _list_price(view: View, shown: Printed, ranking: Ranking) -> float | None:
    for each, _ in ranking:
        is_near = abs(each.block - shown.block) <= _NEAR and each.currency in (shown.currency, None)
        if is_near and each.value > shown.value and view.card_of(each.element) is view.card_of(shown.element):
            names = " ".join(map(view.names, islice(each.element.lineage(), 2)))
            if _is_former(view, each) or (
                words.USUAL.search(names) and slot_of(each.element) != slot_of(shown.element)
            ):
                return each.value
    return None


def _is_foreign(view: View, price: Printed, offer: Offer) -> bool:
    """Whether it is in another currency. Markup knows better which dollar or crown is meant."""
    is_shared = any(sign in view.blocks.text[price.start : price.end] for sign in ("$", "kr", "¥", "Rs"))
    return bool(offer.currency) and price.currency not in (offer.currency, None) and not is_shared


def _is_former(view: View, price: Printed) -> bool:
    before = view.blocks.text[max(0, price.start - 20) : price.start].lower()
    return view.is_struck(price) or bool(words.FORMER.search(before))
