"""What every step needs of a page that may sell something."""

import re
from functools import cached_property

from ibex.entities.offers import words
from ibex.entities.offers.money import local_currency
from ibex.entities.offers.printed import Names, Printed, printed_prices
from ibex.web import Page, host_of, squeeze
from ibex.web.model import Element
from ibex.web.model.blocks import plain_text

_WORD = re.compile(r"\w+")
_LONGEST_LABEL = 120


class View:
    def __init__(self, page: Page) -> None:
        self.page, self.document = page, page.document
        self.blocks, self.names = self.document.blocks, Names()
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

    @cached_property
    def labels(self) -> list[str]:
        """Each block in lower case, or "" for one too long to be a label or a button."""
        short = (text if len(text) < 4 * _LONGEST_LABEL else "" for text in self.blocks.texts)
        return [text.lower() if len(text) < _LONGEST_LABEL else "" for text in map(plain_text, short)]

    def blocks_with(self, pattern: re.Pattern[str], first: int = 0, end: int | None = None) -> list[int]:
        labels = self.labels[first:end]
        found = {label for label in set(labels) if pattern.search(label)}
        return [block for block, label in enumerate(labels, first) if label in found]

    @cached_property
    def buttons(self) -> list[int]:
        """The blocks that ask the reader to buy."""
        found = self.blocks_with(words.BUY)
        for node in self.document.with_attributes(["value"])[:500]:
            given = node.attributes
            is_button = given.get("type") in ("submit", "image", "button")
            if is_button and words.BUY.search(f"{given.get('value')} {given.get('alt')}".lower()):
                found.append(self.blocks.block_of(self.blocks.place_of(node)[1]))
        return sorted(found)

    @cached_property
    def prose(self) -> int:
        """How many characters stand in paragraphs."""
        return sum(
            length for text in self.blocks.texts if len(text) > 200 and (length := len(squeeze(text))) > 200
        )

    def is_hidden(self, element: Element) -> bool:
        inner = (each for each in element.lineage() if each.end - each.start < len(self.blocks.parts) // 2)
        return any(words.HIDDEN.search(self.names(each)) for each in inner)
