"""Which of the products in a page's markup the page is about."""

from ibex.entities.offers.stated import Product, Variant
from ibex.entities.offers.view import View
from ibex.web import letters

ALIKE = 0.5  # A name and the title.


def own_product(view: View, products: list[Product]) -> Product | None:
    """The one that the page is about. Others of its name are joined to it, and leave the list."""
    free = [each for each in products if not each.is_listed]
    fits = {each: view.likeness(each.name or (view.name if each.has_price else "")) for each in free}
    best = max(free, key=lambda each: fits[each] + 0.1 * each.has_price, default=None)
    if best is None:
        return None
    name, headline = letters(best.name or ""), letters(view.name)
    is_headline = bool(name and headline) and (name in headline or headline in name)
    rivals = {each.name for each in free if each.name and each.has_price} - {best.name}
    if rivals and fits[best] < ALIKE * min(len(rivals), 2) / 2 and not is_headline:
        return None
    copies = [each for each in free if not each.name or letters(each.name) in (name, headline)]
    own = max(copies, key=lambda each: (each.has_price, len(each.variants)))
    joined, first = set(copies) - {own}, own.variants[0]
    products[:] = [each for each in products if each not in joined]
    # Themes and plug-ins often state a product twice, and some shops once for each variant.
    skus, is_single = {each.offer.sku for each in own.variants}, len(own.variants) == 1
    for copy in filter(joined.__contains__, copies):
        other = copy.variants[0]
        first.offer.brand = first.offer.brand or other.offer.brand
        is_sibling = copy.name and copy.syntax == own.syntax and copy.has_price and first.offer.sku
        if is_single and is_sibling and other.offer.sku and other.offer.sku not in skus:
            own.variants += copy.variants
            skus.add(other.offer.sku)
        elif is_single and len(copy.variants) == 1:
            complete(first, other)
    return own


def complete(variant: Variant, other: Variant) -> None:
    offer = variant.offer
    if not offer.price and other.offer.price:
        offer.price, offer.list_price = other.offer.price, other.offer.list_price
        offer.confidence = other.offer.confidence
        offer.currency = other.offer.currency or offer.currency
    for name in ("name", "sku", "brand", "currency", "availability", "image"):
        setattr(offer, name, getattr(offer, name) or getattr(other.offer, name))
    variant.codes.extend(other.codes)
