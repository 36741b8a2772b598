"""Whether a page's main product can be had, where its markup does not say."""

from ibex.entities.offers import words
from ibex.entities.offers.offer import IN_STOCK, OUT_OF_STOCK
from ibex.entities.offers.view import View

_ABOVE, _NEAR = 2, 40  # Blocks.


def printed_availability(view: View, price_block: int | None) -> str:
    """What the page says first near the headline and the price. A shop says so if it cannot deliver."""
    places = [view.top, view.top if price_block is None else price_block]
    first, end = min(places) - _ABOVE, max(places) + _NEAR

    def shown(found: list[int]) -> list[int]:
        owners = ((block, view.blocks.owners[view.blocks.first_part(block)]) for block in found)
        return [block for block, each in owners if each.tag != "option" and not view.is_hidden(each)]

    sold_out = shown(view.blocks_with(words.SOLD_OUT, first, end))
    for_sale = view.blocks_with(words.AVAILABLE, first, end) + [
        at for at in view.buttons if first <= at < end
    ]
    return OUT_OF_STOCK if sold_out and not set(shown(for_sale)) - set(sold_out) else IN_STOCK
