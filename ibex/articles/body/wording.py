"""What the words of a block and the names of its elements say about it, on pages that are no articles."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibex.articles.body.measures import running
from ibex.articles.reading import Reading
from ibex.learning.bags import BUCKETS, Bags, WordWeights, bags_of
from ibex.learning.forest import Floats, Ints

_CLOSE_SPAN = 2  # Blocks. An element with more is named for a region, not for its text.
_WRAPPER_SHARE = 0.8  # Of the page's text.
_TELLING_START = 400  # Characters of a block.


class Named(NamedTuple):
    """Elements that have names, and the blocks in each."""

    words: Bags
    first: Ints
    span: Ints

    @property
    def is_close(self) -> NDArray[np.bool_]:
        return self.span <= _CLOSE_SPAN


@dataclass(frozen=True)
class WordModel:
    """Log odds of being content."""

    texts: WordWeights
    names: WordWeights  # Two outputs: for an element close around a text, and for a region.


class Wording:
    def __init__(self, reading: Reading) -> None:
        self._page = page = reading.measures
        self._style, self._heading = reading.evidence.style, reading.evidence.heading
        self._weight = np.sqrt(page.size)
        declared, names = reading.declared, reading.layout.names
        self.texts = bags_of([text[:_TELLING_START] for text in page.texts])
        subject = f"{declared.title} {declared.url.split('/', 3)[-1]}"
        self._topics = bags_of([subject, next(declared.in_meta("description"), "")])
        first, end = page.blocks_of([element for element, _ in names])
        sizes = page.size_before
        is_part = sizes[end] - sizes[first] < _WRAPPER_SHARE * sizes[-1]
        self.named = Named(bags_of([name for _, name in names]), first, np.maximum(end - first, 0) * is_part)

    def table(self, model: WordModel) -> Floats:
        """[feature, block]"""
        columns = [*self._of_texts(model), *self._of_names(model), *self._of_topic()]
        return np.concatenate(columns, axis=None, dtype=np.float32).reshape(-1, self._page.count)

    def _of_texts(self, model: WordModel) -> Iterator[NDArray]:
        page, weight = self._page, self._weight
        scores = self.texts.sums(model.texts.of(self.texts)[:, 0] * self.texts.shares())
        yield from (scores, scores[self._heading], scores - scores @ weight / weight.sum())
        yield from self._means(scores, 3)
        yield scores.take(page.box_first[page.groups[1:3]], mode="clip")
        totals, weights = running(scores * weight), running(weight)
        reach = np.clip(page.place + np.array([[-15], [-3], [4], [16]]), 0, page.count)
        yield (totals[reach] - totals[:-1]) / (np.abs(weights[reach] - weights[:-1]) + 1)

    def _of_names(self, model: WordModel) -> Iterator[NDArray]:
        page, (words, first, span) = self._page, self.named
        weights = model.names.of(words) * words.shares()[:, None]
        close, wide = (
            _over_blocks(words.sums(weights[:, output]) * applies, first, span, page.count)
            for output, applies in enumerate((self.named.is_close, ~self.named.is_close))
        )
        yield from (close, wide, close + wide, wide - wide @ page.size / page.size.sum())
        yield self._in_boxes(close, 1)

    def _of_topic(self) -> Iterator[NDArray]:
        """Content shares words with the title and the description, and has words that nothing else has."""
        texts, sizes = self.texts, self.texts.sizes() + 0.5
        in_topics = np.zeros(BUCKETS, np.uint8)
        for topic in range(self._topics.text_count):
            in_topics[self._topics.buckets[self._topics.texts == topic]] |= 1 << topic
        found = in_topics.take(texts.buckets)
        short = texts.buckets >> 4  # A smaller table is quicker to fill.
        for values in (found & 1, found >> 1, 1 / np.bincount(short).take(short)):
            shares = texts.sums(values) / sizes
            yield from (shares, *self._means(shares, 2))
        prices = np.array(["$" in text or "€" in text or "£" in text for text in self._page.texts], float)
        yield from (prices, *self._means(prices, 2))

    def _means(self, values: NDArray, levels: int) -> Iterator[NDArray]:
        """Over the blocks that look alike, over each block's section, and over the boxes around it."""
        for group in (self._style, self._heading):
            yield np.bincount(group, values * self._weight)[group] / np.bincount(group, self._weight)[group]
        yield self._in_boxes(values, levels)

    def _in_boxes(self, values: NDArray, levels: int) -> NDArray:
        totals, weights = (
            self._page.in_boxes(running(each)) for each in (values * self._weight, self._weight)
        )
        return (totals / (weights + 1e-9))[self._page.groups[:levels]]


def _over_blocks(values: NDArray, first: Ints, span: Ints, count: int) -> NDArray:
    """For each block, the sum of the values of the elements around it."""
    steps = np.bincount(first, values, count + 1) - np.bincount(first + span, values, count + 1)
    return steps[:count].cumsum(dtype=np.float64)
