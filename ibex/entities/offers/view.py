"""What every step needs of a page that may sell something."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import islice, takewhile
from operator import attrgetter, itemgetter

from selectolax.lexbor import LexborNode

from ibex.entities.names.stated import names_of
from ibex.entities.offers import words
from ibex.entities.offers.money import local_currency
from ibex.entities.offers.printed import Names, Printed, printed_prices
from ibex.entities.offers.scanner import Scanner
from ibex.web import Page, host_of, letters, squeeze
from ibex.web.model import BREAK, Element, Item
from ibex.web.model.blocks import LINK, plain_text
from ibex.web.model.items import items_in
from ibex.web.model.scripts import read_script
from ibex.web.text import is_same_name

FAR = 999  # Blocks, for what has no place in the text.
LARGEST_CARD = 150  # Parts.
_STRUCK_TAGS = frozenset({"del", "s", "strike"})
_WORD = re.compile(r"\w+")
_LONGEST_LABEL = 120
_MOST_CODE, _LONGEST_PROGRAM = 1_000_000, 30_000  # Characters.
_MOST_ITEMS = 2_000
_DATA_STARTS = re.compile(r'[{\[]\s*"')
_PRODUCT_KEY = re.compile(
    rb"""(?:[Ss]ku|SKU|rand|endor|anufacturer|rice|rod\w*[Ii][Dd])\w{0,6}["']?\s?[:=]"""
)


def _has_product_key(code: bytes) -> bool:
    return _PRODUCT_KEY.search(code) is not None


def slot_of(element: Element) -> tuple[str, ...]:
    """Equal for the elements that one template prints."""
    near = islice(element.lineage(), 3)
    return tuple(f"{each.tag} {''.join(each.get('class').split()[:1])}" for each in near)


@cache
def _scanner() -> Scanner:
    """Looser than the patterns: Hyperscan cannot look behind, and the text has its white space still."""
    loose = (re.sub(r"\(\?<![^)]*\)|\\b", "", each.pattern) for each in words.SOUGHT)
    spaced = (
        each.replace("[- ]", "-? ?").replace(" ", r"(?:[\s\x1f\xc2\xa0]+)").replace(r"\w*", "")
        for each in loose
    )
    return Scanner([(each.pattern, text) for each, text in zip(words.SOUGHT, spaced, strict=True)], False)


