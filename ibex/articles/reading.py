"""A page, read once into all that the models look at."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from stringzilla import find

from ibex.articles.body.features import Evidence
from ibex.articles.body.measures import Measures
from ibex.articles.declared import Declared
from ibex.articles.hints import HINT, HINT_NAMES
from ibex.articles.layout import Layout, lay_out
from ibex.errors import PageRefused
from ibex.learning.forest import Floats
from ibex.web import Page, letters

MAX_BLOCKS = 100_000  # A long novel has 10,000. Each takes about 3 kB while the page is judged.
_HEADINGS = {"h1": 3, "h2": 1.5, "h3": 1, "h4": 0.5}
_CERTAIN = 7.5  # An h1 that is nearly all of a declared title.
_AROUND = """title header footer menu side comment related teaser caption meta author byline bio date
    published updated tags hidden <article> <header> <footer> <aside>"""
_SURROUNDINGS = np.array([[HINT_NAMES.index(name)] for name in _AROUND.split()])


class Reading:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.document = page.document
        self.declared = Declared(self.document, page.url)
        self.take(lay_out(self.document))

    def take(self, layout: Layout) -> None:
        """Training gives a copy of a reading another layout."""
        if len(layout.blocks) > MAX_BLOCKS:
            raise PageRefused(f"it has more than {MAX_BLOCKS:,} blocks of text")
        self.layout, self.measures = layout, Measures(layout)
        self.headline = self._find_headline()
        self.evidence = Evidence(self.measures, self.headline)

    def in_source(self, start: bytes, rest: re.Pattern[bytes]) -> str:
        """The first value in the data that scripts and attributes carry."""
        source, at = self.page.source, 0
        while (at := find(source, start, at)) >= 0:  # Twenty times as fast as a pattern's own search.
            at += len(start)
            if match := rest.match(source, at):
                return match[1].decode(errors="replace")
        return ""

    def is_within(self, block: int, hint: str) -> bool:
        """Whether a box with this hint holds the block, and is no mere wrapper of the page."""
        return bool(
            0 <= self.evidence.hints[HINT_NAMES.index(hint), min(block, self.measures.count - 1)] < 0.7
        )

    def _find_headline(self) -> int | None:
        """The block that best looks like a headline and agrees with the declared titles."""
        declared = self.declared
        titles = [
            declared.title,
            *declared.in_meta("og:title"),
            *declared.in_items(declared.articles, "headline"),
        ]
        keys = set(map(letters, set(titles))) - {""}
        best, best_score = None, 2.0
        measures, titled = self.measures, HINT["title"]
        is_styled = (measures.box_masks[measures.box] | measures.inline_masks) & titled > 0
        for place in (measures.is_heading | is_styled).nonzero()[0].tolist():
            text, box, linked = self.layout.blocks[place][:3]
            score = _HEADINGS.get(measures.box_tags[box], 0.1 * is_styled[place].item())
            if score and len(text) < 300:
                key = letters(text)
                score += 5 * max([len(key) / len(title) for title in keys if key in title] or [0])
                score += min(len(key), 40) / 40 - 0.5 * bool(linked) - place / measures.count
                if score > best_score:
                    best, best_score = place, score
                    if score > _CERTAIN:
                        break
        return best


@dataclass
class Located:
    """A reading whose body is known. The other fields are judged by where they stand against it."""

    reading: Reading
    chances: Floats  # That each block is part of the body.

    @cached_property
    def span(self) -> tuple[int, int]:
        """The body's first and last block."""
        kept = np.flatnonzero(self.chances >= min(0.5, self.chances.max()))
        return int(kept[0]), int(kept[-1])

    @cached_property
    def top(self) -> int:
        """Where the article starts."""
        return self.span[0] if self.reading.headline is None else self.reading.headline

    @cached_property
    def margins(self) -> dict[int, None]:
        """The blocks round the article's start and end, where bylines and dates stand: a set in order."""
        (first, last), count = self.span, len(self.chances)
        places = {
            *range(max(self.top - 8, 0), min(self.top + 16, count)),
            *range(max(first - 10, 0), min(first + 4, count)),
            *range(max(last - 2, 0), min(last + 10, count)),
        }
        return dict.fromkeys(sorted(places))

    @cached_property
    def about_subject(self) -> set[int]:
        """The blocks of infoboxes. The author and the date there are those of a book, not of its page."""
        measures = self.reading.measures
        if find(self.reading.page.source, b"infobox") < 0:
            return set()
        boxes = [
            box
            for box, (_, tag, hints, classes) in enumerate(self.reading.layout.boxes)
            if tag in ("table", "aside") and "infobox" in classes and not hints & HINT["author"]
        ]
        return {block for box in boxes for block in range(measures.box_first[box], measures.box_end[box])}

    def surroundings(self, blocks: list[int]) -> Floats:
        """[feature, block], where block -1 stands for what no block shows."""
        measures, evidence, at = self.reading.measures, self.reading.evidence, np.array(blocks)
        own = (
            self.chances,
            measures.size,
            measures.linked,
            measures.kind,
            evidence.style_count,
            evidence.foreign,
        )
        table = np.empty((len(own) + len(_SURROUNDINGS), len(at)), np.float32)
        for row, values in enumerate(own):
            table[row] = values[at]
        table[len(own) :] = evidence.hints[_SURROUNDINGS, at]
        if -1 in blocks:
            table[:, at < 0] = -2
        return table
