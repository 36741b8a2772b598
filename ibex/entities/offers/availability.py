"""What the model sees of whether a page's main product can be had. It never sees the markup."""

from itertools import islice

from ibex.entities.offers import words
from ibex.entities.offers.printed import Printed
from ibex.entities.offers.view import FAR, View

_ABOVE, _BELOW = 4, 40  # Blocks.


def stock_features(view: View, price: Printed | None) -> list[float]:
    """Of the signs near the headline and the price, without those on other products' cards."""
    blocks, top = view.blocks, view.top
    at, own_card = (price.block, view.card_of(price.element)) if price else (top, None)
    near = range(min(top, at) - _ABOVE, max(top, at) + _BELOW)

    def shown(found: list[int]) -> list[int]:
        visible = view.shown_blocks(block for block in found if block in near)
        return [
            each
            for each in visible
            if view.card_of(blocks.owners[blocks.first_part(each)]) in (None, own_card)
        ]

    sold_out, awaited, available = (
        shown(view.blocks_with(each, near.start, near.stop))
        for each in (words.SOLD_OUT, words.NOTIFY, words.AVAILABLE)
    )
    available = [block for block in available if block not in sold_out + awaited]
    buttons = shown(view.buttons)
    enabled = [block for block in buttons if not _is_disabled(view, block)]
    around = islice(price.element.lineage(), 8) if price else ()
    return [
        *(len(each) for each in (sold_out, awaited, available, buttons, enabled)),
        *(min((abs(block - at) for block in each), default=FAR) for each in (sold_out, awaited, enabled)),
        bool(sold_out or awaited) and not (available or enabled),
        bool(sold_out) and not available,
        len(buttons) - len(enabled),
        min((len(view.label(block)) for block in enabled), default=FAR),
        min((len(view.label(block)) for block in sold_out), default=FAR),
        any(_is_labelled(view, block) for block in sold_out),
        any(_is_disabled(view, block) for block in sold_out + awaited),
        any(words.SOLD_OUT_CLASS.search(view.names(each)) for each in around),
    ]


def _is_labelled(view: View, block: int) -> bool:
    label = view.label(block).partition(":")[0] if ":" in view.label(block) else view.label(block - 1)
    return bool(words.STOCK_LABEL.fullmatch(label.rstrip(" :")))


def _is_disabled(view: View, block: int) -> bool:
    near = islice(view.blocks.owners[view.blocks.ends[block] - 1].lineage(), 3)
    return any("disabled" in each.node.attributes or "disabled" in view.names(each) for each in near)
