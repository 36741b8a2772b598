"""What every step needs of a page that may sell something."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from operator import itemgetter

from selectolax.lexbor import LexborNode

from ibex.entities.names.stated import names_of
from ibex.entities.offers import words
from ibex.entities.offers.money import local_currency
from ibex.entities.offers.printed import Names, Printed, printed_prices
from ibex.entities.offers.scanner import Scanner
from ibex.web import Page, host_of, letters, squeeze
from ibex.web.model import BREAK, Element, Item
from ibex.web.model.blocks import plain_text
from ibex.web.model.items import items_in
from ibex.web.model.scripts import read_script
from ibex.web.text import is_same_name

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
        language = self.blocks.elements[0].get("lang") or self.document.first_meta.get("og:locale", "")
        self.local = local_currency(host_of(page.url) or host_of(self.document.own_address), language)

    @cached_property
    def prices(self) -> list[Printed]:
        return printed_prices(self.blocks, self.names, self.local)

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

    def is_hidden(self, element: Element) -> bool:
        inner = (each for each in element.lineage() if each.end - each.start < len(self.blocks.parts) // 2)
        return any(words.HIDDEN.search(self.names(each)) for each in inner)