class View:
    def __init__(self, page: Page) -> None:
        self.page, self.document = page, page.document
        self.blocks, self.names = self.document.blocks, Names()
        self._labels: dict[int, str] = {}
        self._cards: dict[Element, Element | None] = {}
        language = self.blocks.elements[0].get("lang") or self.document.first_meta.get("og:locale", "")
        self.local = local_currency(host_of(page.url) or host_of(self.document.own_address), language)

    @cached_property
    def prices(self) -> list[Printed]:
        return printed_prices(self.blocks, self.names, self.local)

    def prices_in(self, element: Element) -> range:
        """Their numbers."""
        ends = (element.start, element.end)
        return range(*(bisect_left(self.prices, at, key=attrgetter("part")) for at in ends))

    def is_struck(self, price: Printed) -> bool:
        """A class around both a former price and the present one says nothing of either."""
        for each in islice(price.element.lineage(), 4):
            if each.node.tag in _STRUCK_TAGS:
                return True
            if words.STRUCK.search(self.names(each)):
                values = {self.prices[number].value for number in self.prices_in(each)[:4]}
                if each is price.element or len(values) == 1:
                    return True
        return False

    @cached_property
    def _teasers(self) -> list[int]:
        """The parts at which the linked images and headings start."""
        blocks = self.blocks
        images = (each for each in blocks.images if each.style & LINK)
        headings = (each for each in blocks.headings if each.style & LINK or blocks.count_links(each))
        return sorted(each.start for each in (*images, *headings))

    def card_of(self, element: Element) -> Element | None:
        """The small box around it with a price and a linked image or heading, if its neighbour is alike."""
        if element not in self._cards:
            top = self.blocks.first_part(self.top)
            around = takewhile(
                lambda box: box.end - box.start <= LARGEST_CARD and not box.start <= top < box.end,
                islice(element.lineage(), 10),
            )
            self._cards[element] = next(filter(self._is_card, around), None)
        return self._cards[element]

    def _is_card(self, box: Element) -> bool:
        if box.tag != "a" and bisect_left(self._teasers, box.start) == bisect_left(self._teasers, box.end):
            return False
        own = self.prices_in(box)
        neighbours = self.prices[max(0, own.start - 1) : own.start] + self.prices[own.stop : own.stop + 1]
        others = (each for price in neighbours for each in islice(price.element.lineage(), 12))
        return bool(own) and any(
            each.tag == box.tag and each is not box and slot_of(each) == slot_of(box) for each in others
        )

    def blocks_of(self, element: Element) -> range:
        first = self.blocks.block_of(element.start + (self.blocks.parts[element.start] == BREAK))
        return range(first, min(self.blocks.block_of(element.end - 1) + 1, first + LARGEST_CARD))

    @cached_property
    def currency(self) -> str | None:
        """For a price without a sign."""
        return next((each.currency for each in self.prices if each.currency), self.local)

    @cached_property
    def title_words(self) -> set[str]:
        return set(
            _WORD.findall(f"{self.document.title} {self.document.first_meta.get('og:title', '')}".lower())
        )

    def likeness(self, text: str) -> float:
        """How much a text is like the page's title, from 0 to 1."""
        own = set(_WORD.findall(text[:400].lower()))
        return 2 * len(own & self.title_words) / (len(own) + len(self.title_words) or 1)

    @cached_property
    def headline(self) -> Element | None:
        headings = [each for each in self.blocks.headings[:200] if each.end > each.start]

        def fit(heading: Element) -> float:
            return self.likeness(self.blocks.text_of(heading, 30)) + 0.3 * (heading.tag == "h1")

        best = max(headings, key=fit, default=None)
        return best if best and fit(best) >= 0.3 else None

    @cached_property
    def name(self) -> str:
        heading = self.blocks.text_of(self.headline, 30) if self.headline else ""
        return heading or self.document.first_meta.get("og:title") or self.document.title

    @cached_property
    def top(self) -> int:
        """The block of the headline, or else the first that is most like the title."""
        if self.headline:
            return self.blocks.block_of(self.headline.start)
        texts = self.blocks.texts[:1500]
        return max(range(len(texts)), key=lambda block: self.likeness(texts[block]), default=0)

    def label(self, block: int) -> str:
        """A block in lower case, or "" if there is none or it is too long for a label or a button."""
        if (label := self._labels.get(block)) is None:
            text = self.blocks.texts[block] if 0 <= block < len(self.blocks) else ""
            text = plain_text(text) if len(text) < 4 * _LONGEST_LABEL else ""
            label = self._labels[block] = text.lower() if len(text) < _LONGEST_LABEL else ""
        return label

    def blocks_with(self, pattern: re.Pattern[str], first: int = 0, end: int | None = None) -> list[int]:
        """Those whose label holds one of the `words.SOUGHT`."""
        found = (block for block in self.suspects(pattern) if first <= block < (end or block + 1))
        return [block for block in found if pattern.search(self.label(block))]

    def suspects(self, pattern: re.Pattern[str]) -> Iterable[int]:
        """The blocks of any length that may hold it."""
        return self._suspects[pattern.pattern]

    @cached_property
    def _suspects(self) -> dict[str, dict[int, None]]:
        """One scan of all the text finds the few blocks that each pattern must be tried on."""
        text = self.blocks.text.lower().encode(errors="replace")
        suspects, block, done = defaultdict[str, dict[int, None]](dict), 0, 0
        for pattern, end in sorted(_scanner().matches(text), key=itemgetter(1)):
            block, done = block + text.count(BREAK.encode(), done, end), end
            suspects[pattern][block] = None
        return suspects

    @cached_property
    def inputs(self) -> list[LexborNode]:
        return self.document.with_attributes(["value"])[:500]

    @cached_property
    def buttons(self) -> list[int]:
        """The blocks that ask the reader to buy."""
        found = self.blocks_with(words.BUY)
        for node in self.inputs:
            given = node.attributes
            is_button = given.get("type") in ("submit", "image", "button")
            if is_button and words.BUY.search(f"{given.get('value')} {given.get('alt')}".lower()):
                found.append(self.blocks.block_of(self.blocks.place_of(node)[1]))
        return sorted(found)

    @cached_property
    def script_items(self) -> list[Item]:
        """What a shop tells its own code and its analytics about products."""
        items, budget = list[Item](), _MOST_CODE
        for code in self.document.scripts():
            is_library = len(code) > _LONGEST_PROGRAM and not _DATA_STARTS.search(code, 0, 300)
            if len(code) < budget and not is_library and _has_product_key(code.encode(errors="replace")):
                budget -= len(code)
                items += items_in(read_script(code), "script", wanted=_has_product_key)
        return items[:_MOST_ITEMS]

    def is_own(self, item: Item) -> bool:
        """Whether it, or the item that it is a variant of, has the page's name."""
        names = (letters(name) for each in item.lineage(2) for name in names_of(each)[:1])
        return any(is_same_name(name, letters(self.name)) for name in names)

    @cached_property
    def prose(self) -> int:
        """How many characters stand in paragraphs."""
        return sum(
            length for text in self.blocks.texts if len(text) > 200 and (length := len(squeeze(text))) > 200
        )

    def shown_blocks(self, blocks: Iterable[int]) -> list[int]:
        owners = ((block, self.blocks.owners[self.blocks.first_part(block)]) for block in blocks)
        return [block for block, each in owners if each.tag != "option" and not self.is_hidden(each)]

    def is_hidden(self, element: Element) -> bool:
        inner = (each for each in element.lineage() if each.end - each.start < len(self.blocks.parts) // 2)
        return any(words.HIDDEN.search(self.names(each)) for each in inner)
