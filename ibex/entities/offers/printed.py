"""The amounts of money that a page prints."""

import re
from dataclasses import dataclass
from itertools import islice

from ibex.entities.offers import words
from ibex.entities.offers.money import NUMBER, amount, currency_of
from ibex.errors import PageRefused
from ibex.web.model import BREAK, Blocks, Element

MOST_PRICES = 200_000
_GAP = r"[\s\x1f]{0,80}+"  # A BREAK is white space too.
_SIGN = r"[A-Za-z]{0,3} ?\$|[^\W\d_]{1,5}+|[£¥￥€৳฿₠-₿]"
# The text before a number is matched backwards.
_BEFORE = re.compile(rf"{_GAP}\.?(\$ (?:SU|UA|AC|C|NDC)\b|\$[A-Z]{{0,3}}|/S|[^\W\d_]{{1,5}}+|[£¥￥€৳฿₠-₿])")
_AFTER = re.compile(rf"(?:[,.:][-–—]{{1,2}})?{_GAP}(ر\.س|د\.إ|[円元원]|{_SIGN})")
_CENTS = re.compile(r"[\s\x1f]{0,80}+[.,€]?[\s\x1f]{0,80}+(\d\d)(?![\d%.,]|\s?[%x])")
_REACH = 90


@dataclass(slots=True)
class Printed:
    value: float
    currency: str | None
    start: int  # In the text of the blocks, with the sign.
    end: int
    part: int
    block: int
    element: Element


class Names:
    """The classes, ID and style of elements, read once."""

    def __init__(self) -> None:
        self._known: dict[Element, str] = {}

    def __call__(self, element: Element) -> str:
        if (names := self._known.get(element)) is None:
            given = element.node.attributes
            names = " ".join(filter(None, map(given.get, ("class", "id", "style", "data-testid")))).lower()[
                :300
            ]
            names = self._known[element] = f"{names} hidden" if "hidden" in given else names
        return names


def printed_prices(blocks: Blocks, names: Names, local: str | None) -> list[Printed]:
    text, found, done = blocks.text, list[Printed](), 0
    for number in NUMBER.finditer(text):
        start, end = number.span()
        if start < done:
            continue
        part = blocks.part_at(start)
        spelt, element = number[0], blocks.owners[part]
        # Cents often stand raised, in an element of their own, with no mark before them.
        cut = blocks.offsets[part + 1]
        if cut == end - 2 and spelt[-3:].isdigit():
            spelt = _with_cents(spelt[:-2], spelt[-2:])
        elif cut - end < 3 and spelt[-3:-2] not in (".", ",") and (cents := _CENTS.match(text, end)):
            other = blocks.part_at(cents.start(1))
            if BREAK not in cents[0] and other != part and len(blocks.parts[other].strip(" \n\t.,€")) == 2:
                spelt, end = _with_cents(spelt, cents[1]), cents.end()
        currency, start, end = _signed(text, start, end, done, local)
        if not currency:
            is_alone = blocks.parts[part].strip(" \n\t\r\xa0,.-–*") == number[0]
            if not is_alone or not any(
                words.PRICE.search(names(each)) for each in islice(element.lineage(), 2)
            ):
                continue
        if (value := amount(spelt, currency or local)) is not None:
            found.append(Printed(value, currency, start, end, part, blocks.block_of(part), element))
            done = end
            if len(found) > MOST_PRICES:
                raise PageRefused(f"it prints more than {MOST_PRICES:,} prices")
    return found


def _with_cents(whole: str, cents: str) -> str:
    return f"{''.join(filter(str.isdigit, whole))}.{cents}"


def _signed(text: str, start: int, end: int, done: int, local: str | None) -> tuple[str | None, int, int]:
    """The currency of the number in a span, and the span with its sign. A code outranks a shared sign."""
    currency = None
    if before := _BEFORE.match(text[max(done, start - _REACH) : start][::-1]):
        first = start - before.end()
        if BREAK not in before[0] or not text[max(0, first - _REACH) : first].rpartition(BREAK)[2].strip():
            sign = before[1][::-1]
            readings = (sign, sign[:3], "$") if "$" in sign else (sign,)
            if currency := next(filter(None, (currency_of(each, local) for each in readings)), None):
                start = first
    if after := _AFTER.match(text, end):
        rest = text[after.end() : after.end() + _REACH].partition(BREAK)[0].strip()
        is_next_ones = (
            rest[:1].isdigit() and (currency or after.start(1) > end) and text[after.end()].isdigit()
        )
        is_own = not is_next_ones and (BREAK not in after[0] or not (rest or currency))
        if is_own and (other := currency_of(after[1], local)) and (not currency or other == after[1]):
            currency, end = other, after.end()
    return currency, start, end
